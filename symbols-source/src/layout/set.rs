//! The Rust structs and enums that some types are made of.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Enum, Struct, Type};

/// Distinct Rust structs, each after those that it contains, and the enums among them.
#[derive(Default)]
pub(crate) struct StructSet {
    pub structs: Vec<Arc<Struct>>,
    pub enums: Vec<Arc<Enum>>,
    /// The positions of the structs that each name can mean.
    by_name: FxHashMap<String, Vec<usize>>,
    /// How many of the first structs and enums hide others of their names.
    pub preferred_structs: usize,
    pub preferred_enums: usize,
}

impl StructSet {
    /// Adds the Rust structs in `ty`, and those that it points to.
    pub fn add(&mut self, ty: &Type) {
        let mut targets = Vec::new();
        self.add_values(ty, &mut targets, &mut Vec::new());
        while let Some(target) = targets.pop() {
            self.add_values(&target, &mut targets, &mut Vec::new());
        }
    }

    /// Adds what `ty` holds by value, and leaves the structs that it points to in `targets`. `open` has the structs
    /// whose fields are being added.
    fn add_values(&mut self, ty: &Type, targets: &mut Vec<Type>, open: &mut Vec<Type>) {
        match ty.innermost() {
            Type::Pointer(target, _) => match target.ty.resolved().into_owned() {
                target @ Type::Struct(_) => targets.push(target),
                // C needs an array's element defined even to point to the array.
                target => self.add_values(&target, targets, open),
            },
            whole @ Type::Struct(record)
                if record.origin().is_some()
                    && self.position(record).is_none()
                    && !open.iter().any(|other| other.is_identical(whole)) =>
            {
                open.push(whole.clone());
                for field in record.fields() {
                    self.add_values(&field.ty, targets, open);
                }
                open.pop();
                for name in record.names() {
                    let positions = self.by_name.entry(name.to_owned()).or_default();
                    positions.push(self.structs.len());
                }
                self.structs.push(record.clone());
            }
            Type::Enum(named) if !self.enums.contains(named) => self.enums.push(named.clone()),
            _ => {}
        }
    }

    /// Makes all that it has so far preferred.
    pub fn prefer_these(&mut self) {
        self.preferred_structs = self.structs.len();
        self.preferred_enums = self.enums.len();
    }

    /// Whether the struct at a position hides others of its name.
    pub fn is_preferred(&self, position: usize) -> bool {
        position < self.preferred_structs
    }

    /// The positions of the structs that are called `name`.
    pub fn named(&self, name: &str) -> &[usize] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn position(&self, record: &Arc<Struct>) -> Option<usize> {
        let ty = Type::Struct(record.clone());
        self.named(record.name()?)
            .iter()
            .copied()
            .find(|&at| ty.is_identical(&Type::Struct(self.structs[at].clone())))
    }
}
