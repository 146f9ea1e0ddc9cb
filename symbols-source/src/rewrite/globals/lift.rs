//! Moves the `constant` address space to read-only `global` memory.

use std::collections::BTreeSet;

use super::{Group, name_token};
use crate::layout::{Qualified, Scalar, Space, Type};
use crate::names::n;
use crate::options::Options;
use crate::parse::{Place, Target, Unit, Variable};
use crate::rewrite::Rewriter;
use crate::rewrite::access::{Access, Effect};
use crate::token::Kind;

/// A table up to this size stays with the driver if nothing points into it. Compilers can fold it, and it can be
/// used in constant expressions.
const SMALL_BYTES: usize = 256;

fn is_text(ty: &Type) -> bool {
    match ty.innermost() {
        Type::Pointer(target, _) => is_text(&target.ty),
        element => matches!(element, Type::Scalar(Scalar::Char)),
    }
}

fn is_constant_keyword(unit: &Unit, at: usize) -> bool {
    matches!(unit.text(at), "constant" | "__constant")
}

/// The specifiers around `at`, looking through the `*`s of a declarator if `crosses_stars`.
fn neighbours(unit: &Unit, at: usize, crosses_stars: bool) -> impl Iterator<Item = usize> {
    let is_specifier =
        move |&at: &usize| unit.token(at).kind == Kind::Word || (crosses_stars && unit.name(at) == n::STAR);
    (0..at).rev().take(8).take_while(is_specifier).chain((at..).take(8).take_while(is_specifier))
}

/// Drivers warn of a second `const`.
pub fn is_beside_const(unit: &Unit, at: usize) -> bool {
    neighbours(unit, at, false).any(|at| unit.text(at) == "const")
}

impl Rewriter<'_> {
    /// Splits the tables into those to lift and those that the driver keeps.
    pub(super) fn choose_lifted(&mut self, tables: Vec<Group>) -> (Vec<Group>, Vec<Group>) {
        let unit = self.unit;
        let ty = |group: &Group| &unit.variables[group.definition.unwrap_or(group.declarations[0])].ty.ty;
        let size = |group: &Group| ty(group).size_bytes().unwrap_or(0);
        let mut room_bytes = self.environment.device.most_constant_bytes / 4;
        let text_bytes = tables.iter().filter(|group| is_text(ty(group))).map(size).fold(0, usize::saturating_add);
        self.globals.keeps_strings = text_bytes <= room_bytes && self.may_point_to_strings();

        let escapes = |reference: &crate::parse::Reference| {
            let Target::Variable(id) = reference.target else { return None };
            let access =
                Access::new(unit, reference.token..reference.token + 1, &unit.variables[id].ty.ty, reference.context);
            (access.effect == Effect::Escape && self.length_call(&access).is_none()).then_some(id)
        };
        let escaping: BTreeSet<_> = unit.references.iter().filter_map(escapes).collect();
        let mut lifted_declarations = BTreeSet::new();
        let declarations = |group: &Group| -> Vec<_> {
            let place = |&id: &usize| {
                if let Place::Declaration(declaration) = unit.variables[id].place { Some(declaration) } else { None }
            };
            group.declarations.iter().filter_map(place).collect()
        };
        for group in &tables {
            let is_small = size(group) <= SMALL_BYTES.min(room_bytes) && !ty(group).holds_pointer();
            let can_stay = (self.globals.keeps_strings && is_text(ty(group)))
                || (is_small && !group.declarations.iter().any(|id| escaping.contains(id)));
            if can_stay && group.declarations.iter().all(|&id| self.names_its_space(id)) {
                room_bytes = room_bytes.saturating_sub(size(group));
            } else {
                lifted_declarations.extend(declarations(group));
            }
        }
        // Variables that are declared together share their specifiers, and so their fate.
        tables
            .into_iter()
            .partition(|group| declarations(group).iter().any(|declaration| lifted_declarations.contains(declaration)))
    }

    /// Whether the variable's address space does not come from a typedef, which would move.
    fn names_its_space(&self, id: usize) -> bool {
        let variable = &self.unit.variables[id];
        let Place::Declaration(declaration) = variable.place else { return false };
        let mut tokens = self.unit.declarations[declaration]
            .specifiers
            .clone()
            .chain(variable.declarator.start..name_token(self.unit, id));
        variable.ty.space.is_none() || tokens.any(|at| is_constant_keyword(self.unit, at))
    }

    fn may_point_to_strings(&self) -> bool {
        let unit = self.unit;
        let is_text_pointer = |&id: &usize| matches!(&unit.variables[id].ty.ty, Type::Pointer(to, _) if to.space == Some(Space::Constant) && is_text(&to.ty));
        let kernels = unit.functions.iter().filter(|function| function.is_kernel);
        let has_text_argument = kernels.flat_map(|kernel| &kernel.signatures[0].parameters).any(is_text_pointer);
        if has_text_argument && self.input.options.has(Options::GLOBAL_CONSTANTS) {
            return false;
        }
        // No pointer of the program's comes from a string that fills an array, or that is a format.
        let is_plain_data = |variable: &&Variable| variable.ty.ty.layout().is_some() && !variable.ty.ty.holds_pointer();
        let data = unit.variables.iter().filter(is_plain_data);
        let mut data = data.filter_map(|variable| variable.initializer.clone()).peekable();
        let (printf, mut at) = (unit.names.find("printf"), 0);
        while let Some(token) = unit.tokens.get(at) {
            if let Some(tokens) = data.next_if(|tokens| tokens.start <= at) {
                let has_call =
                    unit.references_in(tokens.clone()).iter().any(|to| matches!(to.target, Target::Function(_)));
                at = if has_call { at } else { at.max(tokens.end) };
            } else if Some(token.name) == printf {
                let format = (at + 2..).take_while(|&at| unit.token(at).kind == Kind::String);
                let Some(last) = format.clone().last() else { return true };
                if format.into_iter().any(|at| unit.text(at).contains("%s")) {
                    return true;
                }
                at = last + 1;
            } else if token.kind == Kind::String {
                return true;
            } else {
                at += 1;
            }
        }
        false
    }

    /// Whether `ty` is a pointer to what really is the `constant` address space.
    pub(in crate::rewrite) fn points_to_constant(&self, ty: &Type) -> bool {
        matches!(ty, Type::Pointer(target, _) if target.space == Some(Space::Constant) && (!self.globals.is_lifted || self.is_exempt(target)))
    }

    pub(super) fn is_exempt(&self, target: &Qualified) -> bool {
        self.globals.keeps_strings && is_text(&target.ty)
    }

    /// Rewrites every `constant` but those of kept tables, samplers and exempt strings.
    pub(super) fn move_constant_space(&mut self) {
        let unit = self.unit;
        let mut kept = BTreeSet::new();
        for variable in self.globals.kept.iter().map(|&id| &unit.variables[id]) {
            let Place::Declaration(declaration) = variable.place else { continue };
            kept.extend(unit.declarations[declaration].specifiers.clone().chain(variable.declarator.clone()));
        }
        let keywords = ["constant", "__constant"].map(|word| unit.names.find(word));
        // The initialisers that are cut out are nearly all of the tokens.
        let starts = std::iter::once(0).chain(self.globals.removed.iter().map(|tokens| tokens.end));
        let ends = self.globals.removed.iter().map(|tokens| tokens.start).chain([unit.tokens.len()]);
        let remaining = starts.zip(ends).flat_map(|(start, end)| start..end);
        for at in remaining.filter(|&at| keywords.contains(&Some(unit.name(at))) && !kept.contains(&at)) {
            let has_word = |word| neighbours(unit, at, true).any(|at| unit.text(at) == word);
            let named = neighbours(unit, at, true).find_map(|at| unit.typedefs.get(&unit.name(at)));
            let is_sampler = has_word("sampler_t") || matches!(named, Some(Type::Sampler));
            let is_plain_char = (has_word("char") && !has_word("unsigned")) || named.is_some_and(is_text);
            if !(is_sampler || (is_plain_char && self.globals.keeps_strings)) {
                let space = if is_beside_const(unit, at) { "__global" } else { "__global const" };
                self.edits.replace(at..at + 1, space.to_owned());
            }
        }
    }
}
