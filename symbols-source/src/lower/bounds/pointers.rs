//! The functions for each test of a pointer. Their text has the gaps that `functions.rs` describes.

use std::fmt::Write;

use crate::interface::fault::{FIRST_MEMORY, GUESSED, NULL_BYTES};
use crate::interface::pointer::REGIONS;
use crate::layout::Space;
use crate::lower::Lowering;
use crate::plan::{Allowed, Memory, Test};

/// A test against more memories than this is not inlined, which would make the text grow with the square of the source.
const MOST_INLINED_MEMORIES: usize = 16;

/// The address of [`Substitute::Withheld`](crate::plan::Substitute). It is in the middle of the last mebibyte of its
/// address space, which is taken to hold no memory.
pub const WITHHELD: &str = "(uintptr_t)-0x80000";
/// The start of that mebibyte.
const WITHHELD_START: &str = "(uintptr_t)-0x100000";

/// A memory that an address is compared with.
struct Place {
    number: usize,
    /// Two arguments, as text: the address's offset from the memory, and the memory's size.
    arguments: String,
}

/// Defines `inside`, which says whether `bytes` at `address` pass a test, and `missed`, which reports that they do not.
pub fn functions_of(lowering: &Lowering<'_>, test: &Test, number: usize) -> String {
    let memories = &lowering.plan.bounds.memories;
    let is_gpu = lowering.input.environment.device.is_gpu;
    let numbers = match &test.allowed {
        Allowed::Among(listed) => listed.iter().map(|&it| memories.number(it)).collect(),
        Allowed::InReach => memories.in_reach(test.space),
        Allowed::NotNull => Vec::new(),
    };
    let place = |&number: &usize| Place {
        number,
        arguments: format!("address - all->start[{number}], all->size[{number}]"),
    };
    let mut places = Vec::from_iter(numbers.iter().map(place));
    let mut body = format!(
        "  if (__builtin_expect({}, 1)) return 1;\n",
        condition(test, &places, is_gpu)
    );
    let may_be_stored = test.allowed == Allowed::InReach && test.space == Space::Global;
    if may_be_stored && lowering.plan.lifting.has_regions {
        body += &search_of_regions();
        places.push(Place {
            number: memories.count(),
            arguments: "found.x, found.y".to_owned(),
        });
    }
    // `local` memory and a GPU's tables can be at the lowest addresses, so the message must not take them for null.
    let is_table = |memory: &Memory| matches!(memory, Memory::Table(_));
    let has_table = matches!(&test.allowed, Allowed::Among(listed) if listed.iter().any(is_table));
    let is_never_null = test.space == Space::Local || (has_table && is_gpu);
    let address = if is_never_null { "~0UL" } else { "address" };
    let arguments: String = places
        .iter()
        .map(|place| format!(", {}", place.arguments))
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

/// The condition that the bytes pass without a search of the live allocations.
fn condition(test: &Test, places: &[Place], is_gpu: bool) -> String {
    let mut alternatives = Vec::new();
    for place in places {
        alternatives.push(format!("$fits({}, bytes)", place.arguments));
    }
    if test.allowed == Allowed::InReach {
        alternatives.push("(all->is_open != 0)".to_owned());
    }
    let any = alternatives.join(" | ");
    let is_not_null = format!("address >= {NULL_BYTES}");
    let mut parts = match (&test.allowed, test.space) {
        (Allowed::NotNull, Space::Private) => vec![format!("{is_not_null} || $haslowstack()")],
        // A GPU may have `constant` memory at the lowest addresses.
        (Allowed::NotNull, Space::Constant) if is_gpu => vec!["1".to_owned()],
        (Allowed::NotNull, _) => vec![is_not_null],
        // A memory of unknown size holds every address.
        (Allowed::InReach, Space::Global) => vec![any, is_not_null],
        _ => vec![any],
    };
    if test.may_be_withheld {
        parts.push(is_not_withheld(test.space));
    }
    format!("({})", parts.join(") & ("))
}

/// The condition that the address is not near [`WITHHELD`]. The casts give the address that a pointer would have, on a
/// device whose spaces differ in width.
fn is_not_withheld(space: Space) -> String {
    let start = |space: Space| format!("(__{} const void *){WITHHELD_START}", space.name());
    if space != Space::Generic {
        return format!("address < (uintptr_t){}", start(space));
    }
    let is_outside = |space| {
        format!(
            "(address - (uintptr_t)(const void *){}) >> 20 != 0",
            start(space)
        )
    };
    [Space::Global, Space::Local].map(is_outside).join(" && ")
}

/// The statements that pass an address in a live allocation. They leave the nearest in `found`.
fn search_of_regions() -> String {
    // Region 0 is that of Rust's small symbols, which few pointers lead to.
    let tries = (1..REGIONS).chain([0]).map(|region| {
        format!("$locate(&bits, address - all->region[{region}], all->extent[{region}])")
    });
    format!(
        "  ulong bits = ~0UL;\n  (void)({});\n  \
         ulong2 found = $search(all->live, all->live_count, bits);\n  \
         if (__builtin_expect($fits(found.x, found.y, bytes), 1)) return 1;\n",
        Vec::from_iter(tries).join("\n    || ")
    )
}

/// Defines the function that reports the nearest of these memories. No memory has the number `unnamed`.
fn missed(test: &Test, number: usize, places: &[Place], unnamed: usize) -> String {
    let is_guessed = !matches!(test.allowed, Allowed::Among(_));
    let first = FIRST_MEMORY + if is_guessed { GUESSED } else { 0 };
    let mut parameters = String::new();
    let mut body = String::new();
    for &Place { number: memory, .. } in places {
        let _ = write!(parameters, ", ulong offset{memory}, ulong size{memory}");
        let place = format!("{}, offset{memory}, size{memory}", first + memory as u64);
        // With no choice to make, the function needs fewer registers, and so does each kernel that calls it.
        let _ = match places.len() {
            1 => writeln!(body, "  best = ($miss){{ {place} }};"),
            _ => writeln!(body, "  $nearer(&best, {place});"),
        };
    }
    // If only the end of the access is outside, that is the place to name.
    format!(
        "$OUTLINED void $missed{number}($REPORTER, ulong address, ulong bytes{parameters}) {{\n  \
         $miss best = {{ {}, ~0UL / 2, 0, ~0UL }};\n{body}  \
         $report(record, who, site, caller, best.memory, best.offset + (best.offset < best.size ? bytes - 1 : 0), best.size, address);\n}}\n",
        first + unnamed as u64
    )
}
