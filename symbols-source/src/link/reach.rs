//! Finds which unit defines each name, and follows the names from the kernels.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::LIBRARY;
use super::types::Types;
use super::unit::{Key, Mention, Object, Role, Unit};
use crate::builtins::{faulting, is_builtin_function};
use crate::diagnostic::Fault;
use crate::names::{Name, Names};
use crate::sources::{Dialect, Pos};
use crate::standard::LIBRARY_PREFIX;
use crate::syntax::At;

/// A name as one unit has it.
pub type Node = (usize, Key);

/// Where something that a unit names is defined.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    /// In that unit, for itself alone.
    Own,
    /// In this unit, for all.
    Exported(usize),
    /// In the library, under this name.
    Library(Name),
    /// By the driver or by Rust.
    Outside,
}

pub struct Reach {
    /// By unit, and then by part.
    pub parts: Vec<Vec<bool>>,
    /// All that is reached, in the order of that.
    pub nodes: Vec<(Node, Home)>,
    pub homes: FxHashMap<Node, Home>,
}

struct Walk<'a> {
    units: &'a [Unit],
    types: &'a Types,
    names: &'a Names,
    exports: FxHashMap<Name, usize>,
    reach: Reach,
    /// What each was first reached from.
    causes: FxHashMap<Node, Node>,
    /// The functions that each definition calls, and where.
    calls: FxHashMap<Node, Vec<(Node, At)>>,
    faults: Vec<Fault>,
}

pub fn reach(
    units: &[Unit],
    types: &Types,
    names: &Names,
    is_wanted: &dyn Fn(Pos) -> bool,
) -> Result<Reach, Vec<Fault>> {
    let (nodes, homes, exports, causes, calls, faults) = Default::default();
    let reach = Reach {
        parts: units
            .iter()
            .map(|unit| vec![false; unit.parts.len()])
            .collect(),
        nodes,
        homes,
    };
    let mut walk = Walk {
        units,
        types,
        names,
        exports,
        reach,
        causes,
        calls,
        faults,
    };
    let objects = || {
        let all = units
            .iter()
            .enumerate()
            .skip(LIBRARY + 1)
            .flat_map(|(index, unit)| {
                unit.mentions.iter().filter_map(move |it| {
                    Some((
                        (index, it.key),
                        unit.object(it.key).filter(|own| own.at == it.at)?,
                    ))
                })
            });
        all.filter(|(_, object)| object.is_defined)
    };
    objects()
        .filter(|(_, object)| !object.is_static)
        .for_each(|(node, object)| walk.export(node, object));
    for (node, object) in objects() {
        let pos = units[node.0].tokens[object.at as usize].pos;
        if object.is_kernel || object.is_symbol || (object.is_function && is_wanted(pos)) {
            walk.visit(node, None, object.at);
        }
    }
    let mut next = 0;
    while let Some(&(node, home)) = walk.reach.nodes.get(next) {
        walk.expand(node, home);
        next += 1;
    }
    walk.find_recursion();
    walk.find_constructor();
    if walk.faults.is_empty() {
        Ok(walk.reach)
    } else {
        Err(walk.faults)
    }
}

impl Walk<'_> {
    fn fault(&self, unit: usize, at: At, message: impl Into<Box<str>>) -> Fault {
        Fault::new(self.units[unit].tokens[at as usize].pos, message)
    }

    /// An `inline` definition serves other units only if there is no other.
    fn export(&mut self, (unit, key): Node, object: &Object) {
        let first = *self.exports.entry(key.name).or_insert(unit);
        let Some(other) = self.units[first].object(key).filter(|_| first != unit) else {
            return;
        };
        if other.is_inline && !object.is_inline {
            self.exports.insert(key.name, unit);
        } else if !(other.is_inline
            || object.is_inline
            || (other.is_overloadable && object.is_overloadable))
        {
            let (name, [earlier, later]) = (
                self.names.text(key.name),
                [first, unit].map(|unit| &self.units[unit].name),
            );
            let message = format!(
                "`{name}` is defined in both `{earlier}` and `{later}`; make one `static`, or `extern`"
            );
            let note = self.fault(first, other.at, "the other definition is here");
            self.faults
                .push(self.fault(unit, object.at, message).with_note(note));
        }
    }

    fn home(&self, (unit, key): Node) -> Option<Home> {
        let (own, text) = (&self.units[unit], self.names.text(key.name));
        let library = || {
            let name = self.names.find(&format!("{LIBRARY_PREFIX}{text}"))?;
            self.units[LIBRARY]
                .object(Key::ordinary(name))
                .map(|_| Home::Library(name))
        };
        let is_drivers =
            is_builtin_function(text) || faulting(text).is_some() || text == "symbol_len";
        let exported = self.exports.get(&key.name).copied();
        match own.entities.get(&key).map(|entity| &entity.object) {
            None if own.dialect == Dialect::C && exported.is_some() => None,
            // Compilers take C's own functions as declared.
            None if own.dialect == Dialect::C => {
                library().or((is_drivers || text.starts_with("__")).then_some(Home::Outside))
            }
            None => Some(Home::Outside),
            Some(None) => Some(Home::Own),
            Some(Some(object)) if object.is_defined => Some(
                if exported == Some(unit) || (object.is_overloadable && !object.is_static) {
                    Home::Exported(unit)
                } else {
                    Home::Own
                },
            ),
            Some(Some(object)) if object.is_static => None,
            Some(Some(object)) => exported.map(Home::Exported).or_else(|| {
                let is_opencls =
                    own.dialect == Dialect::OpenCl && object.is_function && text.starts_with("__");
                let library = library().filter(|_| {
                    !(object.is_rusts || (own.dialect == Dialect::OpenCl && is_drivers))
                });
                library.or((object.is_rusts || is_drivers || is_opencls).then_some(Home::Outside))
            }),
        }
    }

    /// `at` is where `cause` names it, in the unit of `cause`.
    fn visit(&mut self, node: Node, cause: Option<Node>, at: At) {
        if self.reach.homes.contains_key(&node) {
            return;
        }
        self.causes.extend(cause.map(|cause| (node, cause)));
        let home = self.home(node);
        self.reach.homes.insert(node, home.unwrap_or(Home::Outside));
        match home {
            Some(home) => self.reach.nodes.push((node, home)),
            None => self.faults.push(self.undefined(node, at)),
        }
    }

    fn undefined(&self, node @ (unit, key): Node, at: At) -> Fault {
        let (name, chain) = (self.names.text(key.name), self.chain(node));
        let hidden = (0..self.units.len()).find_map(|other| {
            Some((
                other,
                self.units[other].object(key).filter(|it| it.is_defined)?,
            ))
        });
        let declared = self.units[unit].object(key);
        let message = match (declared, hidden) {
            (None, Some(_)) => {
                format!(
                    "`{name}` is not declared here; include its header. It is reached through {chain}"
                )
            }
            _ => format!(
                "no unit defines `{name}`, and a device has nothing of that name. It is reached through {chain}"
            ),
        };
        let notes = [
            declared.map(|object| self.fault(unit, object.at, "it is declared here")),
            hidden.map(|(other, object)| {
                self.fault(
                    other,
                    object.at,
                    if object.is_static {
                        "this one is `static`"
                    } else {
                        "it is defined here"
                    },
                )
            }),
        ];
        self.fault(unit, at, message)
            .with_notes(notes.into_iter().flatten().collect())
    }

    /// The names that lead from a kernel to this one.
    fn chain(&self, node: Node) -> String {
        const SHOWN: usize = 12;
        let back = std::iter::successors(Some(node), |node| self.causes.get(node).copied());
        let mut names: Vec<_> = back
            .map(|(_, key)| {
                format!(
                    "`{}`",
                    self.names.text(key.name).replace(LIBRARY_PREFIX, "")
                )
            })
            .collect();
        names.reverse();
        names.dedup();
        if names.len() > SHOWN {
            names.splice(SHOWN / 2..names.len() - SHOWN / 2, ["...".to_owned()]);
        }
        names.join(" -> ")
    }

    fn expand(&mut self, node @ (unit, key): Node, home: Home) {
        let own = &self.units[unit];
        match home {
            Home::Library(name) => {
                return self.visit((LIBRARY, Key::ordinary(name)), Some(node), 0);
            }
            // The driver has its own declarations of its functions.
            Home::Outside
                if own.dialect == Dialect::C
                    && own.object(key).is_some_and(|it| it.is_function) =>
            {
                return;
            }
            Home::Exported(other) if other != unit => {
                self.visit((other, key), Some(node), 0);
                self.compare(node, other);
            }
            _ => {}
        }
        for &part in own
            .entities
            .get(&key)
            .into_iter()
            .flat_map(|entity| &entity.parts)
        {
            self.take(node, own.parts[part].specifiers);
            self.take(node, part);
        }
    }

    fn compare(&mut self, (unit, key): Node, other: usize) {
        let (Some(declared), Some(defined)) =
            (self.units[unit].object(key), self.units[other].object(key))
        else {
            return;
        };
        let shapes = declared
            .shape
            .as_ref()
            .zip(defined.shape.as_ref())
            .filter(|_| !defined.is_overloadable);
        if declared.is_function != defined.is_function
            || shapes.is_some_and(|(a, b)| !self.types.agree((unit, a), (other, b)))
        {
            let (name, file) = (self.names.text(key.name), &self.units[other].name);
            let message = format!(
                "`{name}` is declared here with another type than `{file}` defines it with"
            );
            let note = self.fault(other, defined.at, "the definition is here");
            self.faults
                .push(self.fault(unit, declared.at, message).with_note(note));
        }
    }

    /// Keeps a part, because of `cause`.
    fn take(&mut self, cause @ (unit, _): Node, part: usize) {
        if std::mem::replace(&mut self.reach.parts[unit][part], true) {
            return;
        }
        let (own, span) = (&self.units[unit], self.units[unit].parts[part].span);
        let obstacles = &own.repairs.obstacles[own
            .repairs
            .obstacles
            .partition_point(|&(at, _)| at < span.start)..];
        if let Some(&(at, what)) = obstacles.first().filter(|&&(at, _)| at < span.end) {
            let message = format!(
                "a device cannot have {what}. A kernel reaches this one through {}",
                self.chain(cause)
            );
            return self.faults.push(self.fault(unit, at, message));
        }
        for Mention { at, key, role } in
            own.mentions_in(span).filter(|it| it.role != Role::Declares)
        {
            // A name can be undeclared at one place, and declared further on.
            if role >= Role::Undeclared && own.entities.contains_key(&key) {
                continue;
            }
            match role {
                Role::Rusts => _ = self.reach.homes.entry((unit, key)).or_insert(Home::Outside),
                _ => self.visit((unit, key), Some(cause), at),
            }
            if role == Role::Calls {
                let home = if let Some(&Home::Exported(other)) = self.reach.homes.get(&(unit, key))
                {
                    other
                } else {
                    unit
                };
                self.calls.entry(cause).or_default().push(((home, key), at));
            }
        }
    }

    /// Nothing runs one, so no variable that it could have set may be used.
    fn find_constructor(&mut self) {
        let is_variable = |&&((unit, key), _): &&(Node, Home)| {
            self.units[unit].dialect == Dialect::C
                && self.units[unit]
                    .object(key)
                    .is_some_and(|it| !it.is_function)
        };
        let constructor = self
            .units
            .iter()
            .enumerate()
            .find_map(|(unit, own)| Some((unit, own.repairs.constructor?)));
        if let Some((unit, at)) = constructor
            && let Some(&(node, _)) = self.reach.nodes.iter().find(is_variable)
        {
            let chain = self.chain(node);
            let message = format!(
                "a device runs no constructor, and this one may set what a kernel reaches through {chain}"
            );
            self.faults.push(self.fault(unit, at, message));
        }
    }

    /// Drivers refuse it at best. The overloads of a name may seem to call themselves.
    fn find_recursion(&mut self) {
        let mut is_open: FxHashMap<Node, bool> = FxHashMap::default();
        for &(root, _) in &self.reach.nodes {
            let mut path = Vec::from_iter((!is_open.contains_key(&root)).then_some((root, 0)));
            is_open.entry(root).or_insert(true);
            while let Some((caller, next)) = path.last_mut() {
                let (caller, call) = (
                    *caller,
                    self.calls.get(caller).and_then(|calls| calls.get(*next)),
                );
                *next += 1;
                let Some(&(callee, at)) = call else {
                    is_open.insert(caller, false);
                    path.pop();
                    continue;
                };
                match is_open.entry(callee) {
                    _ if self.units[callee.0]
                        .object(callee.1)
                        .is_some_and(|it| it.is_overloadable) => {}
                    Entry::Vacant(entry) => {
                        entry.insert(true);
                        path.push((callee, 0));
                    }
                    Entry::Occupied(entry) if *entry.get() => {
                        let (name, chain) = (self.names.text(callee.1.name), self.chain(caller));
                        let message = format!(
                            "a device cannot have recursion, and this calls `{name}` again. It is reached through {chain}"
                        );
                        return self.faults.push(self.fault(caller.0, at, message));
                    }
                    Entry::Occupied(_) => {}
                }
            }
        }
    }
}
