//! The built-in functions: what each returns, and how it bears on other work-items.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::{after_any, before_any, listed, number_type};
use crate::layout::{Scalar, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Builtin {
    pub returns: Returns,
    pub reach: Reach,
}

/// How the type of a result follows from the arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Returns {
    Void,
    /// A number, or a vector if there is more than one lane.
    Fixed(Scalar, u8),
    /// `size_t`.
    Size,
    /// The type that the first so many arguments share, which is a floating one.
    Real(usize),
    /// The type that the first so many arguments share.
    Shared(usize),
    /// The unsigned type of the arguments' size.
    Unsigned,
    /// One lane of the arguments' floating type.
    Lane,
    /// `int` for numbers, and signed lanes of the same size for vectors.
    Truth,
    /// An `int` for each lane.
    Ints,
    /// The integer type that is twice as wide as the first argument's.
    Wider,
    /// The floating type of the argument's size.
    RealOfSize,
    /// This many of what the argument at this index points to.
    Loaded {
        argument: usize,
        lanes: u8,
    },
    /// The first argument's lanes, as many as the last has.
    Shuffled,
    /// Only the driver knows.
    Unknown,
}

/// How a function bears on other work-items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Work-items that give it the same arguments get the same result.
    Uniform,
    /// It tells work-items apart.
    Varying,
    /// It can wait for other work-items or publish to them, and gives all of a group the same result.
    Collective,
    /// It can wait for other work-items or publish to them, and its result varies.
    Atomic,
}

const INT: Returns = Returns::Fixed(Scalar::Int, 1);
const UINT: Returns = Returns::Fixed(Scalar::UInt, 1);
const LOADED: Returns = Returns::Loaded {
    argument: 0,
    lanes: 1,
};

/// Each row has some names, separated by spaces, and what those functions have in common.
const FUNCTIONS: &[(&str, Returns, Reach)] = &[
    (
        "get_global_id get_local_id get_global_linear_id get_local_linear_id",
        Returns::Size,
        Reach::Varying,
    ),
    (
        "get_global_size get_local_size get_enqueued_local_size get_num_groups",
        Returns::Size,
        Reach::Uniform,
    ),
    (
        "get_group_id get_global_offset get_image_array_size symbol_len",
        Returns::Size,
        Reach::Uniform,
    ),
    ("get_work_dim", UINT, Reach::Uniform),
    (
        "get_sub_group_size get_max_sub_group_size get_num_sub_groups",
        UINT,
        Reach::Varying,
    ),
    (
        "get_enqueued_num_sub_groups get_sub_group_id get_sub_group_local_id",
        UINT,
        Reach::Varying,
    ),
    (
        "acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi erfc erf exp exp2 exp10 expm1 \
         fabs floor fract frexp ldexp lgamma lgamma_r log log2 log10 log1p logb modf pown rint rootn round rsqrt sin \
         sincos sinh sinpi sqrt tan tanh tanpi tgamma trunc degrees radians sign normalize fast_normalize",
        Returns::Real(1),
        Reach::Uniform,
    ),
    (
        "atan2 atan2pi copysign fdim fmax fmin fmod hypot maxmag minmag nextafter pow powr remainder remquo step cross",
        Returns::Real(2),
        Reach::Uniform,
    ),
    ("fma mad mix smoothstep", Returns::Real(3), Reach::Uniform),
    ("clz ctz popcount", Returns::Shared(1), Reach::Uniform),
    (
        "add_sat hadd rhadd max min mul_hi rotate sub_sat mul24 select",
        Returns::Shared(2),
        Reach::Uniform,
    ),
    (
        "clamp mad_hi mad_sat mad24 bitselect",
        Returns::Shared(3),
        Reach::Uniform,
    ),
    ("abs abs_diff", Returns::Unsigned, Reach::Uniform),
    (
        "dot distance length fast_distance fast_length",
        Returns::Lane,
        Reach::Uniform,
    ),
    (
        "isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater isfinite isinf isnan isnormal \
         isordered isunordered signbit",
        Returns::Truth,
        Reach::Uniform,
    ),
    ("ilogb", Returns::Ints, Reach::Uniform),
    ("upsample", Returns::Wider, Reach::Uniform),
    ("nan", Returns::RealOfSize, Reach::Uniform),
    ("shuffle shuffle2", Returns::Shuffled, Reach::Uniform),
    (
        "any all printf get_image_width get_image_height get_image_depth",
        INT,
        Reach::Uniform,
    ),
    (
        "get_image_channel_data_type get_image_channel_order",
        INT,
        Reach::Uniform,
    ),
    (
        "read_imagef",
        Returns::Fixed(Scalar::Float, 4),
        Reach::Uniform,
    ),
    (
        "read_imageh",
        Returns::Fixed(Scalar::Half, 4),
        Reach::Uniform,
    ),
    (
        "read_imagei",
        Returns::Fixed(Scalar::Int, 4),
        Reach::Uniform,
    ),
    (
        "read_imageui",
        Returns::Fixed(Scalar::UInt, 4),
        Reach::Uniform,
    ),
    (
        "write_imagef write_imagei write_imageui write_imageh prefetch",
        Returns::Void,
        Reach::Uniform,
    ),
    (
        "__hint_read_only __hint_streaming",
        Returns::Void,
        Reach::Uniform,
    ),
    (
        "__record_fault __stop_at_fault __builtin_abort __builtin_trap",
        Returns::Void,
        Reach::Varying,
    ),
    (
        "to_global to_local to_private get_fence get_image_dim get_default_queue",
        Returns::Unknown,
        Reach::Uniform,
    ),
    (
        "ndrange_1D ndrange_2D ndrange_3D",
        Returns::Unknown,
        Reach::Uniform,
    ),
    (
        "barrier mem_fence read_mem_fence write_mem_fence wait_group_events",
        Returns::Void,
        Reach::Collective,
    ),
    (
        "async_work_group_copy async_work_group_strided_copy",
        Returns::Unknown,
        Reach::Collective,
    ),
    (
        "read_pipe write_pipe enqueue_kernel enqueue_marker",
        INT,
        Reach::Atomic,
    ),
];

/// [`FUNCTIONS`] as a map, since every call in a program is looked up.
static BY_NAME: LazyLock<FxHashMap<&str, Builtin>> = LazyLock::new(|| {
    let mut by_name = FxHashMap::default();
    for &(names, returns, reach) in FUNCTIONS {
        for name in names.split_ascii_whitespace() {
            by_name.insert(name, Builtin { returns, reach });
        }
    }
    by_name
});

/// The functions that have `half_` and `native_` forms.
const APPROXIMATED: &str = "cos divide exp exp2 exp10 log log2 log10 powr recip rsqrt sin sqrt tan";

/// The names that follow `atomic_` or `atom_`.
const ATOMICS: &[(&str, Returns)] = &[
    (
        "add sub xchg inc dec cmpxchg min max and or xor load exchange",
        LOADED,
    ),
    (
        "fetch_add fetch_sub fetch_or fetch_xor fetch_and fetch_min fetch_max",
        LOADED,
    ),
    ("init store flag_clear work_item_fence", Returns::Void),
    (
        "compare_exchange_strong compare_exchange_weak flag_test_and_set",
        Returns::Unknown,
    ),
];

/// The names that follow `work_group_` or `sub_group_`.
const COLLECTIVES: &[(&str, Returns)] = &[
    ("all any", INT),
    ("barrier", Returns::Void),
    (
        "broadcast reduce_add reduce_min reduce_max",
        Returns::Shared(1),
    ),
    (
        "scan_exclusive_add scan_exclusive_min scan_exclusive_max",
        Returns::Shared(1),
    ),
    (
        "scan_inclusive_add scan_inclusive_min scan_inclusive_max",
        Returns::Shared(1),
    ),
];

/// The built-in function called `name`.
pub fn builtin_function(name: &str) -> Option<Builtin> {
    let find = |table: &[(&str, Returns)], name| {
        table
            .iter()
            .find(|(names, _)| listed(names, name))
            .map(|row| row.1)
    };
    if let Some(&builtin) = BY_NAME.get(name) {
        return Some(builtin);
    }
    if let Some(rest) = after_any(&["atomic_", "atom_"], name) {
        return Some(Builtin {
            returns: find(ATOMICS, before_any(&["_explicit"], rest))?,
            reach: Reach::Atomic,
        });
    }
    if let Some(rest) = after_any(&["work_group_", "sub_group_"], name) {
        let is_uniform = name.starts_with("work") && !rest.starts_with("scan");
        let reach = if is_uniform {
            Reach::Collective
        } else {
            Reach::Atomic
        };
        return Some(Builtin {
            returns: find(COLLECTIVES, rest)?,
            reach,
        });
    }
    Some(Builtin {
        returns: of_family(name)?,
        reach: Reach::Uniform,
    })
}

/// What a function does that records a fault of the launch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Faulting {
    /// It takes the message, and the work-item goes on.
    Records,
    /// It takes the message, and the work-item stops.
    Stops,
    /// It takes nothing, and the work-item stops.
    Aborts,
}

pub fn faulting(name: &str) -> Option<Faulting> {
    match name {
        "__record_fault" => Some(Faulting::Records),
        "__stop_at_fault" => Some(Faulting::Stops),
        "abort" | "__builtin_abort" | "__builtin_trap" => Some(Faulting::Aborts),
        _ => None,
    }
}

/// Whether all work-items of a group must come to a call of this function.
pub fn waits_for_group(name: &str) -> bool {
    let is_collective = name.starts_with("work_group_") || name.starts_with("async_work_group_");
    matches!(name, "barrier" | "wait_group_events")
        || (is_collective && builtin_function(name).is_some())
}

/// What a function returns whose name is made of parts, such as `convert_int4_sat_rte` or `vload_half8`.
fn of_family(name: &str) -> Option<Returns> {
    let unrounded = before_any(&["_rte", "_rtz", "_rtp", "_rtn"], name);
    let lanes = |width: &str| match width {
        "" => Some(1),
        "2" | "3" | "4" | "8" | "16" => width.parse().ok(),
        _ => None,
    };
    if let Some(rest) = after_any(&["half_", "native_"], name) {
        return listed(APPROXIMATED, rest).then_some(Returns::Real(2));
    }
    if let Some(rest) = after_any(&["convert_", "as_"], before_any(&["_sat"], unrounded)) {
        return match number_type(rest)? {
            Type::Vector(scalar, lanes) => Some(Returns::Fixed(scalar, lanes as u8)),
            Type::Scalar(scalar) => Some(Returns::Fixed(scalar, 1)),
            _ => None,
        };
    }
    if let Some(width) = after_any(&["vloada_half", "vload_half"], unrounded) {
        return Some(Returns::Fixed(Scalar::Float, lanes(width)?));
    }
    if let Some(width) =
        after_any(&["vstorea_half", "vstore_half"], unrounded).or(name.strip_prefix("vstore"))
    {
        return lanes(width).map(|_| Returns::Void);
    }
    let width = name.strip_prefix("vload")?;
    Some(Returns::Loaded {
        argument: 1,
        lanes: lanes(width)?,
    })
}
