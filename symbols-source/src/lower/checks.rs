//! Has the driver confirm every layout that the host relies on.

use rustc_hash::FxHashSet;

use super::Lowering;
use super::types::TypePrinter;
use crate::layout::Space;
use crate::syntax::{ExprKind, Id, Record, TypeId};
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
    /// Those of the records at file scope, which go after the user's code, with where each is defined.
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
        let (module, facts, mut here) =
            (lowering.input.module, lowering.input.facts, String::new());
        let (types, mut pending) = (&module.types, vec![(ty, spaces)]);
        while let Some((ty, spaces)) = pending.pop() {
            let Some((id, record)) = types.record(ty).map(|id| (id, &types.records[id])) else {
                continue;
            };
            let Some((definition, layout)) = record.definition().zip(record.layout) else {
                continue;
            };
            if facts.structs.twins.contains_key(&id) || !self.checked.insert(id) {
                continue;
            }
            let starts = facts.spaces.member_slots(id).unwrap_or_default();
            let of_member = |index: usize| {
                starts
                    .get(index + 1)
                    .and_then(|&end| spaces.get(starts[index]..end))
                    .unwrap_or_default()
            };
            pending.extend(
                record
                    .members
                    .iter()
                    .enumerate()
                    .map(|(index, member)| (member.ty, of_member(index))),
            );
            if definition.is_anonymous {
                continue;
            }
            let spelled = printer.name(types.bare(types.innermost(ty)), spaces);
            let mut members: Vec<_> = record
                .indices
                .keys()
                .map(|&name| (types.offset_bytes(id, name), module.spelling(name)))
                .collect();
            members.sort();
            let offsets = members.into_iter().map(|(offset_bytes, name)| {
                format!("__builtin_offsetof({spelled}, {name}) == {offset_bytes}")
            });
            let checks: Vec<_> =
                std::iter::once(format!("sizeof({spelled}) == {}", layout.size_bytes))
                    .chain(offsets)
                    .collect();
            let text = self.assertions(
                &lowering.spelling.prefix,
                record.name().map_or("struct", |name| module.spelling(name)),
                &checks,
            );
            match definition.is_at_file_scope {
                true => self.last.push((
                    module.text.pos(definition.span.start),
                    text.trim_end().to_owned(),
                )),
                false => here += &text,
            }
        }
        here
    }

    /// A size or an offset that the host has worked out can end up in an initial value, a length or an enumerator.
    pub fn add_queries(&mut self, lowering: &Lowering<'_>, printer: &mut TypePrinter<'_>) {
        let (module, has_own) = (
            lowering.input.module,
            !lowering.plan.placement.slots.is_empty(),
        );
        for (_, query) in module
            .expressions
            .iter()
            .filter(|(_, it)| has_own && it.context.function.is_none())
        {
            if let ExprKind::Query {
                operand,
                type_name,
                value: Some(_),
            } = query.kind
                && let Some(ty) = operand
                    .map(|id| module[id].ty)
                    .or(type_name.map(|id| module.declarators[id].ty))
            {
                self.add(lowering, printer, ty, &[]);
            }
        }
    }

    /// The host compares a kernel's structs with Rust's. One that holds a pointer matches none without regions.
    pub fn add_parameters(&mut self, lowering: &Lowering<'_>, printer: &mut TypePrinter<'_>) {
        let (module, spaces) = (lowering.input.module, &lowering.input.facts.spaces);
        for (kernel, &id) in module
            .kernels()
            .flat_map(|kernel| std::iter::repeat(kernel).zip(module.parameters(kernel)))
        {
            let (ty, slots) = (
                module.declarators[id].ty,
                spaces.of_declarator(Some(spaces.specialisations(kernel)[0]), id),
            );
            let (element, skipped) = module
                .types
                .target(ty)
                .map_or((ty, 0), |target| (target, 1));
            if lowering.plan.lifting.has_regions || !module.types.holds_pointer(element) {
                self.add(
                    lowering,
                    printer,
                    element,
                    slots.get(skipped..).unwrap_or_default(),
                );
            }
        }
    }
}
