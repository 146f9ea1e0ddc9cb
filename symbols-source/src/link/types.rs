//! Which definitions in different units are of one type: those with the same tag and members (C99 6.2.7).
//!
//! Structs can point to one another in a circle, so they cannot be compared member by member. The method is partition
//! refinement: all definitions start in one class, and each round splits a class whose definitions differ in their
//! text, or in the classes of the structs that they name. It ends when a round splits nothing.

use rustc_hash::FxHashMap;

use super::shapes::{Link, Shape};
use super::unit::Unit;
use crate::text::names::Name;

/// A type, as a number.
pub type Class = usize;

pub struct Types {
    /// The class of each definition, by unit and then by position.
    pub classes: Vec<Vec<Class>>,
    /// The unit and the position of each tag's first definition, which is what the tag means to a unit that has none.
    tags: FxHashMap<Name, (usize, usize)>,
}

impl Types {
    pub fn new(units: &[Unit]) -> Self {
        let mut tags = FxHashMap::default();
        for (unit, Unit { definitions, .. }) in units.iter().enumerate() {
            for (position, definition) in definitions.iter().enumerate() {
                if let Some(tag) = definition.tag {
                    tags.entry(tag).or_insert((unit, position));
                }
            }
        }
        let classes = units
            .iter()
            .map(|unit| vec![0; unit.definitions.len()])
            .collect();
        let mut types = Self { classes, tags };
        let mut class_count = 0;
        loop {
            let refined_count = types.refine(units);
            if refined_count == class_count {
                return types;
            }
            class_count = refined_count;
        }
    }

    /// Does one round of splitting, and returns how many classes there are then.
    fn refine(&mut self, units: &[Unit]) -> usize {
        let mut by_signature = FxHashMap::default();
        let mut refined = self.classes.clone();
        for (unit, Unit { definitions, .. }) in units.iter().enumerate() {
            // Two definitions in one unit are never the same type, however alike, so the alike ones are numbered.
            let mut occurrences: FxHashMap<&str, usize> = FxHashMap::default();
            for (position, definition) in definitions.iter().enumerate() {
                let Shape { text, links } = &definition.shape;
                let links: Vec<_> = links.iter().map(|&link| self.of_link(unit, link)).collect();
                let occurrence = occurrences.entry(text).or_default();
                *occurrence += 1;
                let signature = (self.classes[unit][position], text, *occurrence, links);
                let unused_class = by_signature.len();
                refined[unit][position] = *by_signature.entry(signature).or_insert(unused_class);
            }
        }
        self.classes = refined;
        by_signature.len()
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
