//! Plans the checks of what follows a pointer in the program's stead: a built-in function, or the library's `asm`.

use super::builtins::{Amount, Touch, touches};
use super::chain::{Chain, Root};
use super::checks::Check;
use super::context::Context;
use super::finder::Finder;
use super::pointers::Followed;
use super::sites::Use;
use crate::layout::Space;
use crate::syntax::{ExprId, ExprKind, Module};
use crate::text::names::n;

pub fn of_call(finder: &mut Finder<'_, '_>, call: ExprId) -> Option<Check> {
    let module = finder.context.input.module;
    let ExprKind::Call { arguments, .. } = module[call].kind else {
        return None;
    };
    let mut subscripts = Vec::new();
    let mut checked = Vec::new();
    for mut touch in touches(module, call) {
        let mut pointer = module.lists[arguments][touch.pointer];
        if let Some((narrow, size_bytes)) = narrow_place(finder.context, pointer, touch) {
            pointer = narrow;
            touch.instead = Some(narrow);
            touch.element_bytes = size_bytes;
        }
        let used = if touch.is_write {
            Use::Write
        } else {
            Use::Read
        };
        let is_single = touch.offset.is_none() && matches!(touch.amount, Amount::Elements(_));
        if is_single && let Some(lvalue) = addressed_lvalue(module, pointer) {
            let chain = Chain::of(module, lvalue);
            subscripts.extend(finder.claim(&chain, used).checked);
        }
        let root = if module.types.is_pointer(module[pointer].ty) {
            Root::Pointer(pointer)
        } else {
            Chain::of(module, pointer).root
        };
        let space = finder.space_of(root);
        if space == Space::Local
            && let Amount::Counted { stride, .. } = &mut touch.amount
        {
            // A strided copy leaves no gaps on its `local` side.
            *stride = None;
        }
        let check = finder.pointer(Followed {
            place: call,
            pointer,
            space,
            used,
            element_bytes: Some(touch.element_bytes),
        });
        if let Some(check) = check {
            checked.push((touch, check));
        }
    }
    if subscripts.is_empty() && checked.is_empty() {
        return None;
    }
    Some(Check::Call {
        call,
        subscripts,
        touches: checked,
    })
}

/// The library makes a 16-bit atomic on the word around it, `(uint *)(place - k)`, whose other half may lie outside
/// the memory and is left as it is. For such a pointer, this returns `place` and the size of what it leads to.
fn narrow_place(context: Context<'_>, pointer: ExprId, touch: Touch) -> Option<(ExprId, usize)> {
    let module = context.input.module;
    let ExprKind::Cast(_, moved) = module[pointer].kind else {
        return None;
    };
    let ExprKind::Binary(n::MINUS, place, _) = module[module.inner(moved)].kind else {
        return None;
    };
    let size_bytes = module
        .types
        .size_bytes(module.types.target(module[place].ty)?)?;
    let is_narrow = matches!(module[place].kind, ExprKind::Variable(..))
        && size_bytes < touch.element_bytes
        && context.is_of_library(module[place].context.function?);
    is_narrow.then_some((place, size_bytes))
}

/// The `lvalue` of a pointer that is written `&lvalue`, under any casts.
fn addressed_lvalue(module: &Module, mut pointer: ExprId) -> Option<ExprId> {
    loop {
        pointer = match module[pointer].kind {
            ExprKind::Paren(inner) | ExprKind::Cast(_, inner) => inner,
            ExprKind::AddressOf(lvalue) => return Some(lvalue),
            _ => return None,
        };
    }
}

/// Only the library's own `asm` is understood. That is how some of CUDA's atomics are made on NVIDIA's driver.
pub fn of_assembly(finder: &mut Finder<'_, '_>, statement: ExprId) -> Option<Check> {
    let module = finder.context.input.module;
    let ExprKind::Opaque(operands) = module[statement].kind else {
        return None;
    };
    let function = module[statement].context.function?;
    let mut operands = module.lists[operands].iter().map(|&it| module.inner(it));
    let pointer = operands.find(|&it| module.types.is_pointer(module[it].ty))?;
    if !finder.context.is_of_library(function) {
        return None;
    }
    let check = finder.pointer(Followed {
        place: statement,
        pointer,
        space: finder.space_of(Root::Pointer(pointer)),
        used: Use::Write,
        element_bytes: None,
    })?;
    Some(Check::Assembly {
        statement,
        pointer,
        check,
    })
}
