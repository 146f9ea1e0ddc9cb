//! Rewrites the declarations of the variables that have been taken over, and `extern` ones of Rust's symbols.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::image::{Deferred, evaluates_in_place};
use super::lift::is_beside_const;
use super::{Globals, function_of, name_token};
use crate::catalog::Storage;
use crate::layout::Type;
use crate::names::n;
use crate::parse::{Declaration, Place, Target};
use crate::plan::{INITIALIZER_KERNEL, Patch};
use crate::rewrite::Rewriter;
use crate::rewrite::spelling::Spelling;

impl Globals {
    pub fn is_removed(&self, token: usize) -> bool {
        self.removed[..self.removed.partition_point(|tokens| tokens.start <= token)]
            .last()
            .is_some_and(|tokens| tokens.contains(&token))
    }
}

impl Rewriter<'_> {
    pub(super) fn check_redeclaration(&mut self, id: usize, actual: &Type, origin: &str) {
        let (declared, token) = (&self.unit.variables[id].ty.ty, name_token(self.unit, id));
        let agrees = match (declared, actual) {
            (Type::Array(a, None), Type::Array(b, _)) => {
                a.has_same_members(b) || (matches!(**b, Type::Array(_, None)) && a.is_identical(b))
            }
            (Type::Pointer(a, _), Type::Array(b, None)) => a.ty.has_same_members(b),
            _ => declared.has_same_members(actual),
        };
        if !agrees {
            let members = if matches!(actual.innermost(), Type::Struct(_)) {
                " (members must agree in name and type)"
            } else {
                ""
            };
            self.error(
                token,
                format!(
                    "`{}` is declared here as `{declared}`, but {origin} is `{actual}`{members}",
                    self.unit.text(token)
                ),
            );
        }
    }

    pub(in crate::rewrite) fn rewrite_declarations(&mut self, spelling: &Spelling<'_>) {
        let unit = self.unit;
        if self.globals.is_lifted {
            self.move_constant_space();
        }
        self.rewrite_markers();
        self.infer_spaces();
        let mut by_declaration: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (id, variable) in unit.variables.iter().enumerate() {
            let Place::Declaration(declaration) = variable.place else { continue };
            if let Some(Target::Symbol(index)) = variable.redeclares {
                self.check_extern(id, index);
            } else if !self.globals.homes.contains_key(&id) {
                continue;
            }
            by_declaration.entry(declaration).or_default().push(id);
        }
        let mut stores = String::new();
        for (declaration, variables) in by_declaration {
            for &id in &variables {
                self.cut_initializer(id, declaration, spelling, &mut stores);
            }
            self.make_typedef(declaration, &variables, spelling);
        }
        self.add_constant_space();
        if !stores.is_empty() {
            let kernel = format!(
                "\n__kernel void {}{INITIALIZER_KERNEL}(__global uchar *{0}out) {{\n{stores}}}",
                spelling.prefix
            );
            self.edits.insert_before(unit.tokens.len() - 1, &kernel);
        }
    }

    fn check_extern(&mut self, id: usize, index: usize) {
        let symbol = &self.environment.catalog.symbols[index];
        match &self.environment.catalog.slots[symbol.slots.clone()] {
            [slot] if slot.name == symbol.name && slot.storage != Storage::Ragged => {
                self.check_redeclaration(id, &slot.ty, &symbol.origin)
            }
            _ => self.error(
                name_token(self.unit, id),
                format!("{} has no C type; use it without declaring it", symbol.origin),
            ),
        }
    }

    /// `__device__` means nothing on a function. Of two markers on one variable, only one may name its address space.
    fn rewrite_markers(&mut self) {
        let mut last = None;
        for (&at, &is_constant) in self.input.markers {
            let space = if last.replace(at).is_some_and(|last| last + 1 == at) { "" } else { "__global" };
            let qualifier = if is_constant && !is_beside_const(self.unit, at) { " const" } else { "" };
            self.edits.replace(at..at + 1, format!("{space}{qualifier}"));
        }
        for signature in self.unit.functions.iter().flat_map(|function| &function.signatures) {
            for (&at, _) in self.input.markers.range(signature.first_token..signature.name_token) {
                self.edits.replace(at..at + 1, String::new());
            }
        }
    }

    fn make_typedef(&mut self, declaration: usize, variables: &[usize], spelling: &Spelling<'_>) {
        let (unit, declaration) = (self.unit, &self.unit.declarations[declaration]);
        if declaration.separators.len() > variables.len() {
            let token = name_token(unit, variables[0]);
            self.error(
                token,
                format!(
                    "`{}` is a device symbol, and the rest of this declaration is not; declare it by itself",
                    unit.text(token)
                ),
            );
        }
        self.edits.insert_before(declaration.specifiers.start, "typedef ");
        for at in declaration.specifiers.clone().filter(|&at| matches!(unit.text(at), "static" | "extern")) {
            self.edits.replace(at..at + 1, String::new());
        }
        if variables.iter().any(|&id| self.has_plain_pointer(id)) {
            self.edits.insert_before(declaration.specifiers.start, "__global ");
        }
        for &id in variables {
            let (name, ty) = (name_token(unit, id), &unit.variables[id].ty.ty);
            self.edits.replace(name..name + 1, spelling.variable_type(unit, id));
            let open = unit.with_parentheses(name..name + 1).end;
            let complete = self.globals.homes.get(&id).map_or(ty, |home| &unit.variables[home.definition].ty.ty);
            if let (Type::Array(_, Some(length)), n::LBRACKET, n::RBRACKET) =
                (complete, unit.name(open), unit.name(open + 1))
            {
                self.edits.insert_after(open, &length.to_string());
            }
            // The host's layout of a struct is checked against the driver's.
            let last = declaration.separators.last().filter(|&&end| unit.name(end) == n::SEMICOLON);
            if let (Type::Struct(_), Some(size_bytes), Some(&end)) = (ty.innermost(), ty.size_bytes(), last) {
                let check = format!("{}check{id}_layout_of_{}_differs_from_the_host", spelling.prefix, unit.text(name));
                self.edits.insert_after(
                    end,
                    &format!(
                        " typedef char {check}[sizeof({}) == {size_bytes} ? 1 : -1];",
                        spelling.variable_type(unit, id)
                    ),
                );
            }
        }
    }

    /// Whether it is a table of pointers as C writes them, with no address space for their targets.
    fn has_plain_pointer(&self, id: usize) -> bool {
        matches!(self.unit.variables[id].ty.ty.innermost(), Type::Pointer(target, _) if target.space.is_none())
    }

    /// A table as C writes it has no address space, which the driver requires.
    fn add_constant_space(&mut self) {
        let (unit, mut last) = (self.unit, None);
        for id in std::mem::take(&mut self.globals.kept) {
            let (variable, Place::Declaration(declaration)) = (&unit.variables[id], unit.variables[id].place) else {
                continue;
            };
            let is_pointer = matches!(variable.ty.ty.innermost(), Type::Pointer(..));
            if variable.ty.space.is_none() && is_pointer {
                self.edits.insert_before(name_token(unit, id), "__constant ");
            }
            let is_bare = if is_pointer { self.has_plain_pointer(id) } else { variable.ty.space.is_none() };
            if !is_bare || last.replace(declaration) == Some(declaration) {
                continue;
            }
            let Declaration { specifiers, function, is_static, .. } = &unit.declarations[declaration];
            if function.is_some() && *is_static {
                // A named number, which needs no storage.
                for at in specifiers.clone().filter(|&at| unit.text(at) == "static") {
                    self.edits.replace(at..at + 1, String::new());
                }
            } else {
                self.edits.insert_before(specifiers.start, "__constant ");
            }
        }
    }

    /// Cuts out the initialiser, except for what the device is to evaluate: each such expression becomes a constant
    /// of its own, if possible where it stands, so that the driver's complaints point at it.
    fn cut_initializer(&mut self, id: usize, declaration: usize, spelling: &Spelling<'_>, stores: &mut String) {
        let (unit, prefix) = (self.unit, &spelling.prefix);
        let (Some(tokens), Some(home)) = (unit.variables[id].initializer.clone(), self.globals.homes.get(&id)) else {
            return;
        };
        let own = &mut self.globals.slots[home.slot - self.environment.catalog.slots.len()];
        let (mut start, mut declared) = (tokens.start - 1, None);
        for Deferred { tokens: leaf, ty, offset_bytes } in self.globals.deferred.remove(&id).unwrap_or_default() {
            let name = format!("{prefix}value{}_{}", leaf.start, unit.text(name_token(unit, id)));
            if declared.replace(leaf.start) == Some(leaf.start) {
                // A range of elements shares one expression.
            } else if evaluates_in_place(unit, id) {
                self.edits.replace(start..leaf.start, format!("; __constant {ty} {name} ="));
                start = leaf.end;
            } else {
                let signatures =
                    function_of(unit, id).into_iter().flat_map(|function| &unit.functions[function].signatures);
                let enclosing = signatures
                    .filter(|signature| signature.body.as_ref().is_some_and(|body| body.contains(&leaf.start)));
                let first = enclosing
                    .map(|signature| signature.first_token)
                    .next()
                    .unwrap_or(unit.declarations[declaration].specifiers.start);
                self.edits.insert_before(first, &format!("__constant {ty} {name} = {}; ", unit.spell(leaf)));
            }
            let size_bytes = ty.size_bytes().unwrap_or(0);
            let from_bytes = self.globals.evaluated_bytes.next_multiple_of(size_bytes.max(1));
            self.globals.evaluated_bytes = from_bytes + size_bytes;
            let _ = writeln!(stores, "  *(__global {ty} *)({prefix}out + {from_bytes}) = {name};");
            own.patches.push(Patch { from: from_bytes..from_bytes + size_bytes, to_bytes: offset_bytes });
        }
        if start < tokens.end {
            self.edits.replace(start..tokens.end, String::new());
        }
    }
}
