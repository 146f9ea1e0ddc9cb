//! Gives each thing that is reached a name that nothing else in the program has: its own, wherever that is free.

use rustc_hash::{FxHashMap, FxHashSet};

use super::homes::{Home, Node};
use super::reach::Reach;
use super::types::{Class, Types};
use super::unit::{Key, LIBRARY, MAIN, Mention, Role, Unit};
use crate::builtins::reserved;
use crate::text::names::{Name, Names, UNIT_PREFIX};
use crate::text::sources::Dialect;

/// Something that needs one name, however many units mention it.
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
    // All that a kept part declares is named, even if nothing uses it.
    let mut mentions = Vec::new();
    for (index, unit) in units.iter().enumerate() {
        for mention in unit.kept_mentions(&reach.is_kept[index]) {
            let node = Node {
                unit: index,
                key: mention.key,
            };
            let home = reach.homes.get(&node).copied().unwrap_or(Home::Own);
            mentions.push(Located {
                node,
                home,
                mention,
            });
        }
    }
    // What units export has the first claim on its name.
    mentions.sort_by_key(|it| !matches!(it.home, Home::Exported(_)));

    let mut namer = Namer {
        units,
        types,
        defined: defined_things(units, types),
        taken: foreign_names(units, &mentions),
        definition_counts: count_definitions(units, reach),
        given: FxHashMap::default(),
    };
    let mut changes = Vec::new();
    for located in &mentions {
        if let Some(name) = namer.name(located, names) {
            changes.push((located.node.unit, located.mention.at, name));
        }
    }
    let mut tags = FxHashMap::default();
    for (thing, name) in namer.given {
        if let Thing::Type(class) = thing {
            tags.insert(class, name);
        }
    }
    for (unit, at, name) in changes {
        units[unit].tokens[at as usize].name = name;
    }
    tags
}

/// A mention, with the place where its name is defined.
struct Located {
    node: Node,
    home: Home,
    mention: Mention,
}

/// What the tags and the enumerators of each unit's definitions stand for.
fn defined_things(units: &[Unit], types: &Types) -> FxHashMap<Node, Thing> {
    let mut things = FxHashMap::default();
    for (unit, Unit { definitions, .. }) in units.iter().enumerate() {
        for (definition, &class) in definitions.iter().zip(&types.classes[unit]) {
            if let Some(name) = definition.tag {
                let key = Key::tag(name);
                things.insert(Node { unit, key }, Thing::Type(class));
            }
            for &name in &definition.enumerators {
                let key = Key::ordinary(name);
                things.insert(Node { unit, key }, Thing::Enumerator(class, name));
            }
        }
    }
    things
}

/// The names that the driver or Rust has given a meaning, and the others that no file scope may declare.
fn foreign_names(units: &[Unit], mentions: &[Located]) -> FxHashSet<Key> {
    let outside = mentions
        .iter()
        .filter(|it| it.mention.role == Role::Rusts || it.home == Home::Outside);
    let reserved = units.iter().flat_map(|unit| &unit.reserved_names);
    outside
        .map(|it| it.node.key)
        .chain(reserved.copied())
        .collect()
}

/// How many units define a variable or a function of each name that is reached.
fn count_definitions(units: &[Unit], reach: &Reach) -> FxHashMap<Key, usize> {
    let mut counts = FxHashMap::default();
    for &(node, home) in &reach.nodes {
        if home != Home::Outside && node.object(units).is_some_and(|it| it.is_defined) {
            *counts.entry(node.key).or_default() += 1;
        }
    }
    counts
}

struct Namer<'a> {
    units: &'a [Unit],
    types: &'a Types,
    defined: FxHashMap<Node, Thing>,
    taken: FxHashSet<Key>,
    definition_counts: FxHashMap<Key, usize>,
    given: FxHashMap<Thing, Name>,
}

impl Namer<'_> {
    /// The name to write for a mention, or `None` if it is not ours to name.
    fn name(&mut self, located: &Located, names: &mut Names) -> Option<Name> {
        let node = located.node;
        let (thing, definition) = match located.home {
            _ if node.unit == LIBRARY => return None,
            Home::Library(name) => return Some(name),
            Home::Outside => return None,
            _ if located.mention.role.is_foreign() => return None,
            Home::Exported(owner) => (Thing::Exported(node.key.name), node.in_unit(owner)),
            Home::Own => (self.own_thing(node), node),
        };
        if let Some(&name) = self.given.get(&thing) {
            return Some(name);
        }
        let text = names.text(node.key.name);
        let name = if self.claim_own_name(thing, definition, text) {
            node.key.name
        } else {
            names.word(&format!("{UNIT_PREFIX}{}_{text}", definition.unit))
        };
        self.given.insert(thing, name);
        Some(name)
    }

    fn own_thing(&self, node: Node) -> Thing {
        let name = node.key.name;
        match self.defined.get(&node) {
            Some(&thing) => thing,
            None if node.key.is_tag => self
                .types
                .of_tag(name)
                .map_or(Thing::Incomplete(name), Thing::Type),
            None => Thing::Own(node),
        }
    }

    /// Returns whether the thing can keep the name `text` that its definition has.
    fn claim_own_name(&mut self, thing: Thing, definition: Node, text: &str) -> bool {
        let key = definition.key;
        let object = definition.object(self.units);
        if object.is_some_and(|it| it.is_kernel || it.is_overloadable) {
            return true;
        }
        let is_reserved = self.units[definition.unit].dialect == Dialect::C
            && !key.is_tag
            && !text.starts_with('_')
            && (text == "main" || reserved(text).is_some());
        // The host must not get one of several `static`s by asking for the name that they share.
        let is_shared = matches!(thing, Thing::Own(_))
            && definition.unit != MAIN
            && object.is_some()
            && self
                .definition_counts
                .get(&key)
                .is_some_and(|&count| count > 1);
        !is_reserved && !is_shared && self.taken.insert(key)
    }
}
