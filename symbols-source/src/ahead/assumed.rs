//! The macros of a plain OpenCL 1.2 device with doubles, for when there is no driver to ask.

use crate::preprocess::{Driver, DriverMacros, Probe};
use crate::settings::options::{Options, Version};

/// Each entry is `NAME=value`, or a name alone for 1.
const MACROS: &str = "
    CL_VERSION_1_0=100 CL_VERSION_1_1=110 CL_VERSION_1_2=120 __ENDIAN_LITTLE__ __IMAGE_SUPPORT__ __STDC__
    __STDC_VERSION__=199901L cl_khr_fp64 cl_khr_byte_addressable_store
    cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics
    cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics
    CHAR_BIT=8 CHAR_MAX=127 CHAR_MIN=(-128) SCHAR_MAX=127 SCHAR_MIN=(-128) UCHAR_MAX=255
    SHRT_MAX=32767 SHRT_MIN=(-32768) USHRT_MAX=65535 INT_MAX=2147483647 INT_MIN=(-2147483647-1) UINT_MAX=0xffffffff
    LONG_MAX=0x7fffffffffffffffL LONG_MIN=(-0x7fffffffffffffffL-1) ULONG_MAX=0xffffffffffffffffUL
    FLT_DIG=6 FLT_MANT_DIG=24 FLT_MAX_10_EXP=38 FLT_MAX_EXP=128 FLT_MIN_10_EXP=(-37) FLT_MIN_EXP=(-125) FLT_RADIX=2
    DBL_DIG=15 DBL_MANT_DIG=53 DBL_MAX_10_EXP=308 DBL_MAX_EXP=1024 DBL_MIN_10_EXP=(-307) DBL_MIN_EXP=(-1021)
    CLK_LOCAL_MEM_FENCE=1 CLK_GLOBAL_MEM_FENCE=2";

/// These have values that are no integers, so a conditional can only ask whether they are defined.
const OTHER_MACROS: &str = "
    NULL MAXFLOAT HUGE_VAL HUGE_VALF INFINITY NAN FLT_MAX FLT_MIN FLT_EPSILON DBL_MAX DBL_MIN DBL_EPSILON";
/// Each of these also has a twin that ends in `_F`.
const MATH_MACROS: &str = "
    M_E M_LOG2E M_LOG10E M_LN2 M_LN10 M_PI M_PI_2 M_PI_4 M_1_PI M_2_PI M_2_SQRTPI M_SQRT2 M_SQRT1_2";

pub struct AssumedDriver(DriverMacros);

impl AssumedDriver {
    pub fn new(options: &Options) -> Self {
        let mut macros = DriverMacros::new();
        let mut define = |name: &str, value: &str| {
            macros.insert(name.to_owned(), Some(value.to_owned()));
        };
        for entry in MACROS.split_whitespace() {
            let (name, value) = entry.split_once('=').unwrap_or((entry, "1"));
            define(name, value);
        }
        let twins = MATH_MACROS
            .split_whitespace()
            .flat_map(|name| [name.to_owned(), format!("{name}_F")]);
        for name in twins.chain(OTHER_MACROS.split_whitespace().map(str::to_owned)) {
            define(&name, &name);
        }
        // A program that asks for a later language only builds on a device that has it.
        let language = options.version();
        define("__OPENCL_C_VERSION__", &language.number().to_string());
        define(
            "__OPENCL_VERSION__",
            &language.max(Version::V1_2).number().to_string(),
        );
        if language >= Version::V2_0 {
            define("CL_VERSION_2_0", "200");
        }
        if language >= Version::V3_0 {
            define("CL_VERSION_3_0", "300");
            for name in ["__opencl_c_fp64", "__opencl_c_int64", "__opencl_c_images"] {
                define(name, "1");
            }
        }
        if options.has("-cl-fast-relaxed-math") {
            define("__FAST_RELAXED_MATH__", "1");
        }
        Self(macros)
    }
}

impl Driver for AssumedDriver {
    fn macros(&self) -> &DriverMacros {
        &self.0
    }

    fn ask(&mut self, probe: Probe<'_>) -> Result<(), String> {
        for question in probe.0 {
            // Operators such as `__has_builtin` exist, and always say no.
            let answer = if !question.starts_with("__has_") {
                None
            } else if question.contains('(') {
                Some("0".to_owned())
            } else {
                Some(question.clone())
            };
            self.0.entry(question.clone()).or_insert(answer);
        }
        Ok(())
    }
}
