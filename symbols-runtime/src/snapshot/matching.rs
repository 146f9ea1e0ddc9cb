//! Finds the slot that each of a snapshot's entries is for: by its name, and among namesakes by its owner.

use std::collections::{BTreeMap, HashMap, VecDeque};

use symbols_source::{Slot, Storage, without_arguments};

use super::manifest::{Entry, Kind, Manifest, Owner, Target};
use super::shape::Shape;
use crate::driver::Format;
use crate::place::registry;
use crate::store::{Address, Label, Recipe};
use crate::{Error, ErrorKind, Result};

pub struct Matches {
    /// The slot of each entry, or `None` if the entry has been forgotten.
    pub slots: Vec<Option<(Address, Slot)>>,
    /// The id of the live program for each of the manifest's programs that is needed.
    pub programs: HashMap<usize, u64>,
}

pub fn find(manifest: &Manifest, live: &BTreeMap<u64, Recipe>) -> Result<Matches> {
    let mut matches = Matches {
        slots: vec![None; manifest.symbols.len()],
        programs: match_programs(manifest, live)?,
    };
    matches.find_programs_slots(manifest, live)?;
    matches.find_rusts_slots(manifest)?;
    for (entry, found) in manifest.symbols.iter().zip(&matches.slots) {
        if let Some((_, slot)) = found {
            check_type(entry, slot)?;
        }
    }
    Ok(matches)
}

impl Matches {
    fn find_programs_slots(
        &mut self,
        manifest: &Manifest,
        live: &BTreeMap<u64, Recipe>,
    ) -> Result<()> {
        let ids = self.programs.values();
        let mut unclaimed: HashMap<_, _> = ids.map(|&id| (id, by_name(&live[&id]))).collect();
        for (number, entry) in manifest.remembered() {
            let Owner::Program(program) = entry.owner else {
                continue;
            };
            let id = self.programs[&program];
            // Entries that share a name are for that name's slots in order.
            let indices = unclaimed
                .get_mut(&id)
                .and_then(|it| it.get_mut(&entry.name));
            let index = indices
                .and_then(VecDeque::pop_front)
                .ok_or_else(|| missing(&entry.name))?;
            let address = Address {
                program: Some(id),
                index,
                is_common: false,
            };
            self.slots[number] = Some((address, live[&id].slots[index].clone()));
        }
        Ok(())
    }

    fn find_rusts_slots(&mut self, manifest: &Manifest) -> Result<()> {
        // The names are in order, so that the error is the same in every run.
        let mut saved = BTreeMap::<&str, Vec<_>>::new();
        for (number, entry) in manifest.remembered() {
            if let Owner::Rust(path) = &entry.owner {
                saved
                    .entry(&entry.name)
                    .or_default()
                    .push((number, path.as_str()));
            }
        }
        let mut declared = HashMap::<&str, Vec<_>>::new();
        for (index, (slot, path)) in registry().slots_with_paths().enumerate() {
            declared.entry(&slot.name).or_default().push((index, path));
        }
        for (name, saved) in saved {
            let declared = declared.remove(name).unwrap_or_default();
            for (number, index) in match_namesakes(name, saved, declared)? {
                let slot = registry().catalog.slots[index].clone();
                self.slots[number] = Some((Address::in_rust(index), slot));
            }
        }
        Ok(())
    }
}

fn missing(name: &str) -> Error {
    Error::new(
        ErrorKind::NotFound,
        format!("this build has no symbol `{name}`; `Snapshot::forget` leaves it out"),
    )
}

/// Pairs the entries that are called `name` with Rust's slots of that name. Each comes as its number and its Rust path.
/// A symbol whose path has changed is still found if it can be no other.
fn match_namesakes(
    name: &str,
    saved: Vec<(usize, &str)>,
    mut declared: Vec<(usize, &str)>,
) -> Result<Vec<(usize, usize)>> {
    let mut pairs = Vec::new();
    let mut moved = Vec::new();
    for (number, path) in saved {
        match declared.iter().position(|&(_, other)| other == path) {
            Some(position) => pairs.push((number, declared.remove(position).0)),
            None => moved.push((number, path)),
        }
    }
    match (&moved[..], &declared[..]) {
        ([], _) => {}
        (&[(number, _)], &[(index, _)]) => pairs.push((number, index)),
        (_, []) => return Err(missing(name)),
        (&[(_, path), ..], _) => {
            let paths: Vec<_> = declared.iter().map(|&(_, path)| path).collect();
            return Err(Error::invalid(format!(
                "cannot tell whether its `{path}` is this build's `{}`",
                paths.join("` or `")
            )));
        }
    }
    Ok(pairs)
}

/// The program's slots by their names. Those that share a name in some snapshots are also under that one, in order.
fn by_name(recipe: &Recipe) -> HashMap<String, VecDeque<usize>> {
    let tables = recipe.label.tables.map(|(address, _)| address.index);
    let symbols = recipe
        .slots
        .iter()
        .enumerate()
        .filter(|&(index, _)| Some(index) != tables);
    let mut indices = HashMap::<_, VecDeque<_>>::new();
    for (index, slot) in symbols.clone() {
        if let Some(shared) = shared_name(&slot.name) {
            indices
                .entry(shared.to_owned())
                .or_default()
                .push_back(index);
        }
    }
    for (index, slot) in symbols {
        indices.insert(slot.name.clone(), VecDeque::from([index]));
    }
    indices
}

/// Files of version 1 may have `f::n` for both `f::n#1` and `f::n#2`, and `taps` for `taps<int>`.
fn shared_name(name: &str) -> Option<&str> {
    let shared = name.rsplit_once('#').map_or(name, |(shared, _)| shared);
    Some(without_arguments(shared)).filter(|&shared| shared != name)
}

/// What a snapshot needs of one of its programs.
#[derive(Default)]
struct Needs<'a> {
    symbol_names: Vec<&'a str>,
    /// The checksum of the program's tables, if a pointer leads there.
    tables: Option<u64>,
}

/// A live program that has not been matched yet.
struct Candidate<'a> {
    id: u64,
    label: &'a Label,
    slots: HashMap<String, VecDeque<usize>>,
}

impl Needs<'_> {
    fn are_met_by(&self, candidate: &Candidate<'_>) -> bool {
        if self.symbol_names.is_empty() {
            return candidate.label.tables.map(|(_, checksum)| checksum) == self.tables;
        }
        self.symbol_names
            .iter()
            .all(|&name| candidate.slots.contains_key(name))
    }
}

/// The needs of each of the manifest's programs that has any, by the program's number.
fn needs_of_programs(manifest: &Manifest) -> BTreeMap<usize, Needs<'_>> {
    let mut needs = BTreeMap::<_, Needs<'_>>::new();
    for (_, entry) in manifest.remembered() {
        if let Owner::Program(program) = entry.owner {
            needs
                .entry(program)
                .or_default()
                .symbol_names
                .push(&entry.name);
        }
    }
    for &target in &manifest.targets {
        if let Target::Tables { program, checksum } = target {
            needs.entry(program).or_default().tables = Some(checksum);
        }
    }
    needs
}

/// A saved program is the first live one that was built from the same text, or else the only one that has all its symbols.
fn match_programs(
    manifest: &Manifest,
    live: &BTreeMap<u64, Recipe>,
) -> Result<HashMap<usize, u64>> {
    let mut free: Vec<_> = live
        .iter()
        .map(|(&id, recipe)| Candidate {
            id,
            label: &recipe.label,
            slots: by_name(recipe),
        })
        .collect();
    let mut found = HashMap::new();
    let mut changed = Vec::new();
    for (program, needs) in needs_of_programs(manifest) {
        let saved = &manifest.programs[program];
        let is_same =
            |it: &Candidate<'_>| it.label.identity == saved.identity && needs.are_met_by(it);
        if let Some(&position) = best_positions(&free, &saved.name, is_same).first() {
            found.insert(program, free.remove(position).id);
        } else {
            changed.push((program, needs));
        }
    }
    for (program, needs) in changed {
        let name = &manifest.programs[program].name;
        let names = &needs.symbol_names;
        match best_positions(&free, name, |it| needs.are_met_by(it))[..] {
            [position] => {
                found.insert(program, free.remove(position).id);
            }
            // Only a pointer to its tables needs this program, and that pointer is refused later, by name.
            _ if names.is_empty() => {}
            [] => {
                let list = names[..names.len().min(8)].join("`, `");
                let message = format!(
                    "no live program has the symbols of `{name}`, which has `{list}`; build it first"
                );
                return Err(Error::new(ErrorKind::NotFound, message));
            }
            _ => {
                return Err(Error::invalid(format!(
                    "several live programs have the symbols of `{name}`, and none has its text"
                )));
            }
        }
    }
    Ok(found)
}

/// The positions of the candidates that suit. If the main file of some of them is called `name`, only those count.
fn best_positions(
    candidates: &[Candidate<'_>],
    name: &str,
    suits: impl Fn(&Candidate<'_>) -> bool,
) -> Vec<usize> {
    let mut positions: Vec<_> = (0..candidates.len())
        .filter(|&position| suits(&candidates[position]))
        .collect();
    let has_name = |&position: &usize| candidates[position].label.name == name;
    if positions.iter().any(has_name) {
        positions.retain(has_name);
    }
    positions
}

fn kind_suits(saved: Kind, slot: &Slot) -> bool {
    match (saved, &slot.storage) {
        // Files of version 1 may have no format for a surface that was not bound.
        (Kind::Image(Storage::ANY_FORMAT), Storage::Image { .. }) => true,
        // A slot that the source declares may leave the format open, and only say which functions read it.
        (
            Kind::Image([order, channel]),
            &Storage::Image {
                suffix,
                format: Storage::ANY_FORMAT,
            },
        ) => suffix == Storage::ANY_SUFFIX || suffix == Format { order, channel }.suffix(),
        _ => saved == Kind::of(slot),
    }
}

fn check_type(entry: &Entry, slot: &Slot) -> Result<()> {
    if entry.shape == Shape::of(&slot.ty) && kind_suits(entry.kind, slot) {
        return Ok(());
    }
    let name = &entry.name;
    let type_name = slot.ty.to_string();
    let change = match (entry.kind, Kind::of(slot)) {
        _ if entry.type_name != type_name => {
            format!("it was `{}`, and is `{type_name}`", entry.type_name)
        }
        (Kind::Image(_), Kind::Image(_)) => "its pixels have another format".to_owned(),
        (was, is) if was != is => {
            format!("it was of the kind `{was:?}`, and is of the kind `{is:?}`")
        }
        _ => format!("the fields or the variants of `{type_name}` are not the same"),
    };
    Err(Error::invalid(format!(
        "the type of `{name}` has changed: {change}"
    )))
}
