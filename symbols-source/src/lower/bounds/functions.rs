//! The struct of a work-item's memories, and the functions that checks call.
//!
//! Each function that takes the struct is inlined and indexes it only with constants, so it stays in registers, and a
//! memory that a kernel lacks costs it nothing. What is rare or long is in functions that take plain values.
//!
//! The text here is OpenCL C with two kinds of gap, which [`declare`] fills. `$name` is one of our own identifiers, which
//! gets the translation's prefix. `$NAME` stands for what [`meanings`] says.

use std::fmt::Write;

use super::pointers::functions_of;
use crate::interface::fault::{GROUP_BYTES, ITEM_BYTES, MISS_BYTES, SUBSCRIPT};
use crate::interface::launch::Hidden;
use crate::interface::pointer::{BIAS, OFFSET_MASK, REGIONS};
use crate::layout::Space;
use crate::lower::Lowering;
use crate::lower::guards::GUARD;
use crate::lower::prelude::internal;

/// A loop looks at the record once in so many rounds.
const ROUNDS_PER_LOOK: u32 = 1024;

/// The work-item's group and its place in that, in two words. A kernel computes them for its helpers, because PoCL inlines
/// every function that can reach an id. With `report` among those, a large program took it many minutes to compile.
/// On a GPU `report` reads the ids itself. Holding the words would take registers, so that fewer work-items ran at once.
pub const WHO: &str = "(ulong2)((uint)get_group_id(0) | (ulong)get_group_id(1) << 32, \
    get_local_id(0) | (ulong)get_local_id(1) << 14 | (ulong)get_local_id(2) << 28 | (ulong)get_group_id(2) << 42)";

const COMMON: &str = "\
typedef struct { ulong memory, offset, size, distance; } $miss;
$OUTLINED void $report($REPORTER, ulong memory, ulong offset, ulong size, ulong address) {
  if (atomic_cmpxchg((volatile __global uint *)record, 0u, site) != 0) return;$FINDWHO
  __global ulong *group = record + $GROUP, *item = record + $ITEM, *miss = record + $MISS;
  group[0] = (uint)who.x; group[1] = who.x >> 32; group[2] = who.y >> 42;
  item[0] = who.y & 0x3fff; item[1] = who.y >> 14 & 0x3fff; item[2] = who.y >> 28 & 0x3fff;
  miss[0] = memory; miss[1] = offset; miss[2] = size; miss[3] = address; miss[4] = caller;
}
$INLINED long $within($LEADING, long index, ulong length, int allows_end, __private int *bad) {
  if (__builtin_expect((ulong)index < length + allows_end, 1)) return index;
  $report(all->record, all->who, site, caller, $SUBSCRIPT, index, length, 0);
  *bad = 1;
  return 0;
}
$INLINED long $otherwise($LEADING, long index, ulong length, int allows_end, long instead) {
  int bad = 0;
  index = $within(all, site, caller, index, length, allows_end, &bad);
  return bad ? instead : index;
}
$INLINED int $fits(ulong offset, ulong size, ulong bytes) {
  return offset < (size < bytes ? 0 : size - bytes + 1);
}
$INLINED void $nearer(__private $miss *best, ulong memory, ulong offset, ulong size) {
  ulong distance = size == 0 ? ~1UL : (long)offset < 0 ? -offset : offset < size ? 0 : offset - size;
  if (distance >= best->distance) return;
  best->memory = memory; best->offset = offset; best->size = size; best->distance = distance;
}
$INLINED int $goeson(__private $memories *all, __private uint *rounds, int condition) {
  *rounds = condition ? *rounds + 1 : 0;
  if (__builtin_expect(*rounds % $ROUNDS != $ROUNDS - 1, 1)) return condition;
  return atomic_or((volatile __global uint *)all->record, 0u) == 0;
}
";

/// It gives the same answer as `goeson`, and leaves the branch to a function that is not inlined.
const GOES_ON_UNBRANCHED: &str = "\
$OUTLINED int $seesnofault(__global ulong *record, uint rounds) {
  return rounds % $ROUNDS != $ROUNDS - 1 || atomic_or((volatile __global uint *)record, 0u) == 0;
}
$INLINED int $goesonunbranched(__private $memories *all, __private uint *rounds, int condition) {
  *rounds = condition * (*rounds + 1);
  return condition & $seesnofault(all->record, *rounds);
}
";

/// `locate` says whether an address is in a region, and then gives its stored form. It also gives that of a region's end,
/// for the message, but another region may start there. `search` finds the last live allocation that starts at a stored
/// address or before it, and returns the offset from that and its size.
const SEARCH: &str = "\
$INLINED int $locate(__private ulong *bits, ulong offset, ulong extent) {
  if (offset > (extent & $OFFSETMASK) || extent == 0) return 0;
  *bits = (extent & ~$OFFSETMASK) + $BIAS + offset;
  return offset < (extent & $OFFSETMASK);
}
$INLINED ulong2 $search(__global const ulong *live, uint count, ulong bits) {
  uint first = 0;
  if (count == 0) return (ulong2)(~0UL / 2, 0);
  if ($GUARD) for (; count > 1; count -= count / 2) first += live[2 * (first + count / 2)] <= bits ? count / 2 : 0;
  return (ulong2)(bits - live[2 * first], live[2 * first + 1]);
}
";

const CLEAR_SPARE: &str = "\
$INLINED uintptr_t $clearspare(__private $memories *all) {
  *all->spare = ($sparetype){};
  return (uintptr_t)all->spare;
}
";

/// Some devices count `private` addresses from zero, so a low one need not come from a null pointer.
const HAS_LOW_STACK: &str = "\
$INLINED int $haslowstack(void) {
  char own;
  return (ulong)(uintptr_t)&own >> 32 == 0;
}
";

pub fn declare(lowering: &Lowering<'_>, out: &mut String) {
    let bounds = &lowering.plan.bounds;
    let has_regions = lowering.plan.lifting.has_regions;
    let mut needs = lowering.plan.signatures.needs.iter();
    if !needs.any(|(_, own)| own.contains(&Hidden::Bounds)) {
        return;
    }
    let mut text = struct_of_memories(lowering) + COMMON;
    if has_regions {
        text += SEARCH;
    }
    if !bounds.unbranched_loops.is_empty() {
        text += GOES_ON_UNBRANCHED;
    }
    if bounds.spare.is_some() {
        text += CLEAR_SPARE;
    }
    if bounds.tests.iter().any(|test| test.space == Space::Private) {
        text += HAS_LOW_STACK;
    }
    for (number, test) in bounds.tests.iter().enumerate() {
        text += &functions_of(lowering, test, number);
    }
    for (name, meaning) in meanings(lowering) {
        text = text.replace(name, &meaning);
    }
    out.push_str(&text.replace('$', &lowering.spelling.prefix));
}

fn struct_of_memories(lowering: &Lowering<'_>) -> String {
    let bounds = &lowering.plan.bounds;
    let count = bounds.memories.count().max(1);
    let mut text = String::new();
    let mut members = format!(
        "__global ulong *record; ulong2 who; ulong is_open, start[{count}], size[{count}];"
    );
    if lowering.plan.lifting.has_regions {
        let _ = write!(
            members,
            " __global const ulong *live; ulong live_count, region[{REGIONS}], extent[{REGIONS}];"
        );
    }
    if let Some(layout) = bounds.spare {
        let _ = writeln!(
            text,
            "typedef struct __attribute__((aligned({}))) {{ ulong2 words[{}]; }} $sparetype;",
            layout.align_bytes,
            layout.size_bytes.div_ceil(16).max(1)
        );
        members += " __private $sparetype *spare;";
    }
    text + &format!("typedef struct {{ {members} }} $memories;\n")
}

fn meanings(lowering: &Lowering<'_>) -> Vec<(&'static str, String)> {
    let linkage = internal(lowering.input.options.version());
    let find_who = if lowering.input.environment.device.is_gpu {
        format!("\n  who = {WHO};")
    } else {
        String::new()
    };
    vec![
        (
            "$INLINED",
            format!("{linkage} inline __attribute__((always_inline))"),
        ),
        (
            "$OUTLINED",
            format!("{linkage} __attribute__((noinline, unused))"),
        ),
        (
            "$LEADING",
            "__private $memories *all, uint site, uint caller".to_owned(),
        ),
        (
            "$REPORTER",
            "__global ulong *record, ulong2 who, uint site, uint caller".to_owned(),
        ),
        ("$FINDWHO", find_who),
        ("$GROUP", (GROUP_BYTES.start / 8).to_string()),
        ("$ITEM", (ITEM_BYTES.start / 8).to_string()),
        ("$MISS", (MISS_BYTES.start / 8).to_string()),
        ("$SUBSCRIPT", SUBSCRIPT.to_string()),
        ("$ROUNDS", ROUNDS_PER_LOOK.to_string()),
        ("$GUARD", GUARD.to_owned()),
        ("$OFFSETMASK", format!("{OFFSET_MASK:#x}")),
        ("$BIAS", format!("{BIAS:#x}")),
    ]
}
