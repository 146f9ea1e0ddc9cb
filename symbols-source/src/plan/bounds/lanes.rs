//! Deals with accesses to the lanes of a vector. Those have no address, so the vector is checked.

use crate::syntax::{ExprId, ExprKind, Module, TypeKind};

/// The pointer in `p->xy`, if it leads to a vector.
pub fn vector_pointer(module: &Module, lvalue: ExprId) -> Option<ExprId> {
    let ExprKind::Member {
        base,
        is_arrow: true,
        ..
    } = module[lvalue].kind
    else {
        return None;
    };
    let target = module.types.target(module[base].ty)?;
    matches!(module.types.kind(target), TypeKind::Vector(..)).then_some(base)
}

/// The bytes of a vector up to the end of the one lane that is used. A buffer may end with a part of a vector.
pub fn used_lanes_bytes(module: &Module, object: ExprId, whole: ExprId) -> Option<usize> {
    let lane = module.inner(whole);
    let ExprKind::Member { base, name, .. } = module[lane].kind else {
        return None;
    };
    let is_of_vector = if lane == object {
        vector_pointer(module, object).is_some()
    } else {
        module.inner(base) == object
            && vector_pointer(module, object).is_none()
            && matches!(module.types.kind(module[object].ty), TypeKind::Vector(..))
    };
    let position = ["x", "y", "z"]
        .iter()
        .position(|&it| it == module.spelling(name))?;
    let lane_bytes = module.types.size_bytes(module[lane].ty)?;
    is_of_vector.then_some((position + 1) * lane_bytes)
}
