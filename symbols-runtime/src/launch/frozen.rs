//! A kernel's variants, which have the values of symbols and arguments compiled in, and the choice among them.
//!
//! A variant's *key* has, for each part that can be frozen, a byte that says whether it is, and then its value. What the
//! library has picked *thaws* for good once it has been the cause of a few builds. That depends on nothing but the values
//! that launches find, so runs repeat exactly.

use std::ops::Range;

use symbols_source::{Freezable, PartOf};

use super::args::Args;
use super::code::Instance;
use super::grid::Grid;
use super::parameters::Parameters;
use super::pointers::{Targets, foreign};
use crate::Result;
use crate::queue::{Encoder, Ticket};
use crate::store::Storage;
use crate::symbol::Globals;

const MOST_VARIANTS: usize = 32;
/// A part that has been picked is blamed for at most this many builds after the first.
const MOST_REBUILDS: usize = 3;

const CHANGES: &str = "it kept changing";
const FROM_DEVICE: &str = "its value was set on the device";
const REFUSED: &str = "the driver cannot build the kernel with it compiled in";

pub struct Freezer {
    parts: Vec<Part>,
    /// The one that was last used is first.
    variants: Vec<(Vec<u8>, Instance)>,
    /// That of the launch that is being set up.
    key: Vec<u8>,
    /// Whether the key has what some launch has given.
    has_given: bool,
}

struct Part {
    /// In the template.
    number: usize,
    home: Home,
    /// In that.
    bytes: Range<usize>,
    in_key: Range<usize>,
    is_picked: bool,
    rebuilds: usize,
    /// Why it is no longer frozen.
    thawed: Option<&'static str>,
}

/// Where a part's value is found.
#[derive(Clone, Copy)]
enum Home {
    /// The struct of this program's small symbols, or of Rust's.
    Symbols(Option<u64>),
    Argument(usize),
    GroupSize,
}

/// What a launch is to run.
pub enum Choice {
    /// The kernel with nothing compiled in.
    Plain,
    /// [`Freezer::current`].
    Current,
    /// A variant that has yet to be built.
    Missing(Wanted),
    /// That depends on values that these reads are fetching.
    Unknown(Vec<Ticket>),
}

/// What a variant is built from.
pub struct Wanted {
    key: Vec<u8>,
    /// The frozen parts, each with where its value is in the key.
    parts: Vec<(usize, Range<usize>)>,
}

impl Wanted {
    pub fn values(&self) -> Vec<(usize, &[u8])> {
        self.parts
            .iter()
            .map(|(number, bytes)| (*number, &self.key[bytes.clone()]))
            .collect()
    }
}

impl Part {
    fn is_frozen_in(&self, key: &[u8]) -> bool {
        key[self.in_key.start] == 1
    }
}

/// Writes a part's entry of a key.
fn freeze(entry: &mut [u8], value: &[u8]) {
    entry[0] = 1;
    entry[1..].copy_from_slice(value);
}

impl Freezer {
    /// `None` if nothing is frozen.
    pub fn new(frozen: &[Freezable], globals: &Globals) -> Option<Self> {
        let (mut parts, mut end) = (Vec::new(), 0);
        for Freezable {
            part,
            of,
            bytes,
            decision,
            ..
        } in frozen
        {
            let (home, start_bytes) = match *of {
                PartOf::Slot(slot) => {
                    let (address, slot) = globals.slot(slot);
                    (Home::Symbols(address.program), slot.storage.member()?.start)
                }
                PartOf::Argument(position) => (Home::Argument(position), 0),
                PartOf::GroupSize => (Home::GroupSize, 0),
            };
            let in_key = end..end + 1 + bytes.len();
            end = in_key.end;
            parts.push(Part {
                number: *part,
                home,
                bytes: start_bytes + bytes.start..start_bytes + bytes.end,
                in_key,
                is_picked: decision.is_some(),
                rebuilds: 0,
                thawed: None,
            });
        }
        (end > 0).then(|| Self {
            parts,
            variants: Vec::new(),
            key: vec![0; end],
            has_given: false,
        })
    }

    /// Takes the values that a launch gives, for the choices that follow. It is false if the launch will run nothing,
    /// because its grid is empty or an argument does not suit.
    #[inline]
    pub fn give(&mut self, parameters: &mut Parameters, grid: Grid, args: &dyn Args) -> bool {
        if grid.is_empty() {
            return false;
        }
        for part in self.parts.iter().filter(|part| part.thawed.is_none()) {
            let entry = &mut self.key[part.in_key.clone()];
            match (part.home, grid.group_size()) {
                (Home::Symbols(_), _) => {}
                (Home::Argument(position), _) => {
                    let value = parameters.value(args, position);
                    let Some(value) = value.and_then(|all| all.get(part.bytes.clone())) else {
                        return false;
                    };
                    freeze(entry, value);
                }
                (Home::GroupSize, Some(sizes)) => {
                    let bytes = sizes.map(|size| (size as u64).to_le_bytes());
                    freeze(entry, &bytes.as_flattened()[part.bytes.clone()]);
                }
                // The driver chooses the size.
                (Home::GroupSize, None) => entry.fill(0),
            }
        }
        self.has_given = true;
        true
    }

    /// Unless `may_wait`, a value that the host does not have leaves the launch to the plain kernel.
    #[inline]
    pub fn choose(
        &mut self,
        storage: &mut Storage,
        encoder: &mut Encoder,
        may_wait: bool,
    ) -> Result<Choice> {
        let mut reads = Vec::new();
        for part in &mut self.parts {
            let Home::Symbols(program) = part.home else {
                if self.has_given {
                    continue;
                }
                return Ok(Choice::Plain);
            };
            let small = &mut storage.stores.get(program).ok_or_else(foreign)?.small;
            // Whether the host has such a value yet is a matter of timing.
            if part.is_picked
                && part.thawed.is_none()
                && small.set_by_host(part.bytes.clone()).is_none()
            {
                part.thawed = Some(FROM_DEVICE);
            }
            let entry = &mut self.key[part.in_key.clone()];
            if part.thawed.is_some() {
                entry.fill(0);
            } else if let Some(value) = small.known(encoder, part.bytes.clone()) {
                freeze(entry, value);
            } else if may_wait && !encoder.program_has_a_queue() {
                reads.push(small.fetch(encoder, part.bytes.clone())?.ticket);
            } else {
                return Ok(Choice::Plain);
            }
        }
        if !reads.is_empty() {
            return Ok(if reads.iter().any(Ticket::is_held) {
                Choice::Plain
            } else {
                Choice::Unknown(reads)
            });
        }
        Ok(self.find().unwrap_or_else(|| self.miss()))
    }

    #[inline]
    fn find(&mut self) -> Option<Choice> {
        if let Some(position) = self.variants.iter().position(|(key, _)| *key == self.key) {
            self.variants[..=position].rotate_right(1);
            return Some(Choice::Current);
        }
        self.parts
            .iter()
            .all(|part| !part.is_frozen_in(&self.key))
            .then_some(Choice::Plain)
    }

    /// Blames the parts whose values no variant has, or if there are none, those that differ from the last launch's.
    #[cold]
    fn miss(&mut self) -> Choice {
        let Self {
            parts,
            variants,
            key,
            ..
        } = self;
        let is_new_to = |variants: &[(Vec<u8>, Instance)], Part { in_key, thawed, .. }: &Part| {
            thawed.is_none()
                && variants
                    .iter()
                    .all(|(other, _)| other[in_key.clone()] != key[in_key.clone()])
        };
        // To leave out a part that has thawed takes a build whatever the others are.
        let has_thawed = |part: &Part| {
            part.thawed.is_some() && variants.iter().all(|(other, _)| part.is_frozen_in(other))
        };
        let is_any_new = parts
            .iter()
            .any(|part| is_new_to(variants, part) || has_thawed(part));
        let known = if is_any_new {
            &variants[..]
        } else {
            &variants[..1]
        };
        let is_blamed: Vec<_> = parts
            .iter()
            .map(|part| part.is_picked && !known.is_empty() && is_new_to(known, part))
            .collect();
        for (part, _) in parts
            .iter_mut()
            .zip(is_blamed)
            .filter(|&(_, is_blamed)| is_blamed)
        {
            part.rebuilds += 1;
            if part.rebuilds > MOST_REBUILDS {
                part.thawed = Some(CHANGES);
                key[part.in_key.clone()].fill(0);
            }
        }
        self.find().unwrap_or_else(|| {
            let frozen = self
                .parts
                .iter()
                .filter(|part| part.is_frozen_in(&self.key));
            let parts = frozen
                .map(|part| (part.number, part.in_key.start + 1..part.in_key.end))
                .collect();
            Choice::Missing(Wanted {
                key: self.key.clone(),
                parts,
            })
        })
    }

    #[inline]
    pub fn current(&mut self) -> &mut Instance {
        &mut self.variants[0].1
    }

    /// Whether a launch's arguments let its kernel write to something that is compiled in.
    #[inline]
    pub fn is_written_by(&self, storage: &Storage, targets: &Targets) -> bool {
        self.parts.iter().any(|part| match part.home {
            Home::Symbols(program) if part.thawed.is_none() => {
                targets.may_write(storage.stores.key(program), &part.bytes)
            }
            _ => false,
        })
    }

    /// Takes a new variant, or `None` if the driver has refused it. Returns what is no longer kept.
    pub fn add(&mut self, wanted: Wanted, variant: Option<Instance>) -> Option<Instance> {
        let Some(variant) = variant else {
            for part in &mut self.parts {
                part.thawed.get_or_insert(REFUSED);
            }
            self.key.fill(0);
            return None;
        };
        // Another thread may have built the same.
        let same = self.variants.iter().position(|(key, _)| *key == wanted.key);
        let spare = same.or((self.variants.len() == MOST_VARIANTS).then_some(MOST_VARIANTS - 1));
        let spare = spare.map(|position| self.variants.remove(position).1);
        self.variants.insert(0, (wanted.key, variant));
        spare
    }

    pub fn forget_variants(&mut self) {
        self.variants.clear();
    }

    /// For each part, why it is no longer frozen.
    pub fn thawed(&self) -> Vec<Option<&'static str>> {
        self.parts.iter().map(|part| part.thawed).collect()
    }
}
