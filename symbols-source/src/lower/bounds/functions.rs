//! The struct of a work-item's memories, and the functions that checks call.
//!
//! Each function that takes the struct is inlined and indexes it only with constants, so it stays in registers, and a
//! memory that a kernel lacks costs it nothing. What is rare or long is in functions that take plain values.

use std::fmt::Write;

use crate::fault::{FIRST_MEMORY, GUESSED, MISS_BYTES, NULL_BYTES, SUBSCRIPT};
use crate::launch::Hidden;
use crate::layout::Space;
use crate::lower::Lowering;
use crate::lower::guards::GUARD;
use crate::lower::prelude::internal;
use crate::plan::{Memories, Test};
use crate::pointer::{BIAS, OFFSET_MASK, REGIONS};

/// A loop looks at the record once in so many rounds.
const ROUNDS_PER_LOOK: u32 = 1024;

/// In this text `$` stands for the prefix, and each name in capitals after one for what `declare` puts there.
const COMMON: &str = "\
$OUTLINED void $report(__global ulong *record, uint site, ulong memory, ulong offset, ulong size, ulong address, uint caller) {
  if (!$record(record, site)) return;
  __global ulong *miss = record + $MISS;
  miss[0] = memory; miss[1] = offset; miss[2] = size; miss[3] = address; miss[4] = caller;
}
$INLINED long $within($LEADING, long index, ulong length, __private int *bad) {
  if (__builtin_expect((ulong)index < length, 1)) return index;
  $report(all->record, site, $SUBSCRIPT, index, length, 0, caller);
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
// A miss is a memory, an offset from its start, its size, and how far that is.
$INLINED ulong4 $nearer(ulong4 best, ulong memory, ulong offset, ulong size) {
  ulong distance = (long)offset < 0 ? -offset : offset < size ? 0 : offset - size;
  return distance < best.w && (size != 0 || best.w == ~0UL) ? (ulong4)(memory, offset, size, size != 0 ? distance : ~1UL) : best;
}
$INLINED int $missed($LEADING, ulong4 miss, ulong address, ulong bytes) {
  $report(all->record, site, miss.x, miss.y < miss.z ? miss.y + bytes - 1 : miss.y, miss.z, address, caller);
  return 0;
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
        "typedef struct {{ __global ulong *record; ulong is_open, start[{count}], size[{count}];{regions} }} $memories;\n{COMMON}"
    );
    if has_regions {
        text += SEARCH;
    }
    for (number, test) in bounds.tests.iter().enumerate() {
        let body = body_of(test, &bounds.memories, has_regions);
        let _ = writeln!(
            text,
            "$INLINED int $inside{number}($LEADING, ulong address, ulong bytes) {{\n{body}}}"
        );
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

/// The statements that say whether `bytes` at `address` pass a test.
fn body_of(test: &Test, memories: &Memories, has_regions: bool) -> String {
    let is_local = test.space == Space::Local;
    let numbers: Vec<usize> = match &test.memories {
        _ if test.space == Space::Generic => Vec::new(),
        Some(listed) => listed.iter().map(|&it| memories.number(it)).collect(),
        None => (0..memories.count())
            .filter(|number| memories.locals().contains(number) == is_local)
            .collect(),
    };
    let place = |number: usize| format!("address - all->start[{number}], all->size[{number}]");
    let mut passes = Vec::from_iter(
        numbers
            .iter()
            .map(|&it| format!("$fits({}, bytes)", place(it))),
    );
    let is_guessed = test.memories.is_none();
    if test.space == Space::Generic {
        passes.push("address != 0".to_owned());
    } else if is_guessed {
        passes.push("(all->is_open != 0)".to_owned());
    }
    let mut condition = passes.join(" | ");
    // A memory of unknown size holds every address.
    if is_guessed && test.space == Space::Global {
        condition = format!("({condition}) & (address >= {NULL_BYTES})");
    }
    let mut body = format!("  if (__builtin_expect({condition}, 1)) return 1;\n");
    let first = FIRST_MEMORY + if is_guessed { GUESSED } else { 0 };
    let unnamed = first + memories.count() as u64;
    let mut start = format!("(ulong4)({unnamed}, ~0UL / 2, 0, ~0UL)");
    if is_guessed && test.space == Space::Global && has_regions {
        body += "  ulong bits = ~0UL;\n";
        for region in 0..REGIONS {
            let _ = writeln!(
                body,
                "  bits = address - all->region[{region}] < (all->extent[{region}] & {OFFSET_MASK:#x}) + (all->extent[{region}] != 0) ? \
                 (all->extent[{region}] & ~{OFFSET_MASK:#x}) + {BIAS:#x} + address - all->region[{region}] : bits;"
            );
        }
        body += "  ulong2 found = $search(all->live, all->live_count, bits);\n  \
                 if (__builtin_expect($fits(found.x, found.y, bytes), 1)) return 1;\n";
        start = format!("$nearer({start}, {unnamed}, found.x, found.y)");
    }
    let _ = writeln!(body, "  ulong4 miss = {start};");
    for number in numbers {
        let memory = first + number as u64;
        let _ = writeln!(body, "  miss = $nearer(miss, {memory}, {});", place(number));
    }
    let address = if is_local { "~0UL" } else { "address" };
    let _ = writeln!(
        body,
        "  return $missed(all, site, caller, miss, {address}, bytes);"
    );
    body
}
