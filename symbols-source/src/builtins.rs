//! The names that OpenCL C takes for itself.

use crate::layout::{Dimensions, Scalar, Type};

const KEYWORDS: &str = "auto break case char const continue default do double else enum extern float for goto if \
    inline int long register restrict return short signed sizeof static struct switch typedef union unsigned void \
    volatile while asm typeof defined bool true false half global local constant private generic kernel read_only \
    write_only read_write pipe vec_step kernel_exec";

const OPAQUE_TYPES: &str = "size_t ptrdiff_t intptr_t uintptr_t event_t queue_t clk_event_t ndrange_t reserve_id_t \
    cl_mem_fence_flags memory_order memory_scope kernel_enqueue_flags_t clk_profiling_info atomic_flag \
    atomic_size_t atomic_ptrdiff_t atomic_intptr_t atomic_uintptr_t";

const OTHER_IMAGE_TYPES: &str = "image1d_array_t image1d_buffer_t image2d_array_t image2d_depth_t \
    image2d_array_depth_t image2d_msaa_t image2d_array_msaa_t image2d_msaa_depth_t image2d_array_msaa_depth_t";

const FUNCTIONS: &str = "get_work_dim get_global_size get_global_id get_local_size get_enqueued_local_size \
    get_local_id get_num_groups get_group_id get_global_offset get_global_linear_id get_local_linear_id \
    get_sub_group_size get_max_sub_group_size get_num_sub_groups get_enqueued_num_sub_groups get_sub_group_id \
    get_sub_group_local_id acos acosh acospi asin asinh asinpi atan atan2 atanh atanpi atan2pi cbrt ceil copysign \
    cos cosh cospi erfc erf exp exp2 exp10 expm1 fabs fdim floor fma fmax fmin fmod fract frexp hypot ilogb ldexp \
    lgamma lgamma_r log log2 log10 log1p logb mad maxmag minmag modf nan nextafter pow pown powr remainder remquo \
    rint rootn round rsqrt sin sincos sinh sinpi sqrt tan tanh tanpi tgamma trunc abs abs_diff add_sat hadd rhadd \
    clamp clz ctz mad_hi mad_sat max min mul_hi rotate sub_sat upsample popcount mad24 mul24 degrees mix radians \
    step smoothstep sign cross dot distance length normalize fast_distance fast_length fast_normalize isequal \
    isnotequal isgreater isgreaterequal isless islessequal islessgreater isfinite isinf isnan isnormal isordered \
    isunordered signbit any all bitselect select barrier mem_fence read_mem_fence write_mem_fence to_global \
    to_local to_private get_fence async_work_group_copy async_work_group_strided_copy wait_group_events prefetch \
    shuffle shuffle2 printf read_imagef read_imagei read_imageui read_imageh write_imagef write_imagei \
    write_imageui write_imageh get_image_width get_image_height get_image_depth get_image_channel_data_type \
    get_image_channel_order get_image_dim get_image_array_size read_pipe write_pipe enqueue_kernel enqueue_marker \
    get_default_queue ndrange_1D ndrange_2D ndrange_3D symbol_len";

/// The functions that have `half_` and `native_` forms.
const APPROXIMATED: &str = "cos divide exp exp2 exp10 log log2 log10 powr recip rsqrt sin sqrt tan";

const ATOMICS: &str = "add sub xchg inc dec cmpxchg min max and or xor init store load exchange fetch_add fetch_sub \
    fetch_or fetch_xor fetch_and fetch_min fetch_max compare_exchange_strong compare_exchange_weak \
    flag_test_and_set flag_clear work_item_fence";

const COLLECTIVES: &str = "all any barrier broadcast reduce_add reduce_min reduce_max scan_exclusive_add \
    scan_exclusive_min scan_exclusive_max scan_inclusive_add scan_inclusive_min scan_inclusive_max";

const MACROS: &str = "NULL MAXFLOAT HUGE_VAL HUGE_VALF INFINITY NAN FP_ILOGB0 FP_ILOGBNAN FP_FAST_FMA FP_FAST_FMAF \
    FP_FAST_FMA_HALF CHAR_BIT CHAR_MAX CHAR_MIN SCHAR_MAX SCHAR_MIN UCHAR_MAX SHRT_MAX SHRT_MIN USHRT_MAX INT_MAX \
    INT_MIN UINT_MAX LONG_MAX LONG_MIN ULONG_MAX ATOMIC_VAR_INIT ATOMIC_FLAG_INIT";

const FLOAT_PROPERTIES: &str = "DIG MANT_DIG MAX_10_EXP MAX_EXP MIN_10_EXP MIN_EXP RADIX MAX MIN EPSILON";

const MATH_CONSTANTS: &str = "E LOG2E LOG10E LN2 LN10 PI PI_2 PI_4 1_PI 2_PI 2_SQRTPI SQRT2 SQRT1_2";

fn listed(list: &str, name: &str) -> bool {
    list.split(' ').any(|entry| entry == name)
}

fn after_any<'a>(prefixes: &[&str], name: &'a str) -> Option<&'a str> {
    prefixes.iter().find_map(|prefix| name.strip_prefix(prefix))
}

fn before_any<'a>(suffixes: &[&str], name: &'a str) -> &'a str {
    suffixes.iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name)
}

fn number_type(name: &str) -> Option<Type> {
    let element = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let scalar = Scalar::ALL.into_iter().find(|scalar| scalar.name() == element)?;
    match &name[element.len()..] {
        "" => Some(Type::Scalar(scalar)),
        lanes @ ("2" | "3" | "4" | "8" | "16") => Some(Type::Vector(scalar, lanes.parse().ok()?)),
        _ => None,
    }
}

/// The type that a built-in name stands for.
pub(crate) fn builtin_type(name: &str) -> Option<Type> {
    Some(match name {
        "void" => Type::Void,
        "bool" | "_Bool" => Type::Bool,
        "sampler_t" => Type::Sampler,
        "image1d_t" => Type::Image(Some(Dimensions::One)),
        "image2d_t" => Type::Image(Some(Dimensions::Two)),
        "image3d_t" => Type::Image(Some(Dimensions::Three)),
        _ if name.starts_with("image") && listed(OTHER_IMAGE_TYPES, name) => Type::Image(None),
        _ if name.contains('_') && listed(OPAQUE_TYPES, name) => Type::Opaque(name.into()),
        _ => return number_type(name.strip_prefix("atomic_").unwrap_or(name)),
    })
}

pub(crate) fn is_builtin_function(name: &str) -> bool {
    let unrounded = before_any(&["_rte", "_rtz", "_rtp", "_rtn"], name);
    let is_width = |width: &str| matches!(width, "" | "2" | "3" | "4" | "8" | "16");
    listed(FUNCTIONS, name)
        || after_any(&["half_", "native_"], name).is_some_and(|rest| listed(APPROXIMATED, rest))
        || after_any(&["atomic_", "atom_"], name).is_some_and(|rest| listed(ATOMICS, before_any(&["_explicit"], rest)))
        || after_any(&["work_group_", "sub_group_"], name).is_some_and(|rest| listed(COLLECTIVES, rest))
        || after_any(&["convert_", "as_"], before_any(&["_sat"], unrounded)).and_then(number_type).is_some()
        || after_any(&["vloada_half", "vstorea_half", "vload_half", "vstore_half"], unrounded).is_some_and(is_width)
        || after_any(&["vload", "vstore"], name).is_some_and(is_width)
}

/// Whether the specification has the driver define `name` as a macro, on some device or other.
pub(crate) fn is_standard_macro(name: &str) -> bool {
    listed(MACROS, name)
        || after_any(&["CLK_", "CL_VERSION_", "cl_khr_", "__opencl_c_"], name).is_some()
        || after_any(&["FLT_", "DBL_", "HALF_"], name).is_some_and(|rest| listed(FLOAT_PROPERTIES, rest))
        || after_any(&["M_"], before_any(&["_F", "_H"], name)).is_some_and(|rest| listed(MATH_CONSTANTS, rest))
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
    reserved_for_members(name).or_else(|| {
        if after_any(&["memory_order_", "memory_scope_"], name).is_some() {
            return Some("an OpenCL C constant");
        }
        is_builtin_function(name).then_some("an OpenCL C built-in function")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn families_are_reserved_and_their_neighbours_are_not() {
        let taken =
            "kernel float16 M_PI_F FLT_MAX convert_int4_sat_rte vstorea_half4_rtz native_sin atomic_int __x 1a é";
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
