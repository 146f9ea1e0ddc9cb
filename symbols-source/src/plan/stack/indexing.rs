//! Finds the variables that get a subscript which the compiler does not know, directly or through pointers.
//!
//! Each pointer variable leads to whatever it is given. The pointers in arrays and structs, and those that functions
//! return, all count as one.

use rustc_hash::{FxHashMap, FxHashSet};

use super::values::Values;
use crate::analysis::{Spaces, is_address};
use crate::layout::Space;
use crate::syntax::{Class, ExprId, ExprKind, Id, Module, Variable};
use crate::text::names::n;

/// What an address lies in, or is read from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Root {
    Variable(Id<Variable>),
    /// Any pointer that is no variable.
    Stored,
}

struct Search<'a> {
    module: &'a Module,
    spaces: &'a Spaces,
    values: &'a Values,
    /// What each root may lead to.
    targets: FxHashMap<Root, Vec<Root>>,
    /// The roots that get an unknown subscript.
    indexed: Vec<Root>,
    /// The pointer parameters whose subscript is another parameter.
    accessed: FxHashSet<Id<Variable>>,
}

pub fn find(module: &Module, spaces: &Spaces, values: &Values) -> FxHashSet<Id<Variable>> {
    let mut search = Search {
        module,
        spaces,
        values,
        targets: FxHashMap::default(),
        indexed: Vec::new(),
        accessed: FxHashSet::default(),
    };
    let bound: FxHashSet<ExprId> = values.bindings.iter().map(|&(_, value)| value).collect();
    for (id, expression) in module.expressions.iter() {
        if expression.context.function.is_none() || expression.context.is_unevaluated {
            continue;
        }
        search.expression(id);
        // A whole expression that is neither bound nor a statement is returned, or is a part of an initialiser.
        let is_whole = expression
            .parent
            .is_none_or(|parent| matches!(module[parent].kind, ExprKind::CompoundLiteral(..)));
        if is_whole && !bound.contains(&id) && !is_statement(module, id) {
            search.give(Root::Stored, id);
        }
    }
    for &(variable, value) in &values.bindings {
        search.give(Root::Variable(variable), value);
        if search.accessed.contains(&variable) {
            search.accessor_call(value);
        }
    }
    search.spread()
}

/// Whether an expression is followed by `;`, and is not returned.
fn is_statement(module: &Module, id: ExprId) -> bool {
    let text = &module.text;
    let span = module[id].span;
    text.name(span.end) == n::SEMICOLON && text.spelling(span.start - 1) != "return"
}

impl Search<'_> {
    fn is_address(&self, id: ExprId) -> bool {
        is_address(self.module, id)
    }

    fn varies(&self, id: ExprId) -> bool {
        self.values.varies(self.module, id)
    }

    fn expression(&mut self, id: ExprId) {
        let module = self.module;
        let types = &module.types;
        match module[id].kind {
            ExprKind::Index { base, index } => self.subscript(base, index),
            ExprKind::Binary(_, a, b) if self.is_address(a) && !self.is_address(b) => {
                self.subscript(a, b)
            }
            ExprKind::Binary(n::PLUS, a, b) if self.is_address(b) => self.subscript(b, a),
            ExprKind::Assign(n::ASSIGN, place, value) if self.is_address(place) => {
                for root in self.roots(place) {
                    self.give(root, value);
                    // A pointer that is set from itself may move in a loop.
                    if self.roots(value).contains(&root) && root != Root::Stored {
                        self.indexed.push(root);
                    }
                }
            }
            ExprKind::Step(pointer) | ExprKind::Assign(_, pointer, _)
                if self.is_address(pointer) =>
            {
                self.indexed.extend(self.roots(pointer));
            }
            // Anything may be added to an address that has become an integer.
            ExprKind::Cast(_, pointer)
                if self.is_address(pointer) && types.is_wide(module[id].ty) =>
            {
                self.indexed.extend(self.roots(pointer));
            }
            ExprKind::AddressOf(pointer) if types.is_pointer(module[pointer].ty) => {
                self.give(Root::Stored, pointer);
                for root in self.roots(pointer) {
                    self.targets.entry(root).or_default().push(Root::Stored);
                }
            }
            _ => {}
        }
    }

    fn give(&mut self, holder: Root, value: ExprId) {
        if self.is_address(value) {
            let roots = self.roots(value);
            self.targets.entry(holder).or_default().extend(roots);
        }
    }

    fn subscript(&mut self, base: ExprId, offset: ExprId) {
        let module = self.module;
        let is_changed = &self.values.is_changed;
        let is_argument =
            |id: Id<Variable>| module.variables[id].class == Class::Parameter && !is_changed[id];
        let mut has_argument = false;
        let mut has_other = false;
        for id in module.subtree(offset).ids().filter(|&id| self.varies(id)) {
            match module[id].kind {
                ExprKind::Variable(subscript, _) if is_argument(subscript) => has_argument = true,
                _ => has_other = true,
            }
        }
        if !has_argument && !has_other {
            return;
        }
        for root in self.roots(base) {
            match root {
                Root::Variable(pointer)
                    if !has_other
                        && is_argument(pointer)
                        && module.types.is_pointer(module.variables[pointer].ty) =>
                {
                    self.accessed.insert(pointer);
                }
                _ => self.indexed.push(root),
            }
        }
    }

    /// An accessor such as `operator[]` takes both the object and the subscript, so each of its calls is judged apart.
    fn accessor_call(&mut self, object: ExprId) {
        let module = self.module;
        if let Some(call) = module[object].parent
            && let ExprKind::Call { arguments, .. } = module[call].kind
        {
            let numbers = module.lists[arguments].iter();
            let numbers = numbers.filter(|&&id| !self.is_address(id));
            let mut parts = numbers.flat_map(|&id| module.subtree(id).ids());
            if parts.any(|id| self.varies(id)) {
                self.indexed.extend(self.roots(object));
            }
        }
    }

    /// The roots of an address, or of an lvalue that is no pointer. There are none if it is not in `private` memory.
    fn roots(&self, whole: ExprId) -> Vec<Root> {
        use ExprKind::*;
        let module = self.module;
        let mut pending = vec![whole];
        let mut found = Vec::new();
        while let Some(id) = pending.pop() {
            let is_pointer = module.types.is_pointer(module[id].ty);
            match module[id].kind {
                _ if is_pointer && !self.may_be_private(id) => {}
                Variable(variable, _) => found.push(Root::Variable(variable)),
                Binary(_, a, b) => pending.push(if self.is_address(a) { a } else { b }),
                Cast(_, number) if !self.is_address(number) => {}
                Paren(inner)
                | Cast(_, inner)
                | AddressOf(inner)
                | Step(inner)
                | Assign(_, inner, _)
                | Comma(_, inner)
                | Statements(Some(inner)) => pending.push(inner),
                Conditional {
                    condition,
                    then,
                    otherwise,
                } => pending.extend([then.unwrap_or(condition), otherwise]),
                _ if is_pointer => found.push(Root::Stored),
                Deref(base) | Index { base, .. } | Member { base, .. } => pending.push(base),
                _ => {}
            }
        }
        found
    }

    fn may_be_private(&self, pointer: ExprId) -> bool {
        let mut targets = self.spaces.possible_targets(self.module, pointer);
        targets.any(|space| matches!(space, None | Some(Space::Private | Space::Generic)))
    }

    fn spread(mut self) -> FxHashSet<Id<Variable>> {
        let mut found = FxHashSet::default();
        while let Some(root) = self.indexed.pop() {
            self.indexed
                .extend(self.targets.remove(&root).into_iter().flatten());
            if let Root::Variable(variable) = root {
                found.insert(variable);
            }
        }
        found
    }
}
