//! The struct of a work-item's memories, and the functions that checks call.
//!
//! Each function that takes the struct is inlined and indexes it only with constants, so it stays in registers, and a
//! memory that a kernel lacks costs it nothing. What is rare or long is in functions that take plain values.

use std::fmt::Write;

use crate::fault::{
    FIRST_MEMORY, GROUP_BYTES, GUESSED, ITEM_BYTES, MISS_BYTES, NULL_BYTES, SUBSCRIPT,
};
use crate::launch::Hidden;
use crate::layout::Space;
use crate::lower::Lowering;
use crate::lower::guards::GUARD;
use crate::lower::prelude::internal;
use crate::plan::{Memories, Test};
use crate::pointer::{BIAS, OFFSET_MASK, REGIONS};

/// A loop looks at the record once in so many rounds.
const ROUNDS_PER_LOOK: u32 = 1024;

/// A test against more memories than this is not inlined, which would make the text grow with the square of the source.
const MOST_INLINED_MEMORIES: usize = 16;

/// The work-item's group and its place in that, in two words. A kernel works it out for its helpers, because PoCL inlines
/// every function that can reach an id. With `report` among those, a large program took it many minutes to compile.
pub const WHO: &str = "(ulong2)((uint)get_group_id(0) | (ulong)get_group_id(1) << 32, \
    get_local_id(0) | (ulong)get_local_id(1) << 14 | (ulong)get_local_id(2) << 28 | (ulong)get_group_id(2) << 42)";

/// In this text `$` stands for the prefix, and each name in capitals after one for what `declare` puts there.
const COMMON: &str = "\
typedef struct { ulong memory, offset, size, distance; } $miss;
$OUTLINED void $report($REPORTER, ulong memory, ulong offset, ulong size, ulong address) {
  if (atomic_cmpxchg((volatile __global uint *)record, 0u, site) != 0) return;
  __global ulong *group = record + $GROUP, *item = record + $ITEM, *miss = record + $MISS;
  group[0] = (uint)who.x; group[1] = who.x >> 32; group[2] = who.y >> 42;
  item[0] = who.y & 0x3fff; item[1] = who.y >> 14 & 0x3fff; item[2] = who.y >> 28 & 0x3fff;
  miss[0] = memory; miss[1] = offset; miss[2] = size; miss[3] = address; miss[4] = caller;
}
$INLINED long $within($LEADING, long index, ulong length, __private int *bad) {
  if (__builtin_expect((ulong)index < length, 1)) return index;
  $report(all->record, all->who, site, caller, $SUBSCRIPT, index, length, 0);
  *bad = 1;
  return 0;
}
$INLINED long $clamp($LEADING, long index, ulong length, int allows_end) {
  int bad;
  return allows_end && (ulong)index == length ? index : $within(all, site, caller, index, length, &bad);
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

/// Finds the last live allocation that starts at a stored address or before it. Returns the offset from it, and its size.
const SEARCH: &str = "\
$OUTLINED ulong2 $search(__global const ulong *live, uint count, ulong bits) {
  uint first = 0;
  if (count == 0) return (ulong2)(~0UL / 2, 0);
  if ($GUARD) for (; count > 1; count -= count / 2) first += live[2 * (first + count / 2)] <= bits ? count / 2 : 0;
  return (ulong2)(bits - live[2 * first], live[2 * first + 1]);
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
    let (bounds, has_regions) = (&lowering.plan.bounds, lowering.plan.lifting.has_regions);
    let mut needs = lowering.plan.signatures.needs.iter();
    if !needs.any(|(_, own)| own.contains(&Hidden::Bounds)) {
        return;
    }
    let count = bounds.memories.count().max(1);
    let regions = if has_regions {
        format!(
            " __global const ulong *live; ulong live_count, region[{REGIONS}], extent[{REGIONS}];"
        )
    } else {
        String::new()
    };
    let mut text = format!(
        "typedef struct {{ __global ulong *record; ulong2 who; ulong is_open, start[{count}], size[{count}];{regions} }} $memories;\n{COMMON}"
    );
    if has_regions {
        text += SEARCH;
    }
    if bounds.tests.iter().any(|test| test.space == Space::Private) {
        text += HAS_LOW_STACK;
    }
    for (number, test) in bounds.tests.iter().enumerate() {
        text += &functions_of(test, number, &bounds.memories, has_regions);
    }
    let linkage = internal(lowering.input.options.version());
    let meanings = [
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
        ("$GROUP", (GROUP_BYTES.start / 8).to_string()),
        ("$ITEM", (ITEM_BYTES.start / 8).to_string()),
        ("$MISS", (MISS_BYTES.start / 8).to_string()),
        ("$SUBSCRIPT", SUBSCRIPT.to_string()),
        ("$ROUNDS", ROUNDS_PER_LOOK.to_string()),
        ("$GUARD", GUARD.to_owned()),
        ("$", lowering.spelling.prefix.clone()),
    ];
    for (name, meaning) in meanings {
        text = text.replace(name, &meaning);
    }
    out.push_str(&text);
}

/// Defines `inside`, which says whether `bytes` at `address` pass a test, and `missed`, which reports that they do not.
fn functions_of(test: &Test, number: usize, memories: &Memories, has_regions: bool) -> String {
    let is_local = test.space == Space::Local;
    let numbers: Vec<usize> = match &test.memories {
        _ if test.is_only_for_null() => Vec::new(),
        Some(listed) => listed.iter().map(|&it| memories.number(it)).collect(),
        None => (0..memories.count())
            .filter(|number| memories.locals().contains(number) == is_local)
            .collect(),
    };
    // Each is a memory's number, and the arguments that give the offset from it and its size.
    let place = |&number: &usize| {
        (
            number,
            format!("address - all->start[{number}], all->size[{number}]"),
        )
    };
    let mut places = Vec::from_iter(numbers.iter().map(place));
    let mut body = format!(
        "  if (__builtin_expect({}, 1)) return 1;\n",
        condition(test, &places)
    );
    if test.memories.is_none() && test.space == Space::Global && has_regions {
        body += &search_of_regions();
        places.push((memories.count(), "found.x, found.y".to_owned()));
    }
    let address = if is_local { "~0UL" } else { "address" };
    let arguments: String = places
        .iter()
        .map(|(_, place)| format!(", {place}"))
        .collect();
    let kind = if places.len() > MOST_INLINED_MEMORIES {
        "$OUTLINED"
    } else {
        "$INLINED"
    };
    format!(
        "{}{kind} int $inside{number}($LEADING, ulong address, ulong bytes) {{\n{body}  \
         $missed{number}(all->record, all->who, site, caller, {address}, bytes{arguments});\n  return 0;\n}}\n",
        missed(test, number, &places, memories.count())
    )
}

/// Whether the bytes lie in one of the kernel's own memories.
fn condition(test: &Test, places: &[(usize, String)]) -> String {
    let fits = places
        .iter()
        .map(|(_, place)| format!("$fits({place}, bytes)"));
    let open = test
        .memories
        .is_none()
        .then(|| "(all->is_open != 0)".to_owned());
    let any = Vec::from_iter(fits.chain(open)).join(" | ");
    match test.space {
        Space::Private => format!("address >= {NULL_BYTES} || $haslowstack()"),
        _ if test.is_only_for_null() => format!("address >= {NULL_BYTES}"),
        // A memory of unknown size holds every address.
        Space::Global if test.memories.is_none() => format!("({any}) & (address >= {NULL_BYTES})"),
        _ => any,
    }
}

/// The statements that pass an address in a live allocation. They leave the nearest in `found`.
fn search_of_regions() -> String {
    let mut text = "  ulong bits = ~0UL, offset, extent;\n".to_owned();
    for region in 0..REGIONS {
        let _ = writeln!(
            text,
            "  offset = address - all->region[{region}], extent = all->extent[{region}];\n  \
             bits = offset < (extent & {OFFSET_MASK:#x}) + (extent != 0) ? (extent & ~{OFFSET_MASK:#x}) + {BIAS:#x} + offset : bits;"
        );
    }
    text + "  ulong2 found = $search(all->live, all->live_count, bits);\n  \
            if (__builtin_expect($fits(found.x, found.y, bytes), 1)) return 1;\n"
}

/// Defines the function that reports the nearest of these memories. No memory has the number `unnamed`.
fn missed(test: &Test, number: usize, places: &[(usize, String)], unnamed: usize) -> String {
    let first = FIRST_MEMORY + if test.memories.is_none() { GUESSED } else { 0 };
    let (mut parameters, mut body) = (String::new(), String::new());
    for (memory, _) in places {
        let _ = write!(parameters, ", ulong offset{memory}, ulong size{memory}");
        let _ = writeln!(
            body,
            "  $nearer(&best, {}, offset{memory}, size{memory});",
            first + *memory as u64
        );
    }
    // If only the end of the access is outside, that is the place to name.
    format!(
        "$OUTLINED void $missed{number}($REPORTER, ulong address, ulong bytes{parameters}) {{\n  \
         $miss best = {{ {}, ~0UL / 2, 0, ~0UL }};\n{body}  \
         $report(record, who, site, caller, best.memory, best.offset + (best.offset < best.size ? bytes - 1 : 0), best.size, address);\n}}\n",
        first + unnamed as u64
    )
}
