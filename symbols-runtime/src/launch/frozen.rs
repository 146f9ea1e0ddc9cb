//! A kernel's variants, which have the values of symbols and arguments compiled in, and the choice among them.
//!
//! A *part* is a value that can be compiled in: some bytes of a symbol or of an argument, or the size of a group. A variant's
//! *key* has an entry for each part: a byte that says whether the part is frozen, and then its value. A launch writes the
//! key for the current values, and runs the variant that has the same key. If none has, one is built.
//!
//! The program can ask for a part to be frozen, or the library can *pick* it. A picked part that keeps changing would cost
//! a build at each launch, so it *thaws* for good once it has been blamed for a few builds. That depends on nothing but the
//! values that launches find, so runs repeat exactly.

use std::ops::Range;

use symbols_source::{Freezable, PartOf};

use super::args::Args;
use super::code::DriverKernel;
use super::grid::Grid;
use super::parameters::Parameters;
use super::targets::Targets;
use crate::place::Globals;
use crate::queue::{Encoder, Ticket};
use crate::store::Storage;
use crate::{Error, Result};

const MOST_VARIANTS: usize = 32;
/// A part that has been picked is blamed for at most this many builds after the first.
const MOST_REBUILDS: usize = 3;

// These are the reasons why a part thaws.
const CHANGES: &str = "it kept changing";
const FROM_DEVICE: &str = "its value was set on the device";
const REFUSED: &str = "the driver cannot build the kernel with it compiled in";

pub struct Freezer {
    parts: Vec<Part>,
    /// The variants that have been built, with the most recently used first.
    variants: Vec<Frozen>,
    /// The key of the launch that is being set up.
    key: Vec<u8>,
    /// Whether the key has the arguments and the group size of some launch.
    has_seen_launch: bool,
}

struct Frozen {
    key: Vec<u8>,
    kernel: DriverKernel,
}

struct Part {
    /// The part's number in the template that variants are made from.
    number: usize,
    home: Home,
    /// Its bytes in its home.
    bytes: Range<usize>,
    /// Its entry in a key.
    in_key: Range<usize>,
    /// Whether the library chose it, and not the program.
    is_picked: bool,
    /// The number of builds that it has been blamed for.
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
    /// The choice depends on values that these reads are fetching.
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

    /// Whether the part is frozen in `key` in a way that none of these variants has.
    fn is_new_to(&self, variants: &[Frozen], key: &[u8]) -> bool {
        let entry = &key[self.in_key.clone()];
        self.thawed.is_none()
            && variants
                .iter()
                .all(|variant| variant.key[self.in_key.clone()] != *entry)
    }

    /// Whether the part has thawed since all these variants were built.
    fn has_thawed_since(&self, variants: &[Frozen]) -> bool {
        self.thawed.is_some()
            && variants
                .iter()
                .all(|variant| self.is_frozen_in(&variant.key))
    }
}

/// Writes a part's entry of a key.
fn freeze(entry: &mut [u8], value: &[u8]) {
    entry[0] = 1;
    entry[1..].copy_from_slice(value);
}

impl Freezer {
    /// Returns `None` if nothing is frozen.
    pub fn new(frozen: &[Freezable], globals: &Globals) -> Option<Self> {
        if frozen.is_empty() {
            return None;
        }
        let mut parts = Vec::new();
        let mut key_bytes = 0;
        for freezable in frozen {
            let (home, start_bytes) = match freezable.of {
                PartOf::Slot(slot) => {
                    let (address, slot) = globals.slot(slot);
                    (Home::Symbols(address.program), slot.storage.member()?.start)
                }
                PartOf::Argument(position) => (Home::Argument(position), 0),
                PartOf::GroupSize => (Home::GroupSize, 0),
            };
            let bytes = &freezable.bytes;
            let in_key = key_bytes..key_bytes + 1 + bytes.len();
            key_bytes = in_key.end;
            parts.push(Part {
                number: freezable.part,
                home,
                bytes: start_bytes + bytes.start..start_bytes + bytes.end,
                in_key,
                is_picked: freezable.decision.is_some(),
                rebuilds: 0,
                thawed: None,
            });
        }
        Some(Self {
            parts,
            variants: Vec::new(),
            key: vec![0; key_bytes],
            has_seen_launch: false,
        })
    }

    /// Writes a launch's arguments and group size into the key. Returns false if the launch will run nothing, because its
    /// grid is empty or an argument does not suit.
    #[inline]
    pub fn try_note_launch(
        &mut self,
        parameters: &mut Parameters,
        grid: Grid,
        args: &dyn Args,
    ) -> bool {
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
        self.has_seen_launch = true;
        true
    }

    /// Writes the symbols' current values into the key, and looks for its variant.
    ///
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
                if self.has_seen_launch {
                    continue;
                }
                return Ok(Choice::Plain);
            };
            let small = &mut storage
                .stores
                .get(program)
                .ok_or_else(Error::foreign_stream)?
                .small;
            // Whether the host knows a value that the device has set is a matter of timing, so such a part is not picked.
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

    /// The choice for the key, unless that takes a new build. A variant that is found becomes the current one.
    #[inline]
    fn find(&mut self) -> Option<Choice> {
        if let Some(position) = self.variants.iter().position(|it| it.key == self.key) {
            self.variants[..=position].rotate_right(1);
            return Some(Choice::Current);
        }
        let is_any_frozen = self.parts.iter().any(|part| part.is_frozen_in(&self.key));
        if is_any_frozen {
            None
        } else {
            Some(Choice::Plain)
        }
    }

    /// The choice for a key that no variant has.
    #[cold]
    fn miss(&mut self) -> Choice {
        // The first build is nobody's fault.
        if !self.variants.is_empty() {
            self.blame();
        }
        // A part may have thawed, and so have changed the key.
        self.find()
            .unwrap_or_else(|| Choice::Missing(self.wanted()))
    }

    /// Counts the coming build against the picked parts that cause it, and thaws those that have caused too many.
    ///
    /// The cause is each part whose value no variant has. If there is none, and no part has just thawed either, then only the
    /// combination of values is new. The cause is then each part that differs from the last launch's.
    fn blame(&mut self) {
        let all = &self.variants[..];
        let needs_build =
            |part: &Part| part.is_new_to(all, &self.key) || part.has_thawed_since(all);
        let compared = if self.parts.iter().any(needs_build) {
            all
        } else {
            &all[..1]
        };
        for part in &mut self.parts {
            if !part.is_picked || !part.is_new_to(compared, &self.key) {
                continue;
            }
            part.rebuilds += 1;
            if part.rebuilds > MOST_REBUILDS {
                part.thawed = Some(CHANGES);
                self.key[part.in_key.clone()].fill(0);
            }
        }
    }

    fn wanted(&self) -> Wanted {
        let frozen = self
            .parts
            .iter()
            .filter(|part| part.is_frozen_in(&self.key));
        let value_in_key = |part: &Part| (part.number, part.in_key.start + 1..part.in_key.end);
        Wanted {
            key: self.key.clone(),
            parts: frozen.map(value_in_key).collect(),
        }
    }

    #[inline]
    pub fn current(&mut self) -> &mut DriverKernel {
        &mut self.variants[0].kernel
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

    /// Takes a new variant, or `None` if the driver has refused it. Returns the kernel that had to make room, if one did.
    pub fn add(&mut self, wanted: Wanted, variant: Option<DriverKernel>) -> Option<DriverKernel> {
        let Some(variant) = variant else {
            for part in &mut self.parts {
                part.thawed.get_or_insert(REFUSED);
            }
            self.key.fill(0);
            return None;
        };
        // Another thread may have built the same.
        let same = self.variants.iter().position(|it| it.key == wanted.key);
        let evicted = match same {
            Some(position) => Some(self.variants.remove(position)),
            None if self.variants.len() == MOST_VARIANTS => self.variants.pop(),
            None => None,
        };
        self.variants.insert(
            0,
            Frozen {
                key: wanted.key,
                kernel: variant,
            },
        );
        evicted.map(|it| it.kernel)
    }

    pub fn forget_variants(&mut self) {
        self.variants.clear();
    }

    /// For each part, why it is no longer frozen.
    pub fn thawed(&self) -> Vec<Option<&'static str>> {
        self.parts.iter().map(|part| part.thawed).collect()
    }
}
