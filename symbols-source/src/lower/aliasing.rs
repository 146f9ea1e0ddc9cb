//! Marks the accesses that `plan/aliasing.rs` has found: `p[i]` becomes `__sym_punned((p))[i]`.

use std::fmt::Write;

use super::changes::Changes;
use super::{Lowering, Scope};

/// The attribute only works on a typedef, and `__typeof__` keeps the pointer's address space and qualifiers.
pub fn declare(lowering: &Lowering<'_>, out: &mut String) {
    let prefix = &lowering.spelling.prefix;
    if !lowering.plan.punned.is_empty() {
        let _ = writeln!(
            out,
            "#define {prefix}punned(pointer) ({{ __auto_type {prefix}pointer = pointer; \
             typedef __typeof__(*{prefix}pointer) __attribute__((may_alias)) {prefix}any; ({prefix}any *){prefix}pointer; }})"
        );
    }
}

pub fn lower(lowering: &Lowering<'_>, scope: Scope<'_>, changes: &mut Changes) {
    let module = lowering.input.module;
    let prefix = &lowering.spelling.prefix;
    let own = scope.item.expressions.start..scope.item.expressions.end;
    for (&access, &pointer) in lowering.plan.punned.range(own) {
        changes.wrap(
            access,
            module[pointer].span,
            format!("{prefix}punned(("),
            "))".to_owned(),
        );
    }
}
