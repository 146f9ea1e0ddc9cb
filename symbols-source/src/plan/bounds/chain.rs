//! Takes an lvalue apart: `p[i].cells[j].x` is a pointer, then links that each choose a part of one object.

use crate::syntax::{ExprId, ExprKind, Module, TypeKind};
use crate::text::names::as_written;

pub struct Chain {
    pub root: Root,
    /// The elements and members on the way, outermost first. If the root is a pointer, the last link follows it.
    pub links: Vec<ExprId>,
}

#[derive(Clone, Copy)]
pub enum Root {
    /// The value of this pointer.
    Pointer(ExprId),
    /// A variable, a symbol or a literal.
    Object(ExprId),
    /// A value that has no lasting address, such as the result of a call.
    Temporary,
}

/// What an element or a member is chosen from. That is an array, a struct, a vector or a pointer.
pub fn base_of(module: &Module, link: ExprId) -> Option<ExprId> {
    match module[link].kind {
        ExprKind::Deref(base) | ExprKind::Index { base, .. } | ExprKind::Member { base, .. } => {
            Some(base)
        }
        _ => None,
    }
}

/// The expression inside any parentheses and `_Generic`s.
fn selected(module: &Module, mut id: ExprId) -> ExprId {
    while let ExprKind::Paren(inner)
    | ExprKind::Choice {
        chosen: Some(inner),
        ..
    } = module[id].kind
    {
        id = inner;
    }
    id
}

impl Chain {
    pub fn of(module: &Module, lvalue: ExprId) -> Self {
        let mut links = Vec::new();
        let mut current = selected(module, lvalue);
        while let Some(base) = base_of(module, current) {
            links.push(current);
            if module.types.is_pointer(module[base].ty) {
                let root = Root::Pointer(base);
                return Self { root, links };
            }
            current = selected(module, base);
        }
        let root = match module[current].kind {
            ExprKind::Variable(..)
            | ExprKind::Slot(_)
            | ExprKind::String
            | ExprKind::FunctionName(_)
            | ExprKind::CompoundLiteral(..) => Root::Object(current),
            _ => Root::Temporary,
        };
        Self { root, links }
    }

    /// Whether the object at the end of the chain may be less aligned than a plain variable of its type.
    pub fn is_packed(&self, module: &Module) -> bool {
        let types = &module.types;
        let align_bytes = |ty| types.layout(ty).map(|layout| layout.align_bytes);
        let Some(&object) = self.links.first() else {
            return false;
        };
        let Some(wanted_bytes) = align_bytes(types.bare(module[object].ty)) else {
            return true;
        };
        self.links.iter().any(|&link| {
            let is_lowered = |ty| align_bytes(types.innermost(ty)) < Some(wanted_bytes);
            let ExprKind::Member { base, name, .. } = module[link].kind else {
                return is_lowered(module[link].ty);
            };
            let container = types.target(module[base].ty).unwrap_or(module[base].ty);
            let is_shifted = types
                .record(container)
                .is_some_and(|id| !types.offset_bytes(id, name).is_multiple_of(wanted_bytes));
            is_lowered(module[link].ty) || is_lowered(container) || is_shifted
        })
    }
}

/// The object that an lvalue uses in memory, if the lvalue is a part of something or what a pointer leads to. The
/// lanes of a vector have no address, so for those it is the vector.
pub fn object_of(module: &Module, lvalue: ExprId) -> Option<ExprId> {
    let mut current = selected(module, lvalue);
    loop {
        let base = base_of(module, current)?;
        if !matches!(module.types.kind(module[base].ty), TypeKind::Vector(..)) {
            return Some(current);
        }
        current = selected(module, base);
    }
}

/// What messages call an array or a pointer, such as `cfg.rows[...]`. The text is empty if there is no name.
pub fn name_of(module: &Module, mut id: ExprId) -> String {
    let mut path = String::new();
    loop {
        id = match module[id].kind {
            ExprKind::Variable(variable, _) => {
                return as_written(module.variable_name(variable)) + &path;
            }
            ExprKind::Slot(_) => return as_written(&module.text.spell(module[id].span)) + &path,
            ExprKind::Member {
                base,
                name,
                is_arrow,
            } => {
                let operator = if is_arrow { "->" } else { "." };
                path = format!("{operator}{}{path}", as_written(module.spelling(name)));
                base
            }
            ExprKind::Index { base, .. } => {
                path.insert_str(0, "[...]");
                base
            }
            // CUDA's references and shared arrays are printed so.
            ExprKind::Deref(inner) if !module.types.is_pointer(module[id].ty) => inner,
            ExprKind::Paren(inner) | ExprKind::Step(inner) => inner,
            ExprKind::Cast(_, inner) if path.is_empty() => inner,
            _ => return String::new(),
        };
    }
}
