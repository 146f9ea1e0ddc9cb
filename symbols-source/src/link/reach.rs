//! Follows the names from the kernels, breadth first, and keeps the parts that declare them.
//!
//! Only what is reached can be an error. So a C file may have host code that no device could run, and each message
//! shows the names that lead to the trouble, such as `` `kernel` -> `parse` -> `fopen` ``.

use rustc_hash::FxHashMap;

use super::homes::{Home, Homes, Node, defined_objects};
use super::types::Types;
use super::unit::{Key, LIBRARY, Mention, Role, Unit};
use crate::standard::LIBRARY_PREFIX;
use crate::syntax::At;
use crate::text::diagnostic::Fault;
use crate::text::names::Names;
use crate::text::sources::{Dialect, Pos};

pub struct Reach {
    /// Whether a part is reached, by unit and then by part.
    pub is_kept: Vec<Vec<bool>>,
    /// The names that are reached, in the order in which they were.
    pub nodes: Vec<(Node, Home)>,
    pub homes: FxHashMap<Node, Home>,
}

#[derive(Clone, Copy)]
struct Call {
    callee: Node,
    /// The callee's name in the caller's unit.
    at: At,
}

/// How far the search for recursion has got with a function.
#[derive(Clone, Copy)]
enum Visit {
    OnPath,
    Done,
}

struct Walk<'a> {
    units: &'a [Unit],
    types: &'a Types,
    names: &'a Names,
    homes: Homes<'a>,
    reach: Reach,
    /// The name that each name was first reached from.
    causes: FxHashMap<Node, Node>,
    /// The calls in each definition.
    calls: FxHashMap<Node, Vec<Call>>,
    faults: Vec<Fault>,
}

pub fn reach(
    units: &[Unit],
    types: &Types,
    names: &Names,
    is_wanted: impl Fn(Pos) -> bool,
) -> Result<Reach, Vec<Fault>> {
    let mut faults = Vec::new();
    let homes = Homes::new(units, names, &mut faults);
    let reach = Reach {
        is_kept: units
            .iter()
            .map(|unit| vec![false; unit.parts.len()])
            .collect(),
        nodes: Vec::new(),
        homes: FxHashMap::default(),
    };
    let mut walk = Walk {
        units,
        types,
        names,
        homes,
        reach,
        causes: FxHashMap::default(),
        calls: FxHashMap::default(),
        faults,
    };
    for (node, object) in defined_objects(units) {
        let pos = units[node.unit].pos(object.at);
        if object.is_kernel || object.is_symbol || (object.is_function && is_wanted(pos)) {
            walk.visit(node, None, object.at);
        }
    }
    let mut next = 0;
    while let Some(&(node, home)) = walk.reach.nodes.get(next) {
        walk.expand(node, home);
        next += 1;
    }
    walk.faults.extend(walk.find_recursion());
    walk.faults.extend(walk.find_constructor());
    if walk.faults.is_empty() {
        Ok(walk.reach)
    } else {
        Err(walk.faults)
    }
}

impl Walk<'_> {
    /// Queues a name, unless it has been reached before. `at` is where `cause` names it.
    fn visit(&mut self, node: Node, cause: Option<Node>, at: At) {
        if self.reach.homes.contains_key(&node) {
            return;
        }
        if let Some(cause) = cause {
            self.causes.insert(node, cause);
        }
        let home = self.homes.find(node);
        self.reach.homes.insert(node, home.unwrap_or(Home::Outside));
        match home {
            Some(home) => self.reach.nodes.push((node, home)),
            None => self.faults.push(self.undefined(node, at)),
        }
    }

    /// Keeps the declarations of a queued name, and visits its definition if that is in another unit.
    fn expand(&mut self, node: Node, home: Home) {
        let unit = &self.units[node.unit];
        let is_c_function =
            unit.dialect == Dialect::C && unit.object(node.key).is_some_and(|it| it.is_function);
        match home {
            Home::Library(name) => {
                let definition = Node {
                    unit: LIBRARY,
                    key: Key::ordinary(name),
                };
                self.visit(definition, Some(node), 0);
                return;
            }
            // The driver has its own declarations of its functions.
            Home::Outside if is_c_function => return,
            Home::Exported(owner) if owner != node.unit => {
                self.visit(node.in_unit(owner), Some(node), 0);
                self.faults.extend(self.find_mismatch(node, owner));
            }
            _ => {}
        }
        let Some(entity) = unit.entities.get(&node.key) else {
            return;
        };
        for &part in &entity.parts {
            self.keep(node, unit.parts[part].specifiers);
            self.keep(node, part);
        }
    }

    /// Keeps a part of the unit of `cause`, and visits the names that it uses.
    fn keep(&mut self, cause: Node, part: usize) {
        if self.reach.is_kept[cause.unit][part] {
            return;
        }
        self.reach.is_kept[cause.unit][part] = true;
        let unit = &self.units[cause.unit];
        let span = unit.parts[part].span;
        if let Some(obstacle) = unit.repairs.first_obstacle_in(span) {
            let message = format!(
                "a device cannot have {}. A kernel reaches this one through {}",
                obstacle.what,
                self.chain(cause)
            );
            self.faults.push(unit.fault(obstacle.at, message));
            return;
        }
        for Mention { at, key, role } in unit.mentions_in(span) {
            // A name can be undeclared at one place, and declared further on.
            let is_before_declaration = role.is_foreign() && unit.entities.contains_key(&key);
            if role == Role::Declares || is_before_declaration {
                continue;
            }
            let node = Node { key, ..cause };
            if role == Role::Rusts {
                self.reach.homes.entry(node).or_insert(Home::Outside);
            } else {
                self.visit(node, Some(cause), at);
            }
            if role == Role::Calls {
                let callee = match self.reach.homes.get(&node) {
                    Some(&Home::Exported(owner)) => node.in_unit(owner),
                    _ => node,
                };
                self.calls
                    .entry(cause)
                    .or_default()
                    .push(Call { callee, at });
            }
        }
    }

    /// The error for a name that is used at `at`, and that has no home.
    fn undefined(&self, node: Node, at: At) -> Fault {
        let name = self.names.text(node.key.name);
        let chain = self.chain(node);
        let unit = &self.units[node.unit];
        let declared = unit.object(node.key);
        let hidden = self.units.iter().find_map(|other| {
            let object = other.object(node.key).filter(|it| it.is_defined)?;
            Some((other, object))
        });
        let message = if declared.is_none() && hidden.is_some() {
            format!(
                "`{name}` is not declared here; include its header. It is reached through {chain}"
            )
        } else {
            format!(
                "no unit defines `{name}`, and a device has nothing of that name. It is reached through {chain}"
            )
        };
        let mut notes = Vec::new();
        if let Some(object) = declared {
            notes.push(unit.fault(object.at, "it is declared here"));
        }
        if let Some((other, object)) = hidden {
            let note = if object.is_static {
                "this one is `static`"
            } else {
                "it is defined here"
            };
            notes.push(other.fault(object.at, note));
        }
        unit.fault(at, message).with_notes(notes)
    }

    /// The error for a declaration whose type is not that of the definition in the unit `owner`.
    fn find_mismatch(&self, node: Node, owner: usize) -> Option<Fault> {
        let declared = node.object(self.units)?;
        let defined = node.in_unit(owner).object(self.units)?;
        let types_agree = match (&declared.shape, &defined.shape) {
            (Some(a), Some(b)) if !defined.is_overloadable => {
                self.types.agree((node.unit, a), (owner, b))
            }
            _ => true,
        };
        if declared.is_function == defined.is_function && types_agree {
            return None;
        }
        let name = self.names.text(node.key.name);
        let file = &self.units[owner].name;
        let message =
            format!("`{name}` is declared here with another type than `{file}` defines it with");
        let note = self.units[owner].fault(defined.at, "the definition is here");
        Some(
            self.units[node.unit]
                .fault(declared.at, message)
                .with_note(note),
        )
    }

    /// A device runs no constructor, so no variable that one could have set may be used.
    fn find_constructor(&self) -> Option<Fault> {
        let (unit, at) = self
            .units
            .iter()
            .find_map(|unit| Some((unit, unit.repairs.constructor?)))?;
        let is_c_variable = |node: Node| {
            self.units[node.unit].dialect == Dialect::C
                && node.object(self.units).is_some_and(|it| !it.is_function)
        };
        let &(variable, _) = self
            .reach
            .nodes
            .iter()
            .find(|(node, _)| is_c_variable(*node))?;
        let chain = self.chain(variable);
        let message = format!(
            "a device runs no constructor, and this one may set what a kernel reaches through {chain}"
        );
        Some(unit.fault(at, message))
    }

    /// Searches the calls depth first for a cycle, which drivers refuse at best.
    fn find_recursion(&self) -> Option<Fault> {
        let calls_of = |caller: Node| self.calls.get(&caller).into_iter().flatten();
        let mut visits = FxHashMap::default();
        for &(root, _) in &self.reach.nodes {
            if visits.contains_key(&root) {
                continue;
            }
            visits.insert(root, Visit::OnPath);
            let mut path = vec![(root, calls_of(root))];
            while let Some((caller, calls)) = path.last_mut() {
                let Some(&Call { callee, at }) = calls.next() else {
                    visits.insert(*caller, Visit::Done);
                    path.pop();
                    continue;
                };
                // Overloads share one node, so one that calls another would seem to call itself.
                if callee
                    .object(self.units)
                    .is_some_and(|it| it.is_overloadable)
                {
                    continue;
                }
                match visits.get(&callee) {
                    None => {
                        visits.insert(callee, Visit::OnPath);
                        path.push((callee, calls_of(callee)));
                    }
                    Some(Visit::OnPath) => {
                        let name = self.names.text(callee.key.name);
                        let chain = self.chain(*caller);
                        let message = format!(
                            "a device cannot have recursion, and this calls `{name}` again. It is reached through {chain}"
                        );
                        return Some(self.units[caller.unit].fault(at, message));
                    }
                    Some(Visit::Done) => {}
                }
            }
        }
        None
    }

    /// The names that lead from a kernel to this one.
    fn chain(&self, node: Node) -> String {
        const SHOWN: usize = 12;
        let spell = |node: Node| {
            let name = self.names.text(node.key.name).replace(LIBRARY_PREFIX, "");
            format!("`{name}`")
        };
        let causes = std::iter::successors(Some(node), |node| self.causes.get(node).copied());
        let mut names: Vec<_> = causes.map(spell).collect();
        names.reverse();
        names.dedup();
        if names.len() > SHOWN {
            names.splice(SHOWN / 2..names.len() - SHOWN / 2, ["...".to_owned()]);
        }
        names.join(" -> ")
    }
}
