//! Finds the slot that each of a snapshot's entries is for: by its name, and among namesakes by its owner.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use symbols_source::{Slot, Storage, without_arguments};

use super::manifest::{Entry, Kind, Manifest, Owner, Target};
use super::shape::Shape;
use crate::driver::Format;
use crate::store::{Address, Recipe};
use crate::symbol::registry;
use crate::{Error, ErrorKind, Result};

pub struct Matches {
    /// For each entry, unless it has been forgotten.
    pub slots: Vec<Option<(Address, Slot)>>,
    /// The id of each of the manifest's programs that is needed.
    pub programs: HashMap<usize, u64>,
}

pub fn find(manifest: &Manifest, live: &BTreeMap<u64, Recipe>) -> Result<Matches> {
    let programs = match_programs(manifest, live)?;
    let (mut slots, mut rust) = (
        vec![None; manifest.symbols.len()],
        HashMap::<_, Vec<_>>::new(),
    );
    let own: HashMap<_, _> = programs
        .iter()
        .map(|(&program, id)| (program, by_name(&live[id])))
        .collect();
    let mut taken = HashMap::<_, usize>::new();
    for (number, entry) in manifest
        .symbols
        .iter()
        .enumerate()
        .filter(|(_, entry)| !entry.is_forgotten)
    {
        match &entry.owner {
            Owner::Rust(path) => rust
                .entry(entry.name.as_str())
                .or_default()
                .push((number, path.as_str())),
            Owner::Program(program) => {
                // Entries that share a name are for that name's slots in order.
                let (id, earlier) = (
                    programs[program],
                    taken.entry((*program, &entry.name)).or_default(),
                );
                let index = *own[program][entry.name.as_str()]
                    .get(*earlier)
                    .ok_or_else(|| missing(&entry.name))?;
                *earlier += 1;
                slots[number] = Some((
                    Address {
                        program: Some(id),
                        index,
                        is_common: false,
                    },
                    live[&id].slots[index].clone(),
                ));
            }
        }
    }
    let (catalog, mut declared) = (&registry().catalog, HashMap::<_, Vec<_>>::new());
    for (symbol, descriptor) in catalog.symbols.iter().zip(&registry().descriptors) {
        symbol.slots.clone().for_each(|index| {
            declared
                .entry(catalog.slots[index].name.as_str())
                .or_default()
                .push((index, descriptor.path))
        });
    }
    // In order, so that the error is the same in every run.
    for name in BTreeSet::from_iter(rust.keys().copied()) {
        let saved = rust.remove(name).unwrap_or_default();
        for (number, index) in
            match_namesakes(name, saved, declared.remove(name).unwrap_or_default())?
        {
            slots[number] = Some((Address::in_rust(index), catalog.slots[index].clone()));
        }
    }
    let mut pairs = manifest
        .symbols
        .iter()
        .zip(&slots)
        .filter_map(|(entry, found)| Some((entry, &found.as_ref()?.1)));
    pairs.try_for_each(|(entry, slot)| check_type(entry, slot))?;
    Ok(Matches { slots, programs })
}

fn missing(name: &str) -> Error {
    Error::new(
        ErrorKind::NotFound,
        format!("this build has no symbol `{name}`; `Snapshot::forget` leaves it out"),
    )
}

/// Each is a number with a Rust path. A symbol whose path has changed is still found if it can be no other.
fn match_namesakes(
    name: &str,
    saved: Vec<(usize, &str)>,
    mut declared: Vec<(usize, &str)>,
) -> Result<Vec<(usize, usize)>> {
    let (mut pairs, mut moved) = (Vec::new(), Vec::new());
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
fn by_name(recipe: &Recipe) -> HashMap<String, Vec<usize>> {
    let tables = recipe.label.tables.map(|(address, _)| address.index);
    let symbols = recipe
        .slots
        .iter()
        .enumerate()
        .filter(|&(index, _)| Some(index) != tables);
    let mut indices = HashMap::<_, Vec<_>>::new();
    for (index, slot) in symbols.clone() {
        if let Some(shared) = shared_name(&slot.name) {
            indices.entry(shared.to_owned()).or_default().push(index);
        }
    }
    indices.extend(symbols.map(|(index, slot)| (slot.name.clone(), vec![index])));
    indices
}

/// Files of version 1 may have `f::n` for both `f::n#1` and `f::n#2`, and `taps` for `taps<int>`.
fn shared_name(name: &str) -> Option<&str> {
    let shared = name.rsplit_once('#').map_or(name, |(shared, _)| shared);
    Some(without_arguments(shared)).filter(|&shared| shared != name)
}

/// A program is the first that was built from the same text, or else the only one that has all its symbols.
fn match_programs(
    manifest: &Manifest,
    live: &BTreeMap<u64, Recipe>,
) -> Result<HashMap<usize, u64>> {
    // For each program: the names of its symbols, and the checksum of its tables if a pointer leads there.
    let mut needs: Vec<(Vec<&str>, Option<u64>)> =
        vec![(Vec::new(), None); manifest.programs.len()];
    for entry in manifest.symbols.iter().filter(|entry| !entry.is_forgotten) {
        if let Owner::Program(program) = entry.owner {
            needs[program].0.push(&entry.name);
        }
    }
    for &target in &manifest.targets {
        if let Target::Tables { program, checksum } = target {
            needs[program].1 = Some(checksum);
        }
    }
    let mut free: Vec<_> = live
        .iter()
        .map(|(&id, recipe)| (id, &recipe.label, by_name(recipe)))
        .collect();
    let mut found = HashMap::new();
    for must_be_same in [true, false] {
        for (program, (names, tables)) in needs.iter().enumerate() {
            if names.is_empty() && tables.is_none() {
                continue;
            }
            let saved = &manifest.programs[program];
            let mut suited: Vec<_> = (0..free.len())
                .filter(|&position| {
                    let (_, label, own) = &free[position];
                    let has_tables =
                        !names.is_empty() || label.tables.map(|(_, checksum)| checksum) == *tables;
                    (!must_be_same || label.identity == saved.identity)
                        && has_tables
                        && names.iter().all(|name| own.contains_key(*name))
                })
                .collect();
            if suited
                .iter()
                .any(|&position| free[position].1.name == saved.name)
            {
                suited.retain(|&position| free[position].1.name == saved.name);
            }
            match suited[..] {
                _ if found.contains_key(&program) => {}
                [position, ..] if must_be_same || suited.len() == 1 => {
                    _ = found.insert(program, free.remove(position).0)
                }
                // Only a pointer to its tables needs it, and that is refused by name.
                _ if must_be_same || names.is_empty() => {}
                [] => {
                    let (name, list) = (&saved.name, names[..names.len().min(8)].join("`, `"));
                    let message = format!(
                        "no live program has the symbols of `{name}`, which has `{list}`; build it first"
                    );
                    return Err(Error::new(ErrorKind::NotFound, message));
                }
                _ => {
                    let message = format!(
                        "several live programs have the symbols of `{}`, and none has its text",
                        saved.name
                    );
                    return Err(Error::invalid(message));
                }
            }
        }
    }
    Ok(found)
}

fn check_type(entry: &Entry, slot: &Slot) -> Result<()> {
    let (name, kind, type_name) = (&entry.name, Kind::of(slot), slot.ty.to_string());
    let change = match (entry.kind, kind) {
        _ if entry.kind == kind && entry.shape == Shape::of(&slot.ty) => return Ok(()),
        // Files of version 1 may have no format for a surface that was not bound.
        (Kind::Image(Storage::ANY_FORMAT), Kind::Image(_))
            if entry.shape == Shape::of(&slot.ty) =>
        {
            return Ok(());
        }
        (Kind::Image([order, channel]), _)
            if matches!(slot.storage, Storage::Image { suffix, format: Storage::ANY_FORMAT } if [Storage::ANY_SUFFIX, Format { order, channel }.suffix()].contains(&suffix))
                && entry.shape == Shape::of(&slot.ty) =>
        {
            return Ok(());
        }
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
