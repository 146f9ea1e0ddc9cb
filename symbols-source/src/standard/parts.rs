//! The parts of CUDA's library that only some units need.
//!
//! A part is a header that is read as if `__cuda.h` ended with it. So the unit's macros cannot change it, and the unit's
//! own definitions replace its functions. A unit gets a part by including one of the toolkit's headers that includes
//! it, or, for what nvcc always declares, by using one of its names.

/// The folder of the parts.
const FOLDER: &str = "parts/";

/// The macros that start with this are those by which a program turns off some of the toolkit. Parts see them.
pub const SWITCH_PREFIX: &str = "__CUDA_NO_";

pub fn is_part(header: &str) -> bool {
    header.starts_with(FOLDER)
}

/// The part that may declare a name which is called.
pub fn part_with_function(name: &str) -> Option<&'static str> {
    let is_directed = |name: &str| {
        let stem = name
            .rsplit_once('_')
            .filter(|(_, mode)| matches!(*mode, "rz" | "ru" | "rd"));
        // A conversion has a `2` in its name.
        stem.is_some_and(|(stem, _)| !stem.contains('2'))
    };
    Some(match name.strip_prefix("__") {
        Some(
            "ldg" | "ldca" | "ldcg" | "ldcs" | "ldcv" | "ldlu" | "stcg" | "stcs" | "stwb" | "stwt",
        ) => "parts/caches.h",
        Some("dp2a_hi" | "dp2a_lo" | "dp4a" | "fns") => "parts/simd.h",
        Some(rest) if rest.starts_with('v') => "parts/simd.h",
        Some(rest) if is_directed(rest) || rest.starts_with("fmaf_ieee") => "parts/directed.h",
        Some(
            "finite" | "finitef" | "isinf" | "isinff" | "isnan" | "isnanf" | "signbit" | "signbitf"
            | "tanhf",
        ) => "parts/math.h",
        Some(_) => return None,
        None => match name.strip_suffix('f').unwrap_or(name) {
            "j0" | "j1" | "jn" | "y0" | "y1" | "yn" | "cyl_bessel_i0" | "cyl_bessel_i1" => {
                "parts/bessel.h"
            }
            "erfcx" | "fdivide" | "norm" | "rnorm" | "scalbln" => "parts/math.h",
            _ => return part_with_template(name),
        },
    })
}

/// The part that may declare a name of `std` which is called, or has template arguments.
pub fn part_with_template(name: &str) -> Option<&'static str> {
    let stem = name
        .strip_suffix("_v")
        .or(name.strip_suffix("_t"))
        .unwrap_or(name);
    Some(match stem {
        "initializer_list" => "parts/lists.h",
        "numeric_limits" => "parts/limits.h",
        "array"
        | "bit_cast"
        | "exchange"
        | "index_sequence"
        | "index_sequence_for"
        | "integer_sequence"
        | "make_index_sequence"
        | "make_integer_sequence"
        | "make_pair"
        | "pair" => "parts/utility.h",
        "bit_and" | "bit_or" | "bit_xor" | "divides" | "equal_to" | "greater" | "greater_equal"
        | "less" | "less_equal" | "logical_and" | "logical_not" | "logical_or" | "maximum"
        | "minimum" | "minus" | "modulus" | "multiplies" | "negate" | "not_equal_to" | "plus" => {
            "parts/functional.h"
        }
        "add_const"
        | "add_cv"
        | "add_lvalue_reference"
        | "add_pointer"
        | "add_rvalue_reference"
        | "add_volatile"
        | "alignment_of"
        | "bool_constant"
        | "common_type"
        | "conjunction"
        | "decay"
        | "declval"
        | "disjunction"
        | "extent"
        | "is_array"
        | "is_assignable"
        | "is_base_of"
        | "is_class"
        | "is_compound"
        | "is_const"
        | "is_convertible"
        | "is_copy_assignable"
        | "is_copy_constructible"
        | "is_default_constructible"
        | "is_empty"
        | "is_enum"
        | "is_function"
        | "is_fundamental"
        | "is_lvalue_reference"
        | "is_move_assignable"
        | "is_move_constructible"
        | "is_null_pointer"
        | "is_object"
        | "is_reference"
        | "is_rvalue_reference"
        | "is_scalar"
        | "is_trivially_copyable"
        | "is_union"
        | "is_void"
        | "is_volatile"
        | "make_signed"
        | "make_unsigned"
        | "negation"
        | "rank"
        | "remove_all_extents"
        | "remove_cvref"
        | "remove_extent"
        | "remove_volatile"
        | "type_identity"
        | "underlying_type"
        | "void" => "parts/traits.h",
        _ => return None,
    })
}
