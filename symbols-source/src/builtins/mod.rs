//! The names that OpenCL C takes for itself.

pub(crate) mod advice;
mod functions;

pub(crate) use self::functions::{
    Builtin, Faulting, Reach, Returns, builtin_function, faulting, waits_for_group,
};
use crate::layout::{Dimensions, Scalar, Type};

const KEYWORDS: &str = "auto break case char const continue default do double else enum extern float for goto if \
    inline int long register restrict return short signed sizeof static struct switch typedef union unsigned void \
    volatile while asm typeof defined bool true false half global local constant private generic kernel read_only \
    write_only read_write pipe vec_step kernel_exec";

const OPAQUE_TYPES: &str = "size_t ptrdiff_t intptr_t uintptr_t event_t queue_t clk_event_t ndrange_t reserve_id_t \
    cl_mem_fence_flags memory_order memory_scope kernel_enqueue_flags_t clk_profiling_info atomic_flag \
    atomic_size_t atomic_ptrdiff_t atomic_intptr_t atomic_uintptr_t";

const OTHER_IMAGE_TYPES: &str = "image1d_buffer_t image2d_depth_t \
    image2d_array_depth_t image2d_msaa_t image2d_array_msaa_t image2d_msaa_depth_t image2d_array_msaa_depth_t";

const MACROS: &str = "NULL MAXFLOAT HUGE_VAL HUGE_VALF INFINITY NAN FP_ILOGB0 FP_ILOGBNAN FP_FAST_FMA FP_FAST_FMAF \
    FP_FAST_FMA_HALF CHAR_BIT CHAR_MAX CHAR_MIN SCHAR_MAX SCHAR_MIN UCHAR_MAX SHRT_MAX SHRT_MIN USHRT_MAX INT_MAX \
    INT_MIN UINT_MAX LONG_MAX LONG_MIN ULONG_MAX ATOMIC_VAR_INIT ATOMIC_FLAG_INIT";

const FLOAT_PROPERTIES: &str =
    "DIG MANT_DIG MAX_10_EXP MAX_EXP MIN_10_EXP MIN_EXP RADIX MAX MIN EPSILON";

const MATH_CONSTANTS: &str =
    "E LOG2E LOG10E LN2 LN10 PI PI_2 PI_4 1_PI 2_PI 2_SQRTPI SQRT2 SQRT1_2";

/// Whether `name` is one of the words of `list`.
fn listed(list: &str, name: &str) -> bool {
    list.split(' ').any(|entry| entry == name)
}

/// The rest of `name`, if it starts with one of the prefixes.
fn after_any<'a>(prefixes: &[&str], name: &'a str) -> Option<&'a str> {
    prefixes.iter().find_map(|prefix| name.strip_prefix(prefix))
}

/// `name` without the first of the suffixes that it ends with, or else all of it.
fn before_any<'a>(suffixes: &[&str], name: &'a str) -> &'a str {
    suffixes
        .iter()
        .find_map(|suffix| name.strip_suffix(suffix))
        .unwrap_or(name)
}

/// The type that a name such as `int` or `float4` stands for.
fn number_type(name: &str) -> Option<Type> {
    let element = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let scalar = Scalar::ALL
        .into_iter()
        .find(|scalar| scalar.name() == element)?;
    match &name[element.len()..] {
        "" => Some(Type::Scalar(scalar)),
        lanes @ ("2" | "3" | "4" | "8" | "16") => Some(Type::Vector(scalar, lanes.parse().ok()?)),
        _ => None,
    }
}

/// The type that a built-in name stands for.
pub(crate) fn builtin_type(name: &str) -> Option<Type> {
    let image = || {
        Dimensions::ALL
            .into_iter()
            .find(|dimensions| dimensions.name() == name)
    };
    Some(match name {
        "void" => Type::Void,
        "bool" | "_Bool" => Type::Bool,
        "sampler_t" => Type::Sampler,
        _ if name.starts_with("image") && image().is_some() => Type::Image(image()),
        _ if name.starts_with("image") && listed(OTHER_IMAGE_TYPES, name) => Type::Image(None),
        _ if name.contains('_') && listed(OPAQUE_TYPES, name) => Type::Opaque(name.into()),
        _ => return number_type(name.strip_prefix("atomic_").unwrap_or(name)),
    })
}

pub(crate) fn is_builtin_function(name: &str) -> bool {
    builtin_function(name).is_some()
}

/// The type of one of the specification's macros, if it is a number whose type every driver agrees on.
pub(crate) fn macro_type(name: &str) -> Option<Scalar> {
    // `FLT_MAX` is a `float`, but `FLT_DIG` is an `int`.
    let of_property = |prefix, scalar| match name.strip_prefix(prefix)? {
        "MAX" | "MIN" | "EPSILON" => Some(scalar),
        _ => Some(Scalar::Int),
    };
    Some(match name {
        _ if !is_standard_macro(name) => return None,
        "MAXFLOAT" | "HUGE_VALF" | "INFINITY" | "NAN" => Scalar::Float,
        "CHAR_BIT" | "CHAR_MAX" | "CHAR_MIN" | "SCHAR_MAX" | "SCHAR_MIN" | "UCHAR_MAX"
        | "SHRT_MAX" | "SHRT_MIN" | "USHRT_MAX" | "INT_MAX" | "INT_MIN" | "FP_ILOGB0"
        | "FP_ILOGBNAN" => Scalar::Int,
        "UINT_MAX" => Scalar::UInt,
        "LONG_MAX" | "LONG_MIN" => Scalar::Long,
        "ULONG_MAX" => Scalar::ULong,
        _ if name.starts_with("M_") && name.ends_with("_F") => Scalar::Float,
        _ if name.starts_with("M_") && !name.ends_with("_H") => Scalar::Double,
        _ => of_property("FLT_", Scalar::Float).or(of_property("DBL_", Scalar::Double))?,
    })
}

/// Whether the specification has the driver define `name` as a macro, on some device or other.
pub(crate) fn is_standard_macro(name: &str) -> bool {
    listed(MACROS, name)
        || after_any(&["CLK_", "CL_VERSION_", "cl_khr_", "__opencl_c_"], name).is_some()
        || after_any(&["FLT_", "DBL_", "HALF_"], name)
            .is_some_and(|rest| listed(FLOAT_PROPERTIES, rest))
        || after_any(&["M_"], before_any(&["_F", "_H"], name))
            .is_some_and(|rest| listed(MATH_CONSTANTS, rest))
}

/// Whether `name` is one of the specification's macros, or is spelt as compilers spell their own.
pub(crate) fn is_likely_macro(name: &str) -> bool {
    is_standard_macro(name) || (name.starts_with("__") && name.ends_with("__"))
}

/// Why `name` cannot be a struct member in OpenCL C, as a phrase such as "an OpenCL C keyword".
pub fn reserved_for_members(name: &str) -> Option<&'static str> {
    let is_part = |c: char| c.is_ascii_alphanumeric() || c == '_';
    match name.as_bytes() {
        _ if !name.chars().all(is_part) => Some("not an ASCII identifier"),
        [] | [b'0'..=b'9', ..] => Some("not an identifier"),
        [b'_', b'_' | b'A'..=b'Z', ..] => Some("reserved for the OpenCL C compiler"),
        _ if listed(KEYWORDS, name) => Some("an OpenCL C keyword"),
        _ if builtin_type(name).is_some() => Some("an OpenCL C type"),
        _ if is_standard_macro(name) => Some("an OpenCL C macro"),
        _ => None,
    }
}

/// Why `name` cannot be declared at file scope in OpenCL C, as a phrase such as "an OpenCL C keyword".
pub fn reserved(name: &str) -> Option<&'static str> {
    if let Some(reason) = reserved_for_members(name) {
        return Some(reason);
    }
    if after_any(&["memory_order_", "memory_scope_"], name).is_some() {
        return Some("an OpenCL C constant");
    }
    is_builtin_function(name).then_some("an OpenCL C built-in function")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn families_are_reserved_and_their_neighbours_are_not() {
        let taken = "kernel float16 M_PI_F FLT_MAX convert_int4_sat_rte vstorea_half4_rtz native_sin atomic_int __x 1a é";
        for name in taken.split(' ') {
            assert!(reserved(name).is_some(), "{name}");
        }
        for name in
            "x N float5 M_TOTAL HALF_WIDTH convert_mode half_width work_group_count atomic_counter _x".split(' ')
        {
            assert_eq!(reserved(name), None, "{name}");
        }
        assert_eq!(reserved_for_members("step"), None);
    }
}
