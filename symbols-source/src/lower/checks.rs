//! Has the driver confirm every layout that the host relies on.
//!
//! A check is a typedef of an array whose length is negative unless the layouts agree. Its name is the message:
//!
//! ```text
//! typedef char __sym_check1_layout_of_Cell_differs_from_the_host[((sizeof(struct Cell) == 8)) ? 1 : -1];
//! ```

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::Lowering;
use super::types::TypePrinter;
use crate::layout::Space;
use crate::syntax::{ExprKind, Id, Module, Record, TypeId};
use crate::text::sources::Pos;

/// Declarations that fail to compile unless all `checks` hold. `number` makes their names unique.
pub fn assertions(prefix: &str, number: usize, subject: &str, checks: &[String]) -> String {
    let declare = |(part, chunk): (usize, &[String])| {
        let part = if part == 0 {
            String::new()
        } else {
            format!("x{part}")
        };
        let name = format!("{prefix}check{number}{part}_layout_of_{subject}_differs_from_the_host");
        format!(
            "typedef char {name}[\n  (({})) ? 1 : -1];\n",
            chunk.join(") &\n  (")
        )
    };
    checks.chunks(64).enumerate().map(declare).collect()
}

#[derive(Default)]
pub struct Checks {
    /// The checks of records at file scope, which go after the user's code, each with where its record is defined.
    pub last: Vec<(Pos, String)>,
    checked: FxHashSet<Id<Record>>,
    count: usize,
}

impl Checks {
    pub fn assertions(&mut self, prefix: &str, subject: &str, checks: &[String]) -> String {
        self.count += 1;
        assertions(&format!("{prefix}source"), self.count, subject, checks)
    }

    /// Checks the source's records in a type. Returns the checks of those that are only in scope here.
    pub fn add(
        &mut self,
        lowering: &Lowering<'_>,
        printer: &mut TypePrinter<'_>,
        ty: TypeId,
        spaces: &[Space],
    ) -> String {
        let module = lowering.input.module;
        let facts = lowering.input.facts;
        let types = &module.types;
        let mut here = String::new();
        let mut pending = vec![(ty, spaces)];
        while let Some((ty, spaces)) = pending.pop() {
            let Some(id) = types.record(ty) else {
                continue;
            };
            let record = &types.records[id];
            let Some((definition, layout)) = record.definition().zip(record.layout) else {
                continue;
            };
            if facts.structs.twins.contains_key(&id) || !self.checked.insert(id) {
                continue;
            }
            let starts = facts.spaces.member_slots(id).unwrap_or_default();
            for (index, member) in record.members.iter().enumerate() {
                let own = starts
                    .get(index + 1)
                    .and_then(|&end| spaces.get(starts[index]..end));
                pending.push((member.ty, own.unwrap_or_default()));
            }
            if definition.is_anonymous {
                continue;
            }
            let spelled = printer.name(types.bare(types.innermost(ty)), spaces);
            let conditions = conditions(module, id, &spelled, layout.size_bytes);
            let subject = record.name().map_or("struct", |name| module.spelling(name));
            let text = self.assertions(&lowering.spelling.prefix, subject, &conditions);
            if definition.is_at_file_scope {
                let pos = module.text.pos(definition.span.start);
                self.last.push((pos, text.trim_end().to_owned()));
            } else {
                here += &text;
            }
        }
        here
    }

    /// Checks the types in `sizeof` and the like at file scope. A size or an offset that the host has worked out there can
    /// end up in an initial value, a length or an enumerator.
    pub fn add_queries(&mut self, lowering: &Lowering<'_>, printer: &mut TypePrinter<'_>) {
        let module = lowering.input.module;
        if lowering.plan.placement.slots.is_empty() {
            return;
        }
        for (_, query) in module.expressions.iter() {
            if query.context.function.is_none()
                && let ExprKind::Query {
                    operand,
                    type_name,
                    value: Some(_),
                } = query.kind
            {
                let operand_type = operand.map(|id| module[id].ty);
                let named_type = type_name.map(|id| module.declarators[id].ty);
                if let Some(ty) = operand_type.or(named_type) {
                    self.add(lowering, printer, ty, &[]);
                }
            }
        }
    }

    /// Checks the structs that kernels take, since the host compares them with Rust's. One that holds a pointer matches none
    /// without regions.
    pub fn add_parameters(&mut self, lowering: &Lowering<'_>, printer: &mut TypePrinter<'_>) {
        let module = lowering.input.module;
        let spaces = &lowering.input.facts.spaces;
        for kernel in module.kernels() {
            let specialisation = spaces.specialisations(kernel)[0];
            for &id in module.parameters(kernel) {
                let slots = spaces.of_declarator(Some(specialisation), id);
                let own = module.declarators[id].ty;
                // The first slot of a pointer is its own.
                let (ty, slots) = match module.types.target(own) {
                    Some(target) => (target, slots.get(1..).unwrap_or_default()),
                    None => (own, &slots[..]),
                };
                if lowering.plan.lifting.has_regions || !module.types.holds_pointer(ty) {
                    self.add(lowering, printer, ty, slots);
                }
            }
        }
    }
}

/// The conditions that a record, which is written as `spelled`, has its size and each member its offset.
fn conditions(module: &Module, id: Id<Record>, spelled: &str, size_bytes: usize) -> Vec<String> {
    let names = module.types.records[id].indices.keys();
    let members: BTreeSet<_> = names
        .map(|&name| (module.types.offset_bytes(id, name), module.spelling(name)))
        .collect();
    let mut conditions = vec![format!("sizeof({spelled}) == {size_bytes}")];
    for (offset_bytes, name) in members {
        conditions.push(format!(
            "__builtin_offsetof({spelled}, {name}) == {offset_bytes}"
        ));
    }
    conditions
}
