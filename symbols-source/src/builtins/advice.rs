//! Advice for the words that people bring from CUDA, C++ and C.

use crate::builtins::{builtin_type, is_builtin_function};

/// CUDA's and C's words that OpenCL C lacks, each with what to write.
const SPELLINGS: &[(&str, &str)] = &[
    (
        "__launch_bounds__",
        "nothing, or `__attribute__((reqd_work_group_size(x, y, z)))` for a group of one size",
    ),
    ("__noinline__", "`__attribute__((noinline))`"),
    ("__align__", "`__attribute__((aligned(bytes)))`"),
    ("nullptr", "`0`"),
    ("constexpr", "`const`"),
    (
        "__global__",
        "`kernel`, with `global` on each pointer parameter",
    ),
    ("__shared__", "`local`"),
    ("__managed__", "`__device__`, and copy it from the host"),
    ("__host__", "nothing"),
    ("__forceinline__", "`static inline`"),
    (
        "threadIdx",
        "`get_local_id(0)` for `threadIdx.x`; the index in the whole grid is `get_global_id(0)`",
    ),
    (
        "blockIdx",
        "`get_group_id(0)` for `blockIdx.x`; the index in the whole grid is `get_global_id(0)`",
    ),
    ("blockDim", "`get_local_size(0)` for `blockDim.x`"),
    ("gridDim", "`get_num_groups(0)` for `gridDim.x`"),
    (
        "__syncthreads",
        "`barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)`",
    ),
    ("__threadfence", "`mem_fence(CLK_GLOBAL_MEM_FENCE)`"),
    ("atomicAdd", "`atomic_add`"),
    ("atomicSub", "`atomic_sub`"),
    ("atomicMin", "`atomic_min`"),
    ("atomicMax", "`atomic_max`"),
    ("atomicExch", "`atomic_xchg`"),
    ("atomicCAS", "`atomic_cmpxchg`"),
    ("int8_t", "`char`"),
    ("int16_t", "`short`"),
    ("int32_t", "`int`"),
    ("int64_t", "`long`"),
    ("__float_as_int", "`as_int`"),
    ("__int_as_float", "`as_float`"),
    ("__popc", "`popcount`"),
];

/// Advice for a word that nothing declares, if it is one that people bring from CUDA or C.
pub fn advice(word: &str) -> Option<String> {
    let ours = replacement(word)?;
    Some(format!("OpenCL C has no `{word}`; write {ours}"))
}

/// What to write in OpenCL C in place of `word`.
fn replacement(word: &str) -> Option<String> {
    if let Some(ours) = listed(word) {
        return Some(ours.to_owned());
    }
    // `uint8_t` follows from `int8_t`.
    if word.ends_with("_t")
        && let Some(signed) = word.strip_prefix('u').and_then(listed)
    {
        return Some(signed.replacen('`', "`u", 1));
    }
    if let Some(vector) = word.strip_prefix("make_")
        && builtin_type(vector).is_some()
    {
        return Some(format!("`({vector})(...)`"));
    }
    // `sinf` and `__sinf` are both `sin`.
    let function = word.trim_start_matches("__").strip_suffix('f')?;
    is_builtin_function(function).then(|| format!("`{function}`"))
}

fn listed(word: &str) -> Option<&'static str> {
    let (_, ours) = SPELLINGS.iter().find(|(theirs, _)| *theirs == word)?;
    Some(ours)
}

/// Why a declaration cannot have `word`, which nothing declares, if it is CUDA's or C++'s.
pub fn refusal(word: &str) -> Option<String> {
    match word {
        "template" | "typename" | "namespace" | "using" | "class" | "virtual" | "operator"
        | "public" | "protected" => {
            Some(format!("`{word}` is C++, and the source must be OpenCL C"))
        }
        _ if (word.ends_with("__") || word == "constexpr") && listed(word).is_some() => {
            advice(word)
        }
        _ => None,
    }
}
