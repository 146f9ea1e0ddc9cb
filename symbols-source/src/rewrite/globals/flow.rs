//! Finds where the values of pointers that have no address space come from.

use std::ops::Range;

use crate::layout::{Qualified, Space, Type};
use crate::names::n;
use crate::parse::{Place, Target, Unit};
use crate::rewrite::Rewriter;
use crate::token::Kind;

/// Pointers with no address space for their targets, which must all get the same one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holder {
    /// The variables of a declaration.
    Declaration(usize),
    /// A function's parameter, by its position.
    Parameter(usize, usize),
    /// What a function returns.
    Result(usize),
}

/// What an expression points to.
#[derive(Clone, Copy)]
pub enum Origin {
    /// A variable or table of the source, which is in this space now.
    Variable(Space),
    Space(Space),
    Holder(Holder),
    Null,
    Unknown,
}

/// The expression `tokens` is given to a variable, a parameter or a function's caller.
pub struct Flow {
    pub tokens: Range<usize>,
    /// `None` for a function's result.
    pub variable: Option<usize>,
    pub holder: Option<Holder>,
}

/// The tokens outside any bracket.
pub fn outermost(unit: &Unit, tokens: Range<usize>) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(tokens.start), |&at| Some(unit.skip(at))).take_while(move |&at| at < tokens.end)
}

fn expression_from(unit: &Unit, start: usize) -> Range<usize> {
    let is_end = |&at: &usize| matches!(unit.name(at), n::COMMA | n::SEMICOLON | n::RPAREN | n::RBRACKET | n::RBRACE);
    start..outermost(unit, start..unit.tokens.len()).find(is_end).unwrap_or(start)
}

impl Rewriter<'_> {
    /// Every value that a pointer variable, parameter or result is given.
    pub(super) fn flows(&self) -> Vec<Flow> {
        let (unit, holders, mut flows) = (self.unit, &self.globals.holders, Vec::new());
        let mut give = |id: usize, tokens| {
            if matches!(unit.variables[id].ty.ty, Type::Pointer(..)) {
                flows.push(Flow { tokens, variable: Some(id), holder: holders.get(&id).copied() });
            }
        };
        for (id, variable) in unit.variables.iter().enumerate() {
            variable.initializer.iter().for_each(|tokens| give(id, tokens.clone()));
        }
        for reference in unit.references.iter().filter(|reference| !reference.context.is_unevaluated) {
            let name = unit.with_parentheses(reference.token..reference.token + 1);
            match (reference.target, unit.name_before(name.start), unit.name(name.end)) {
                (Target::Function(id), _, n::LPAREN) => {
                    let parameters = unit.functions[id].signatures.iter().map(|signature| &signature.parameters);
                    let parameters = parameters.max_by_key(|parameters| parameters.len()).into_iter().flatten();
                    parameters.zip(unit.list(name.end)).for_each(|(&id, tokens)| give(id, tokens));
                }
                (Target::Variable(_), _, n::LBRACKET | n::ARROW) | (_, n::STAR, _) => {}
                (Target::Variable(id), _, n::ASSIGN) => give(id, expression_from(unit, name.end + 1)),
                // Once its address is out, it could be given anything.
                (Target::Variable(id), n::AMP, _) => give(id, 0..0),
                _ => {}
            }
        }
        for (id, function) in unit.functions.iter().enumerate().filter(|&(id, _)| self.returns_plain_pointer(id)) {
            let bodies = function.signatures.iter().filter_map(|signature| signature.body.clone()).flatten();
            flows.extend(bodies.filter(|&at| unit.name(at) == n::RETURN).map(|at| Flow {
                tokens: expression_from(unit, at + 1),
                variable: None,
                holder: Some(Holder::Result(id)),
            }));
        }
        flows
    }

    /// The holder of each variable and parameter that has one.
    pub(super) fn find_holders(&mut self) {
        let unit = self.unit;
        // With a pointer type from a typedef, there is nowhere to write the address space.
        let is_plain = |id: usize| {
            let variable = &unit.variables[id];
            matches!(&variable.ty.ty, Type::Pointer(to, _) if to.space.is_none() && !matches!(to.ty.innermost(), Type::Pointer(..)))
                && variable.declarator.clone().any(|at| matches!(unit.name(at), n::STAR | n::LBRACKET))
        };
        let mut declared = vec![Vec::new(); unit.declarations.len()];
        for (id, variable) in unit.variables.iter().enumerate() {
            if let (Place::Declaration(declaration), true) = (variable.place, is_plain(id)) {
                declared[declaration].push(id);
            }
        }
        for (index, (declaration, variables)) in unit.declarations.iter().zip(declared).enumerate() {
            let is_automatic = declaration.function.is_some() && !declaration.is_static && !declaration.is_extern;
            if is_automatic && declaration.separators.len() == variables.len() {
                self.globals.holders.extend(variables.into_iter().map(|id| (id, Holder::Declaration(index))));
            }
        }
        let helpers = unit.functions.iter().enumerate().filter(|(_, f)| !f.is_kernel && !f.is_overloadable);
        for (index, function) in helpers {
            let parameters = function.signatures.iter().flat_map(|signature| signature.parameters.iter().enumerate());
            let plain = parameters.filter(|&(_, &id)| is_plain(id));
            self.globals.holders.extend(plain.map(|(position, &id)| (id, Holder::Parameter(index, position))));
        }
    }

    /// Adds what `tokens` may point to. It understands `?:`, adding a number, `&`, subscripts, members and calls.
    pub(super) fn origins(&self, tokens: Range<usize>, depth: usize, out: &mut Vec<Origin>) {
        let (unit, tokens) = (self.unit, self.unit.without_parentheses(tokens));
        let find = |name| outermost(unit, tokens.clone()).find(|&at| unit.name(at) == name);
        if tokens.is_empty() || depth > 16 {
            return out.push(Origin::Unknown);
        }
        if let Some((question, colon)) = find(n::QUESTION).zip(find(n::COLON)) {
            self.origins(question + 1..colon, depth + 1, out);
            return self.origins(colon + 1..tokens.end, depth + 1, out);
        }
        match [n::PLUS, n::MINUS].into_iter().filter_map(find).min() {
            Some(sign) => self.origins(tokens.start..sign, depth + 1, out),
            None => out.push(self.operand_origin(tokens).unwrap_or(Origin::Unknown)),
        }
    }

    fn operand_origin(&self, tokens: Range<usize>) -> Option<Origin> {
        let unit = self.unit;
        if unit.integer(tokens.clone()) == Some(0) || unit.text(tokens.start) == "NULL" {
            return Some(Origin::Null);
        }
        if unit.token(tokens.start).kind == Kind::String {
            return Some(Origin::Space(Space::Constant));
        }
        let has_ampersand = unit.name(tokens.start) == n::AMP;
        let root = tokens.start + usize::from(has_ampersand);
        // Where the object is, and what it points to if it is a pointer with no address space.
        let (mut ty, mut place, mut plain) = match unit.target(root)? {
            Target::Function(id) if unit.skip(root + 1) == tokens.end && self.returns_plain_pointer(id) => {
                return Some(Origin::Holder(Holder::Result(id)));
            }
            Target::Symbol(index) => (unit.symbol_types.get(&index)?, Origin::Space(Space::Global), Origin::Unknown),
            Target::Variable(id) => {
                let (ty, place) = (&unit.variables[id].ty.ty, self.place_of(id));
                let stored = if matches!(ty.innermost(), Type::Pointer(..)) { place } else { Origin::Unknown };
                (ty, place, self.globals.holders.get(&id).map_or(stored, |&holder| Origin::Holder(holder)))
            }
            _ => return None,
        };
        let mut at = root + 1;
        while at < tokens.end {
            let name = unit.name(at);
            match (name, ty) {
                (n::INCREMENT | n::DECREMENT | n::DOT, _) => {}
                (n::LBRACKET | n::ARROW, Type::Array(element, _)) => ty = element,
                (n::LBRACKET | n::ARROW, Type::Pointer(to, _)) => {
                    (ty, place, plain) = (&to.ty, self.target_of(to, plain), Origin::Unknown);
                }
                _ => return None,
            }
            if let (n::DOT | n::ARROW, Type::Struct(record)) = (name, ty) {
                at += 1;
                ty = &record.find(unit.text(at))?.ty;
            }
            at = unit.skip(at);
        }
        match ty {
            _ if has_ampersand => Some(place),
            Type::Array(..) => Some(place),
            Type::Pointer(to, _) => Some(self.target_of(to, plain)),
            _ => None,
        }
    }

    /// Whether the function is declared as `T *name(...)`, with no address space.
    fn returns_plain_pointer(&self, id: usize) -> bool {
        let (function, signature) = (&self.unit.functions[id], &self.unit.functions[id].signatures[0]);
        let is_space = |at| {
            matches!(
                self.unit.text(at).trim_start_matches("__"),
                "global" | "constant" | "local" | "private" | "generic"
            ) && !self.input.markers.contains_key(&at)
        };
        signature.returns_pointer
            && !function.is_overloadable
            && !(signature.first_token..signature.name_token).any(is_space)
    }

    fn place_of(&self, id: usize) -> Origin {
        if self.globals.homes.contains_key(&id) {
            Origin::Variable(Space::Global)
        } else if self.globals.kept.contains(&id) {
            Origin::Variable(Space::Constant)
        } else {
            Origin::Unknown
        }
    }

    fn target_of(&self, to: &Qualified, plain: Origin) -> Origin {
        match to.space {
            None => plain,
            Some(Space::Constant) if self.globals.is_lifted && !self.is_exempt(to) => Origin::Space(Space::Global),
            Some(space) => Origin::Space(space),
        }
    }
}
