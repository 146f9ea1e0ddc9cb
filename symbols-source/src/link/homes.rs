//! Symbol resolution: finds which unit defines each name that a unit uses.

use rustc_hash::FxHashMap;

use super::unit::{Key, LIBRARY, Object, Unit};
use crate::builtins::{faulting, is_builtin_function};
use crate::standard::LIBRARY_PREFIX;
use crate::text::diagnostic::Fault;
use crate::text::names::{Name, Names};
use crate::text::sources::Dialect;

/// A name as one unit has it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node {
    pub unit: usize,
    pub key: Key,
}

impl Node {
    /// The same name in another unit.
    pub fn in_unit(self, unit: usize) -> Self {
        Self { unit, ..self }
    }

    /// The variable or function that its unit declares under this name.
    pub fn object(self, units: &[Unit]) -> Option<&Object> {
        units[self.unit].object(self.key)
    }
}

/// Where something that a unit names is defined.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    /// The unit defines it for itself alone.
    Own,
    /// The unit with this index defines it for all.
    Exported(usize),
    /// The library defines it, under this name.
    Library(Name),
    /// The driver or Rust defines it.
    Outside,
}

/// The variables and functions that the user's units define, in the order of their definitions.
pub fn defined_objects(units: &[Unit]) -> Vec<(Node, &Object)> {
    let mut found = Vec::new();
    for (index, unit) in units.iter().enumerate().skip(LIBRARY + 1) {
        for mention in &unit.mentions {
            if let Some(object) = unit.object(mention.key)
                && object.is_defined
                && object.at == mention.at
            {
                found.push((
                    Node {
                        unit: index,
                        key: mention.key,
                    },
                    object,
                ));
            }
        }
    }
    found
}

pub struct Homes<'a> {
    units: &'a [Unit],
    names: &'a Names,
    /// The unit that defines each name with external linkage.
    exports: FxHashMap<Name, usize>,
}

impl<'a> Homes<'a> {
    /// Adds an error to `faults` for each name that two units define.
    pub fn new(units: &'a [Unit], names: &'a Names, faults: &mut Vec<Fault>) -> Self {
        let mut homes = Self {
            units,
            names,
            exports: FxHashMap::default(),
        };
        for (node, object) in defined_objects(units) {
            if !object.is_static
                && let Err(fault) = homes.export(node, object)
            {
                faults.push(fault);
            }
        }
        homes
    }

    /// An `inline` definition serves other units only if there is no other.
    fn export(&mut self, node: Node, object: &Object) -> Result<(), Fault> {
        let first = *self.exports.entry(node.key.name).or_insert(node.unit);
        if first == node.unit {
            return Ok(());
        }
        let Some(other) = node.in_unit(first).object(self.units) else {
            return Ok(());
        };
        if other.is_inline && !object.is_inline {
            self.exports.insert(node.key.name, node.unit);
        }
        if other.is_inline || object.is_inline || (other.is_overloadable && object.is_overloadable)
        {
            return Ok(());
        }
        let name = self.names.text(node.key.name);
        let earlier = &self.units[first];
        let later = &self.units[node.unit];
        let message = format!(
            "`{name}` is defined in both `{}` and `{}`; make one `static`, or `extern`",
            earlier.name, later.name
        );
        let note = earlier.fault(other.at, "the other definition is here");
        Err(later.fault(object.at, message).with_note(note))
    }

    /// Returns `None` if nothing defines the name for this unit.
    pub fn find(&self, node: Node) -> Option<Home> {
        let unit = &self.units[node.unit];
        let exporter = self.exports.get(&node.key.name).copied();
        let Some(entity) = unit.entities.get(&node.key) else {
            return match unit.dialect {
                Dialect::C if exporter.is_some() => None,
                Dialect::C => self.of_implicit_declaration(node.key.name),
                _ => Some(Home::Outside),
            };
        };
        let Some(object) = &entity.object else {
            return Some(Home::Own);
        };
        if object.is_defined {
            let is_exported =
                exporter == Some(node.unit) || (object.is_overloadable && !object.is_static);
            return Some(if is_exported {
                Home::Exported(node.unit)
            } else {
                Home::Own
            });
        }
        match exporter {
            _ if object.is_static => None,
            Some(exporter) => Some(Home::Exported(exporter)),
            None => self.of_declaration(node.key.name, object, unit.dialect),
        }
    }

    /// Compilers take C's own functions as declared.
    fn of_implicit_declaration(&self, name: Name) -> Option<Home> {
        let text = self.names.text(name);
        if let Some(home) = self.in_library(text) {
            return Some(home);
        }
        (is_drivers(text) || text.starts_with("__")).then_some(Home::Outside)
    }

    /// The home of an object that is declared, and that none of the user's units defines.
    fn of_declaration(&self, name: Name, object: &Object, dialect: Dialect) -> Option<Home> {
        let text = self.names.text(name);
        let is_opencl = dialect == Dialect::OpenCl;
        if object.is_rusts || (is_opencl && is_drivers(text)) {
            return Some(Home::Outside);
        }
        if let Some(home) = self.in_library(text) {
            return Some(home);
        }
        let is_intrinsic = is_opencl && object.is_function && text.starts_with("__");
        (is_drivers(text) || is_intrinsic).then_some(Home::Outside)
    }

    fn in_library(&self, text: &str) -> Option<Home> {
        let name = self.names.find(&format!("{LIBRARY_PREFIX}{text}"))?;
        self.units[LIBRARY].object(Key::ordinary(name))?;
        Some(Home::Library(name))
    }
}

/// Whether a function needs no definition in OpenCL C.
fn is_drivers(name: &str) -> bool {
    is_builtin_function(name) || faulting(name).is_some() || name == "symbol_len"
}
