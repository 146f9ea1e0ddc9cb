//! Keeps a kernel's `local` variables common to its group on PoCL.
//!
//! There they are ordinary globals to LLVM. If a kernel writes one before it reads it, and its address goes nowhere, LLVM
//! makes it a private variable, so no work-item sees what another has stored. Storing the address prevents that:
//!
//! ```text
//! local int found;        local int found; { __local const volatile void *volatile __sym_address = &found; }
//! ```

use super::{Lowering, Scope};
use crate::output::emit::Edits;
use crate::syntax::Declared;

pub fn store_addresses(lowering: &Lowering<'_>, scope: Scope<'_>, edits: &mut Edits) {
    if !lowering.device().shares_local_variables {
        return;
    }
    let module = lowering.input.module;
    for declarator in &module.declarators[scope.item.declarators] {
        if let Declared::Variable(id) = declarator.declares
            && module.is_in_local_memory(id)
            && let Some(&last) = module.declarations[declarator.declaration]
                .declarators
                .last()
        {
            let prefix = &lowering.spelling.prefix;
            let name = module.variable_name(id);
            let store =
                format!(" {{ __local const volatile void *volatile {prefix}address = &{name}; }}");
            edits.insert_after(module.declarators[last].separator, &store);
        }
    }
}
