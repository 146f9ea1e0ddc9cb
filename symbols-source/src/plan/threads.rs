//! Gives each work-item its own `_Thread_local` variables, of which `errno` is one.
//!
//! They lie side by side in a `private` array of bytes. A kernel that reaches any declares that array with their initial
//! values, and its helpers take a pointer to it.

use std::collections::{BTreeMap, BTreeSet};

use super::Input;
use super::initial::{Evaluation, Initialized, invisible_slot};
use crate::interface::launch::Hidden;
use crate::layout::Type;
use crate::syntax::{Class, ExprKind, Family, Id, Module, Table, Variable};
use crate::text::diagnostic::{Fault, Result};
use crate::text::names::as_written;

#[derive(Default)]
pub struct ThreadLocals {
    /// Where each variable is in the array.
    pub offsets_bytes: BTreeMap<Id<Variable>, usize>,
    pub size_bytes: usize,
    pub align_bytes: usize,
    /// The array's first bytes. The rest are zero.
    pub initial: Vec<u8>,
}

/// Adds the pointer to the `needs` of the functions that name such a variable.
pub fn place(
    input: Input<'_>,
    needs: &mut Table<Family, BTreeSet<Hidden>>,
    faults: &mut Vec<Fault>,
) -> ThreadLocals {
    let module = input.module;
    let graph = &input.facts.graph;
    let mut placed = ThreadLocals::default();
    for (id, variable) in module.variables.iter() {
        if variable.class == Class::ThreadLocal
            && let Err(fault) = placed.add(module, id)
        {
            faults.push(fault);
        }
    }
    if placed.offsets_bytes.is_empty() {
        return placed;
    }
    let mut names_one: Table<Family, bool> = module.families.blank();
    for (id, expression) in module.expressions.iter() {
        if let ExprKind::Variable(variable, _) = expression.kind
            && placed.offsets_bytes.contains_key(&variable)
            && !expression.context.is_unevaluated
            && let Some(caller) = module.caller(id)
        {
            needs[caller].insert(Hidden::ThreadLocals);
            names_one[caller] = true;
        }
    }
    let reaches_one = graph.above(&names_one);
    for (id, family) in module.families.iter() {
        if family.is_kernel && reaches_one[id] && graph.is_called(id) {
            let message = format!(
                "the kernel `{}` uses `errno` or a `_Thread_local` variable, so it cannot also be called as a function; \
                 move its body into a helper",
                module.family_name(id)
            );
            faults.push(module.text.fault(module.family_token(id), message));
        }
    }
    placed
}

impl ThreadLocals {
    fn add(&mut self, module: &Module, id: Id<Variable>) -> Result<()> {
        let variable = &module.variables[id];
        let refuse = |reason: &str| {
            let name = as_written(module.variable_name(id));
            let message = format!("the `_Thread_local` variable `{name}` {reason}");
            module
                .text
                .fault(module.name_token(variable.declarator), message)
        };
        if !variable.is_defined {
            return Err(refuse("is declared `extern`, but nothing defines it"));
        }
        if module.types.holds_pointer(variable.ty) {
            return Err(refuse(
                "cannot hold a pointer; keep an index in it, or pass the pointer as an argument",
            ));
        }
        let layout = module.types.layout(variable.ty);
        let align_bytes = layout.and_then(|layout| variable.alignment.at_least(layout.align_bytes));
        let (Some(layout), Some(align_bytes)) = (layout, align_bytes) else {
            return Err(refuse(
                "needs a size and an alignment that the source defines",
            ));
        };
        let offset_bytes = self.size_bytes.next_multiple_of(align_bytes);
        self.offsets_bytes.insert(id, offset_bytes);
        self.size_bytes = offset_bytes.saturating_add(layout.size_bytes);
        self.align_bytes = self.align_bytes.max(align_bytes);
        let Some(initializer) = variable.initializer else {
            return Ok(());
        };
        let mut array = invisible_slot("", Type::Void, std::mem::take(&mut self.initial));
        let object = Initialized {
            owner: id,
            ty: variable.ty,
            init: initializer.value,
            base_bytes: offset_bytes,
        };
        Evaluation::new(module).write(object, 0, &mut array)?;
        self.initial = array.initial;
        if !array.patches.is_empty() {
            return Err(refuse(
                "has an initial value that only the driver can work out; write numbers",
            ));
        }
        Ok(())
    }
}
