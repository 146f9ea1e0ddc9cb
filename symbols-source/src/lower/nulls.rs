//! Makes cleared pointers null on rusticl, whose null pointers to `private` and `local` memory are not zero.
//!
//! Its compiler still fills with zeros what an initialiser leaves out, and often what it gives as null.
//! Zero is a good address there, so each such pointer is assigned afterwards:
//!
//! ```text
//! Node last = { 7 };        Node last = { 7 }, *__sym_after = (last.next = 0, (void *)0);
//! ```

use std::ops::Range;

use super::changes::Changes;
use super::evaluation::is_evaluated;
use super::initializers::{leaves, private_aggregates, run_after};
use super::{Lowering, Scope, private_alignment};
use crate::analysis::{Access, Effect};
use crate::check::is_null;
use crate::layout::Space;
use crate::output::emit::Edits;
use crate::syntax::{
    At, Declared, Designator, ExprId, ExprKind, Init, Length, Module, TypeId, TypeKind, Types,
    Variable,
};
use crate::text::diagnostic::{Fault, Result};

/// How many members and elements of one object are looked at. A larger object is refused.
const MOST_PARTS: usize = 4096;

/// An object, or a part of one, that may hold pointers.
struct Place {
    /// The lvalue that names it.
    text: String,
    ty: TypeId,
    /// The address space of each pointer in it. The list is empty if they are as written.
    spaces: Vec<Space>,
    offset_bytes: usize,
}

impl Place {
    fn whole(text: String, ty: TypeId, spaces: Vec<Space>) -> Self {
        Self {
            text,
            ty,
            spaces,
            offset_bytes: 0,
        }
    }

    /// Whether one of the ranges has all its bytes. For a union, any byte will do, since a member has then been chosen.
    fn is_among(&self, types: &Types, ranges: &[Range<usize>]) -> bool {
        let start_bytes = self.offset_bytes;
        let end_bytes = start_bytes + types.size_bytes(self.ty).unwrap_or(0);
        let is_union =
            matches!(types.kind(self.ty), TypeKind::Record(id) if types.records[id].is_union);
        ranges.iter().any(|bytes| {
            let covers = bytes.start <= start_bytes && end_bytes <= bytes.end;
            let overlaps = bytes.start < end_bytes && start_bytes < bytes.end;
            covers || (is_union && overlaps)
        })
    }
}

/// Mends the item's variables.
pub fn declarations(
    lowering: &Lowering<'_>,
    scope: Scope<'_>,
    edits: &mut Edits,
    faults: &mut Vec<Fault>,
) {
    let module = lowering.input.module;
    let spaces = &lowering.input.facts.spaces;
    if !lowering.device().misinitializes_nulls {
        return;
    }
    for id in private_aggregates(module, scope.item) {
        let Variable {
            ty,
            declarator,
            initializer,
            ..
        } = module.variables[id];
        let Some(initializer) = initializer else {
            continue;
        };
        let name = private_alignment::place(lowering, id);
        let object = Place::whole(
            name,
            ty,
            spaces.of_declarator(scope.specialisation, declarator),
        );
        let kept = given_bytes(module, ty, initializer.value);
        match assignments(
            lowering,
            scope,
            object,
            &kept,
            module.name_token(declarator),
        ) {
            Ok(Some(text)) => run_after(lowering, declarator, &text, edits),
            Ok(None) => {}
            Err(fault) => faults.push(fault),
        }
    }
}

/// Mends a compound literal.
pub fn expression(
    lowering: &Lowering<'_>,
    scope: Scope<'_>,
    id: ExprId,
    changes: &mut Changes,
) -> Result<()> {
    let module = lowering.input.module;
    let spaces = &lowering.input.facts.spaces;
    let types = &module.types;
    if !lowering.device().misinitializes_nulls || !is_evaluated(module, id) {
        return Ok(());
    }
    let ExprKind::CompoundLiteral(_, init) = module[id].kind else {
        return Ok(());
    };
    let value = format!("{}cleared{}", lowering.spelling.prefix, id.index());
    let ty = module[id].ty;
    let object = Place::whole(
        value.clone(),
        ty,
        spaces.of_expression(scope.specialisation, id),
    );
    let can_mend = !types.is_array(ty) && Access::of(module, id).effect == Effect::Read;
    let kept = given_bytes(module, ty, init);
    let at = module[id].span.start;
    match assignments(lowering, scope, object, &kept, at)? {
        Some(_) if !can_mend => return Err(refusal(module, at)),
        Some(text) => changes.wrap(
            id,
            module[id].span,
            format!("({{ __auto_type {value} = "),
            format!("; {text}; {value}; }})"),
        ),
        None => {}
    }
    Ok(())
}

fn refusal(module: &Module, at: At) -> Fault {
    let message = "this clears a pointer to `private` or `local` memory, which on this driver would not make it null; \
        use a variable with an initialiser, or assign each pointer";
    module.text.fault(at, message)
}

/// The bytes to which an initialiser gives anything but a null pointer. With a range such as `[0 ... 3]`, that is all.
fn given_bytes(module: &Module, ty: TypeId, init: Init) -> Vec<Range<usize>> {
    let types = &module.types;
    if !types.holds_pointer(ty) || has_range(module, init) {
        return vec![0..usize::MAX; 1];
    }
    let mut given = Vec::new();
    for (part, value) in leaves(module, ty, init) {
        let may_be_address = matches!(value, Init::Expr(value) if !is_null(module, value));
        if !types.is_pointer(part.ty) || may_be_address {
            let size_bytes = types.size_bytes(part.ty).unwrap_or(0);
            given.push(part.offset_bytes..part.offset_bytes + size_bytes);
        }
    }
    given
}

fn has_range(module: &Module, init: Init) -> bool {
    let Init::List(list) = init else {
        return false;
    };
    let is_range = |designator: &Designator| match designator {
        Designator::Elements { bounds, .. } => bounds.is_none_or(|(first, last)| first != last),
        _ => false,
    };
    let mut items = module.init_lists[list].items.iter();
    items.any(|item| item.designators.iter().any(is_range) || has_range(module, item.value))
}

/// The expression that makes null each `private` or `local` pointer of an object, but for those in the `kept` bytes.
fn assignments(
    lowering: &Lowering<'_>,
    scope: Scope<'_>,
    object: Place,
    kept: &[Range<usize>],
    at: At,
) -> Result<Option<String>> {
    let module = lowering.input.module;
    let types = &lowering.input.module.types;
    let mut pending = vec![object];
    let mut found = Vec::new();
    for _ in 0..MOST_PARTS {
        let Some(place) = pending.pop() else {
            return Ok((!found.is_empty()).then(|| found.join(", ")));
        };
        if !types.holds_pointer(place.ty) || place.is_among(types, kept) {
            continue;
        }
        match types.kind(place.ty) {
            TypeKind::Pointer(target) => {
                let space = place
                    .spaces
                    .first()
                    .copied()
                    .or(types.qualifiers(target).space);
                if matches!(space, None | Some(Space::Private | Space::Local)) {
                    // The comma drops any `const`.
                    let text = &place.text;
                    found.push(format!("*(__typeof__((void)0, {text}) *)&{text} = 0"));
                }
            }
            TypeKind::Array(element, Length::Known(length)) => {
                let stride_bytes = types.size_bytes(element).unwrap_or(0);
                let nth = |index: usize| Place {
                    text: format!("{}[{index}]", place.text),
                    ty: element,
                    spaces: place.spaces.clone(),
                    offset_bytes: place.offset_bytes + index * stride_bytes,
                };
                // The elements all have the same spaces, so the first shows whether there is anything to do.
                if assignments(lowering, scope, nth(0), &[], at)?.is_some() {
                    pending.extend((0..length.min(MOST_PARTS)).rev().map(nth));
                }
            }
            TypeKind::Record(_) => {
                pending.extend(members(lowering, scope, &place).into_iter().rev())
            }
            _ => {}
        }
    }
    Err(refusal(module, at))
}

/// The members of a struct, or the first of a union.
fn members(lowering: &Lowering<'_>, scope: Scope<'_>, whole: &Place) -> Vec<Place> {
    let module = lowering.input.module;
    let spaces = &lowering.input.facts.spaces;
    let Some(id) = module.types.record(whole.ty) else {
        return Vec::new();
    };
    let record = &module.types.records[id];
    let slots = |index: usize| match spaces.member_slots(id) {
        Some(starts) => whole
            .spaces
            .get(starts[index]..starts[index + 1])
            .unwrap_or_default()
            .to_vec(),
        None => {
            let mut all = module.declarators.iter();
            let own = all.find(|(_, it)| it.declares == Declared::Member(id, index));
            own.map(|(own, _)| spaces.of_declarator(scope.specialisation, own))
                .unwrap_or_default()
        }
    };
    let count = if record.is_union { 1 } else { usize::MAX };
    let members = record.members.iter().enumerate().take(count);
    members
        .filter(|(_, member)| module.types.holds_pointer(member.ty))
        .map(|(index, member)| Place {
            text: match member.name {
                Some(name) => format!("{}.{}", whole.text, module.spelling(name)),
                None => whole.text.clone(),
            },
            ty: member.ty,
            spaces: slots(index),
            offset_bytes: whole.offset_bytes + member.offset_bytes,
        })
        .collect()
}
