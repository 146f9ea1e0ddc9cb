//! Finds the subscripts of an lvalue that could be out of range, and the length that each is checked against.

use super::chain::{Chain, Root, base_of, name_of};
use super::checks::{Limit, Subscript};
use super::context::Context;
use super::sites::Use;
use crate::analysis::Access;
use crate::check::integer;
use crate::interface::catalog::Storage;
use crate::plan::Faults;
use crate::syntax::{ExprId, ExprKind, Length, Module, TypeKind};

pub struct Subscripts {
    /// The subscripts to check, from the root outwards. A constant that is in range is not among them.
    pub checked: Vec<Subscript>,
    /// Whether only the memory around one of the arrays sets its end, so that the address must be checked too.
    pub has_open_array: bool,
}

pub fn of_chain(context: Context<'_>, faults: &mut Faults, chain: &Chain, used: Use) -> Subscripts {
    let module = context.input.module;
    let mut checked = Vec::new();
    let mut has_open_array = false;
    if let Root::Object(name) = chain.root {
        checked.extend(of_selection(module, faults, name, used));
    }
    for (depth, &element) in chain.links.iter().rev().enumerate() {
        let Some(array) =
            base_of(module, element).filter(|&it| module.types.is_array(module[it].ty))
        else {
            continue;
        };
        let limit = limit(context, chain.root, array, depth);
        let ExprKind::Index { index, .. } = module[element].kind else {
            // The link is `*array` or `array->member`, which need a first element.
            has_open_array |= !matches!(limit, Some(Limit::Fixed(1..)));
            continue;
        };
        let Some(limit) = limit else {
            has_open_array = true;
            continue;
        };
        let is_asked_for_length = Access::of(module, element).length_call.is_some();
        let allows_end = used == Use::Address && !is_asked_for_length;
        let is_inside = match (limit, integer(module, index)) {
            (Limit::Fixed(length), Some(value)) => {
                (0..length as i128 + i128::from(allows_end)).contains(&value)
            }
            _ => false,
        };
        let ty = module[index].ty;
        if !is_inside && (module.types.is_integer(ty) || module.types.is_unknown(ty)) {
            checked.push(Subscript {
                element,
                index,
                limit,
                allows_end,
                site: used.site(faults, element, name_of(module, array), 0),
            });
        }
    }
    Subscripts {
        checked,
        has_open_array,
    }
}

/// The subscript with which a name chooses among an array of buffers or images.
pub fn of_selection(
    module: &Module,
    faults: &mut Faults,
    name: ExprId,
    used: Use,
) -> Option<Subscript> {
    let selection = module.selections.get(&name)?;
    let whole = name_of(module, name);
    let array = whole.split('[').next().unwrap_or_default();
    Some(Subscript {
        element: name,
        index: selection.index,
        limit: Limit::Fixed(selection.count),
        allows_end: false,
        site: used.site(faults, name, array.to_owned(), 0),
    })
}

/// The array's length, or `None` if only the memory around it sets its end. `depth` counts the links between the root
/// and the array.
fn limit(context: Context<'_>, root: Root, array: ExprId, depth: usize) -> Option<Limit> {
    let module = context.input.module;
    match (module.types.kind(module[array].ty), root) {
        // A struct is often declared with one last element, and given memory for more.
        (TypeKind::Array(_, Length::Known(..=1)), Root::Pointer(_))
            if is_last_member(module, array) =>
        {
            None
        }
        (TypeKind::Array(_, Length::Known(length)), _) => Some(Limit::Fixed(length)),
        (TypeKind::Array(_, Length::Unknown(span)), _) => Some(Limit::Written(span)),
        (_, Root::Object(name)) if matches!(module[name].kind, ExprKind::Slot(_)) => {
            let [reference] = context.references_of(name) else {
                return None;
            };
            let slot = reference.slot?;
            match (&context.slots[slot].storage, depth) {
                (Storage::Ragged, 0) => Some(Limit::Rows(slot)),
                (Storage::Ragged, 1) => Some(Limit::Row(slot)),
                (storage, 0) if storage.is_per_launch() => Some(Limit::Slot(slot)),
                _ => None,
            }
        }
        _ => None,
    }
}

fn is_last_member(module: &Module, array: ExprId) -> bool {
    let types = &module.types;
    let ExprKind::Member { base, name, .. } = module[module.inner(array)].kind else {
        return false;
    };
    let container = types.record(types.target(module[base].ty).unwrap_or(module[base].ty));
    let mut path = container.into_iter().flat_map(|id| types.path(id, name));
    path.all(|(id, index)| {
        types.records[id].is_union || index + 1 == types.records[id].members.len()
    })
}
