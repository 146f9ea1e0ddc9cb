//! Gives each thing that is reached a name that nothing else in the program has: its own, wherever that is free.

use rustc_hash::{FxHashMap, FxHashSet};

use super::reach::{Home, Node, Reach};
use super::types::{Class, Types};
use super::unit::{Key, Role, Unit};
use super::{LIBRARY, MAIN};
use crate::builtins::reserved;
use crate::names::{Name, Names, UNIT_PREFIX};
use crate::sources::Dialect;

/// What is one thing, in however many units it is named.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Thing {
    Exported(Name),
    Type(Class),
    Enumerator(Class, Name),
    /// A tag that no unit defines.
    Incomplete(Name),
    Own(Node),
}

/// Changes the units' tokens. Returns the tag of each type that has one.
pub fn rename(
    units: &mut [Unit],
    types: &Types,
    reach: &Reach,
    names: &mut Names,
) -> FxHashMap<Class, Name> {
    let mut things: FxHashMap<Node, Thing> = FxHashMap::default();
    for (unit, Unit { definitions, .. }) in units.iter().enumerate() {
        for (definition, &class) in definitions.iter().zip(&types.classes[unit]) {
            things.extend(
                definition
                    .tag
                    .map(|name| ((unit, Key { name, is_tag: true }), Thing::Type(class))),
            );
            let enumerators = definition.enumerators.iter();
            things.extend(
                enumerators
                    .map(|&name| ((unit, Key::ordinary(name)), Thing::Enumerator(class, name))),
            );
        }
    }
    // All that a kept part declares is named, even if nothing uses it.
    let kept = |unit: usize| {
        let parts = units[unit]
            .parts
            .iter()
            .zip(&reach.parts[unit])
            .filter(|(_, is_kept)| **is_kept);
        let own = &units[unit];
        parts
            .flat_map(move |(part, _)| own.mentions_in(part.span))
            .map(move |mention| (unit, mention))
    };
    let mut mentions: Vec<_> = (0..units.len()).flat_map(kept).collect();
    let home = |node: &Node| reach.homes.get(node).copied().unwrap_or(Home::Own);
    let outside = mentions
        .iter()
        .filter(|&&(unit, it)| it.role == Role::Rusts || home(&(unit, it.key)) == Home::Outside);
    let mut taken: FxHashSet<Key> = outside.map(|(_, mention)| mention.key).collect();
    taken.extend(units.iter().flat_map(|unit| &unit.reserved_names));
    let mut namesakes: FxHashMap<Key, usize> = FxHashMap::default();
    for &((unit, key), home) in &reach.nodes {
        let is_defined = units[unit]
            .object(key)
            .is_some_and(|object| object.is_defined);
        *namesakes.entry(key).or_default() += usize::from(is_defined && home != Home::Outside);
    }

    mentions.sort_by_key(|&(unit, it)| !matches!(home(&(unit, it.key)), Home::Exported(_)));
    let (mut given, mut changes): (FxHashMap<Thing, Name>, _) = (FxHashMap::default(), Vec::new());
    for (unit, mention) in mentions.into_iter().filter(|(unit, _)| *unit != LIBRARY) {
        let (node, key) = ((unit, mention.key), mention.key);
        let (thing, owner) = match home(&node) {
            Home::Library(name) => {
                changes.push((unit, mention.at, name));
                continue;
            }
            Home::Outside => continue,
            _ if mention.role >= Role::Undeclared => continue,
            Home::Exported(owner) => (Thing::Exported(key.name), owner),
            Home::Own if key.is_tag && !things.contains_key(&node) => (
                types
                    .of_tag(key.name)
                    .map_or(Thing::Incomplete(key.name), Thing::Type),
                unit,
            ),
            Home::Own => (things.get(&node).copied().unwrap_or(Thing::Own(node)), unit),
        };
        let name = *given.entry(thing).or_insert_with(|| {
            let (text, object) = (names.text(key.name), units[owner].object(key));
            let is_reserved = units[owner].dialect == Dialect::C
                && !key.is_tag
                && !text.starts_with('_')
                && (text == "main" || reserved(text).is_some());
            // The host must not get one of several `static`s by asking for the name that they share.
            let is_shared = matches!(thing, Thing::Own(_))
                && unit != MAIN
                && object.is_some()
                && namesakes.get(&key) > Some(&1);
            match object.is_some_and(|it| it.is_kernel || it.is_overloadable)
                || (!is_reserved && !is_shared && taken.insert(key))
            {
                true => key.name,
                false => names.word(&format!("{UNIT_PREFIX}{owner}_{text}")),
            }
        });
        changes.push((unit, mention.at, name));
    }
    changes
        .into_iter()
        .for_each(|(unit, at, name)| units[unit].tokens[at as usize].name = name);
    given
        .into_iter()
        .filter_map(|(thing, name)| {
            if let Thing::Type(class) = thing {
                Some((class, name))
            } else {
                None
            }
        })
        .collect()
}
