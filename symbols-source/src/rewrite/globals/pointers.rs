//! Pointers inside lifted tables.
//!
//! Device addresses are not stable between launches, so a table holds the distance from each pointer to its target,
//! and zero for null. Every read of such a pointer is wrapped in a function that adds the pointer's own address.
//! That takes knowing the type of the expression, so a read must be a chain of `[]`, `.`, `->` and `*` on a variable.

use std::collections::BTreeSet;
use std::ops::Range;

use super::flow::{Flow, outermost};
use crate::diagnostic::Result;
use crate::layout::{Qualified, Space, Type};
use crate::names::n;
use crate::parse::{Reference, Target};
use crate::rewrite::Rewriter;
use crate::rewrite::spelling::Spelling;

/// Whether a table's pointer can be reached from a value of this type.
fn leads_to_stored_pointer(ty: &Type) -> bool {
    match ty.innermost() {
        Type::Pointer(target, _) => {
            (target.space == Some(Space::Constant) && target.ty.holds_pointer()) || leads_to_stored_pointer(&target.ty)
        }
        _ => false,
    }
}

/// An lvalue on the way along a chain.
struct Link {
    tokens: Range<usize>,
    ty: Type,
    is_in_table: bool,
    /// An expression of the same type with nothing in it that needs rewriting.
    sample: String,
}

impl Rewriter<'_> {
    /// What to store at `offset_bytes` of the tables for the address constant `tokens`.
    pub(super) fn distance_to_target(&self, tokens: Range<usize>, offset_bytes: usize) -> Result<i64> {
        let unit = self.unit;
        let refusal = |why| {
            unit.fault(
                tokens.start,
                format!("this table is too large for constant memory, and outside it a pointer {why}"),
            )
        };
        match self.address(tokens.clone(), 0) {
            Some(None) => Ok(0),
            // The lowest bit tells a pointer to itself from null.
            Some(Some((target, _))) => Ok(((target - offset_bytes as i128) * 2 + 1) as i64),
            None => Err(refusal("can only be null, or an address in a table such as `row`, `row + 2` or `&row[2]`")),
        }
    }

    /// The offset that an address constant points to, and the size of what is there. `Some(None)` is null.
    fn address(&self, tokens: Range<usize>, depth: usize) -> Option<Option<(i128, usize)>> {
        let (unit, tokens) = (self.unit, self.unit.without_parentheses(tokens));
        if tokens.is_empty() || depth > 16 {
            return None;
        }
        if unit.integer(tokens.clone()) == Some(0) || (tokens.len() == 1 && unit.text(tokens.start) == "NULL") {
            return Some(None);
        }
        let operators = outermost(unit, tokens.clone());
        if let Some(sign) =
            operators.filter(|&at| matches!(unit.name(at), n::PLUS | n::MINUS) && unit.ends_operand(at - 1)).last()
        {
            let ((offset_bytes, stride_bytes), count) =
                (self.address(tokens.start..sign, depth + 1)??, unit.integer(sign + 1..tokens.end)?);
            let step_bytes = count.checked_mul(stride_bytes as i128).filter(|bytes| bytes.unsigned_abs() >> 60 == 0)?;
            return Some(Some((
                if unit.name(sign) == n::PLUS { offset_bytes + step_bytes } else { offset_bytes - step_bytes },
                stride_bytes,
            )));
        }
        if let Some(Type::Pointer(target, _)) = unit.parenthesized_type(tokens.start).map(|ty| &ty.ty) {
            let address = self.address(unit.skip(tokens.start)..tokens.end, depth + 1)?;
            return Some(address.map(|(offset_bytes, _)| (offset_bytes, target.ty.size_bytes().unwrap_or(1))));
        }
        let has_ampersand = unit.name(tokens.start) == n::AMP;
        let (offset_bytes, ty) = self.object(tokens.start + usize::from(has_ampersand)..tokens.end)?;
        match ty {
            _ if has_ampersand => Some(Some((offset_bytes, ty.size_bytes()?))),
            Type::Array(element, _) => Some(Some((offset_bytes, element.size_bytes()?))),
            _ => None,
        }
    }

    /// The offset and type of a part of a lifted table, such as `rows[2].values`.
    fn object(&self, tokens: Range<usize>) -> Option<(i128, &Type)> {
        let (unit, tokens) = (self.unit, self.unit.without_parentheses(tokens));
        let Target::Variable(id) = unit.target(tokens.start)? else { return None };
        let home =
            self.globals.homes.get(&id).filter(|home| home.slot == self.slots.len() + self.globals.slots.len())?;
        let (mut offset_bytes, mut ty, mut at) =
            (home.offset_bytes as i128, &unit.variables[id].ty.ty, tokens.start + 1);
        while at < tokens.end {
            let inner_bytes;
            (inner_bytes, ty, at) = match (unit.name(at), ty) {
                (n::LBRACKET, Type::Array(element, _)) => (
                    unit.length(at + 1..unit.partner(at))?.checked_mul(element.size_bytes()?)?,
                    &**element,
                    unit.skip(at),
                ),
                (n::DOT, Type::Struct(record)) => {
                    let field = record.fields().iter().find(|field| field.name == unit.text(at + 1))?;
                    (field.offset_bytes, &field.ty, at + 2)
                }
                _ => return None,
            };
            offset_bytes += inner_bytes as i128;
        }
        Some((offset_bytes, ty))
    }

    /// Wraps every read of a table's pointer. Returns whether there was one.
    pub(in crate::rewrite) fn follow_stored_pointers(&mut self, spelling: &Spelling<'_>) -> bool {
        let unit = self.unit;
        if !self.globals.homes.keys().any(|&id| unit.variables[id].ty.ty.holds_pointer()) {
            return false;
        }
        // A pointer to `void`, or a generic one, would hide what it leads to from the reads that go through it.
        let hides = |flow: &&Flow| match flow.variable {
            Some(id) if self.globals.holders.contains_key(&id) => !self.pointee_holds_pointer(id),
            Some(id) => !leads_to_stored_pointer(&unit.variables[id].ty.ty),
            None => true,
        };
        let direct = |flow: &Flow| {
            let tokens = unit.without_parentheses(flow.tokens.clone());
            let question = outermost(unit, tokens.clone()).find(|&at| unit.name(at) == n::QUESTION);
            outermost(unit, question.unwrap_or(tokens.start)..tokens.end)
        };
        let hidden: BTreeSet<_> = self.globals.flows.iter().filter(hides).flat_map(direct).collect();
        for reference in unit.references.iter().filter(|reference| !reference.context.is_unevaluated) {
            let Target::Variable(id) = reference.target else { continue };
            if self.globals.is_removed(reference.token) {
                continue;
            }
            let is_in_table = self.globals.homes.contains_key(&id);
            let sample = if is_in_table {
                format!("(*({})0)", spelling.variable_pointer(unit, id))
            } else {
                unit.text(reference.token).to_owned()
            };
            let ty = match &unit.variables[id].ty.ty {
                Type::Pointer(to, size_bytes) if self.globals.holders.contains_key(&id) => {
                    Type::Pointer(Qualified { space: Some(Space::Constant), ..(**to).clone() }.into(), *size_bytes)
                }
                ty => ty.clone(),
            };
            let link = Link { tokens: reference.token..reference.token + 1, ty, is_in_table, sample };
            self.follow_chain(link, reference, hidden.contains(&reference.token), &spelling.prefix);
        }
        true
    }

    fn pointee_holds_pointer(&self, id: usize) -> bool {
        matches!(&self.unit.variables[id].ty.ty, Type::Pointer(to, _) if to.ty.holds_pointer())
    }

    /// A member that points to a struct which was still incomplete, as in a linked list, knows only its name.
    fn completed(&self, ty: Type) -> Type {
        let Type::Pointer(to, size_bytes) = &ty else { return ty };
        let Type::Opaque(name) = &to.ty else { return ty };
        let found = self.unit.struct_definitions.iter().find(|definition| definition.record.name() == Some(name));
        found.map_or(ty.clone(), |definition| {
            Type::Pointer(
                Qualified { ty: Type::Struct(definition.record.clone()), ..(**to).clone() }.into(),
                *size_bytes,
            )
        })
    }

    fn follow_chain(&mut self, mut link: Link, reference: &Reference, is_hidden: bool, prefix: &str) {
        let (unit, mut reads) = (self.unit, Vec::new());
        let is_unary = |tokens: &Range<usize>, operator| {
            unit.name_before(tokens.start) == operator && !unit.ends_operand(tokens.start.wrapping_sub(2))
        };
        let is_address = loop {
            (link.tokens, link.ty) = (unit.with_parentheses(link.tokens), self.completed(link.ty));
            let (next, end) = (unit.name(link.tokens.end), link.tokens.end);
            let is_postfix = matches!(next, n::LBRACKET | n::ARROW | n::DOT | n::INCREMENT | n::DECREMENT);
            let is_address = !is_postfix && is_unary(&link.tokens, n::AMP);
            if link.is_in_table
                && !is_address
                && matches!(&link.ty, Type::Pointer(target, _) if !self.is_exempt(target))
            {
                reads.push((link.tokens.clone(), link.sample.clone()));
            }
            let is_star = !is_postfix && is_unary(&link.tokens, n::STAR);
            if is_star || matches!(next, n::LBRACKET | n::ARROW) {
                (link.ty, link.is_in_table) = match &link.ty {
                    Type::Array(element, _) => ((**element).clone(), link.is_in_table),
                    Type::Pointer(target, _) => {
                        (target.ty.clone(), link.is_in_table || target.space == Some(Space::Constant))
                    }
                    _ => break false,
                };
                link.sample.push_str("[0]");
            }
            link.tokens = match (next, &link.ty) {
                _ if is_star => link.tokens.start - 1..end,
                (n::LBRACKET, _) | (n::INCREMENT | n::DECREMENT, Type::Pointer(..)) => {
                    link.tokens.start..unit.skip(end)
                }
                (n::DOT | n::ARROW, Type::Struct(record)) => {
                    let Some(field) = record.find(unit.text(end + 1)) else { break false };
                    link.sample = format!("{}.{}", link.sample, field.name);
                    link.ty = field.ty.clone();
                    link.tokens.start..end + 2
                }
                _ => break is_address,
            };
        };
        for (tokens, sample) in reads.iter().rev() {
            self.edits.insert_before(tokens.start, &format!("((__typeof__(&*{sample})){prefix}follow(&"));
            self.edits.insert_after(tokens.end - 1, "))");
        }
        let holds = link.is_in_table && link.ty.holds_pointer();
        let is_copied = holds && !is_address && matches!(link.ty, Type::Struct(_) | Type::Opaque(_));
        let is_lead =
            (holds && (is_address || matches!(link.ty, Type::Array(..)))) || leads_to_stored_pointer(&link.ty);
        if is_copied || (is_lead && (is_hidden || self.may_be_followed_unseen(&link.tokens))) {
            let message = "this leads to a pointer in a table that is too large for constant memory, so the pointer must be \
                           read straight from a variable, as `rows[i]` or `entry->row`";
            self.error(reference.token, message.to_owned());
        }
    }

    /// Whether the value is returned, cast, or inside parentheses to which a `*` or a subscript could apply.
    fn may_be_followed_unseen(&self, tokens: &Range<usize>) -> bool {
        let (unit, mut at) = (self.unit, tokens.start);
        loop {
            at = match unit.name_before(at) {
                n::RETURN => return true,
                n::STAR if !unit.ends_operand(at.wrapping_sub(2)) && at + 1 >= tokens.start => return true,
                n::RPAREN if at + 1 >= tokens.start && unit.parenthesized_type(unit.partner(at - 1)).is_some() => {
                    return true;
                }
                n::LPAREN => {
                    let group = at - 1..unit.skip(at - 1);
                    let is_followed = matches!(unit.name(group.end), n::LBRACKET | n::ARROW);
                    let is_grouping = !unit.ends_operand(at.wrapping_sub(2))
                        && !matches!(unit.name_before(at - 1), n::IF | n::FOR | n::WHILE | n::SWITCH);
                    return is_grouping && (is_followed || self.may_be_followed_unseen(&group));
                }
                n::LBRACKET => return at == tokens.start && unit.name(tokens.end) == n::RBRACKET,
                n::SEMICOLON | n::LBRACE | n::RBRACE | n::EMPTY => return false,
                n::RPAREN | n::RBRACKET => unit.partner(at - 1),
                _ => at - 1,
            };
        }
    }
}
