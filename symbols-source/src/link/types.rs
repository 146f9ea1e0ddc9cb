//! Which definitions in different units are of one type: those with the same tag and members (C99 6.2.7).

use rustc_hash::FxHashMap;

use super::shapes::{Link, Shape};
use super::unit::Unit;
use crate::names::Name;

/// A type, as a number.
pub type Class = usize;

pub struct Types {
    /// By unit, and then by definition.
    pub classes: Vec<Vec<Class>>,
    /// The first definition of each tag, which is what it means to a unit that has none.
    tags: FxHashMap<Name, (usize, usize)>,
}

impl Types {
    /// Starts with all the definitions that look alike as one type, and splits those whose members' types are split.
    pub fn new(units: &[Unit]) -> Self {
        let mut tags = FxHashMap::default();
        for (unit, Unit { definitions, .. }) in units.iter().enumerate() {
            for (position, tag) in definitions
                .iter()
                .enumerate()
                .filter_map(|(position, it)| Some((position, it.tag?)))
            {
                tags.entry(tag).or_insert((unit, position));
            }
        }
        let (mut types, mut count) = (
            Self {
                classes: units
                    .iter()
                    .map(|it| vec![0; it.definitions.len()])
                    .collect(),
                tags,
            },
            0,
        );
        loop {
            let (mut numbers, mut classes) = (FxHashMap::default(), Vec::new());
            for (unit, Unit { definitions, .. }) in units.iter().enumerate() {
                // Two in one unit are never the same, however alike.
                let mut seen: FxHashMap<_, usize> = FxHashMap::default();
                let own =
                    definitions
                        .iter()
                        .zip(&types.classes[unit])
                        .map(|(definition, &class)| {
                            let links: Vec<_> = definition
                                .shape
                                .links
                                .iter()
                                .map(|&link| types.of_link(unit, link))
                                .collect();
                            let twins = seen
                                .entry(&definition.shape.text)
                                .and_modify(|count| *count += 1)
                                .or_default();
                            let next = numbers.len();
                            *numbers
                                .entry((class, &definition.shape.text, *twins, links))
                                .or_insert(next)
                        });
                classes.push(own.collect());
            }
            types.classes = classes;
            if std::mem::replace(&mut count, numbers.len()) == numbers.len() {
                return types;
            }
        }
    }

    pub fn of_tag(&self, tag: Name) -> Option<Class> {
        self.tags
            .get(&tag)
            .map(|&(unit, position)| self.classes[unit][position])
    }

    fn of_link(&self, unit: usize, link: Link) -> Option<Class> {
        match link {
            Link::Defined(position) => Some(self.classes[unit][position]),
            Link::Tag(tag) => self.of_tag(tag),
            Link::Other => None,
        }
    }

    /// Whether two units' types may be the same. Each comes with its unit.
    pub fn agree(&self, (one, a): (usize, &Shape), (other, b): (usize, &Shape)) -> bool {
        let agree = |(&a, &b): (&Link, &Link)| match (a, b) {
            (Link::Defined(_), Link::Defined(_)) => self.of_link(one, a) == self.of_link(other, b),
            _ => true,
        };
        a.text == b.text && a.links.iter().zip(&b.links).all(agree)
    }
}
