//! Lays out the one buffer of lifted tables. Text comes first, so that `printf` can have a copy of just that.

use rustc_hash::FxHashMap;

use super::{Home, Placement};
use crate::analysis::{Access, Effect};
use crate::check::text_bytes;
use crate::layout::{Layout, Scalar, Type};
use crate::plan::Input;
use crate::plan::initial::{Evaluation, Initialized, invisible_slot};
use crate::plan::lifting::Lifting;
use crate::syntax::{ExprKind, Id, Init, Module, Target, TypeId, TypeKind, Variable};
use crate::text::diagnostic::Result;

/// Tables are often read as vectors.
const TABLE_ALIGN_BYTES: usize = 16;

/// A variable or a compound literal in the buffer of tables.
pub struct Entry {
    /// The variable that it is, or in whose initialiser it is.
    owner: Id<Variable>,
    target: Target,
    ty: TypeId,
    init: Option<Init>,
    layout: Layout,
}

impl Entry {
    fn is_text(&self, module: &Module) -> bool {
        module.types.kind(module.types.innermost(self.ty)) == TypeKind::Scalar(Scalar::Char)
    }
}

/// The lifted `tables`, and the compound literals that those and the `symbols` point into.
pub fn entries(
    module: &Module,
    symbols: &[(Id<Variable>, Layout)],
    tables: &[(Id<Variable>, Layout)],
) -> Vec<Entry> {
    let mut entries = Vec::new();
    for &(owner, _) in symbols {
        add_literals(module, owner, &mut entries);
    }
    for &(owner, layout) in tables {
        let variable = &module.variables[owner];
        entries.push(Entry {
            owner,
            target: Target::Variable(owner),
            ty: variable.ty,
            init: variable.initializer.map(|it| it.value),
            layout,
        });
        add_literals(module, owner, &mut entries);
    }
    entries.sort_by_key(|entry| !entry.is_text(module));
    entries
}

fn add_literals(module: &Module, owner: Id<Variable>, entries: &mut Vec<Entry>) {
    let variable = &module.variables[owner];
    let Some(initializer) = variable.initializer else {
        return;
    };
    if !module.types.holds_pointer(variable.ty) {
        return;
    }
    for id in initializer.expressions.ids() {
        let ty = module[id].ty;
        if let ExprKind::CompoundLiteral(_, init) = module[id].kind
            && Access::of(module, id).effect == Effect::Escape
            && let Some(layout) = module.types.layout(ty)
        {
            entries.push(Entry {
                owner,
                target: Target::Literal(id),
                ty,
                init: Some(init),
                layout,
            });
        }
    }
}

/// Adds the slot of the tables, if there is anything to put in it.
pub fn place(
    input: Input<'_>,
    lifting: &Lifting,
    entries: &[Entry],
    placement: &mut Placement,
    evaluation: &mut Evaluation<'_>,
    progress: &dyn Fn(f32),
) -> Result<()> {
    let strings = if lifting.moves {
        place_strings(input, placement)?
    } else {
        Vec::new()
    };
    if entries.is_empty() && strings.is_empty() {
        return Ok(());
    }
    let position = placement.slots.len();
    let slot = input.environment.catalog.slots.len() + position;
    let size_bytes = place_entries(input, entries, slot, strings.len(), placement)?.max(1);
    let ty = Type::array(Type::Scalar(Scalar::UChar), size_bytes);
    let mut own = invisible_slot("constants", ty, strings);
    for &Entry {
        owner,
        target,
        ty,
        init,
        ..
    } in entries
    {
        let Some(init) = init else {
            continue;
        };
        let base_bytes = placement.offsets_bytes[&target];
        progress(base_bytes as f32 / size_bytes as f32);
        evaluation.write(
            Initialized {
                owner,
                ty,
                init,
                base_bytes,
            },
            position,
            &mut own,
        )?;
    }
    placement.tables = Some(slot);
    placement.slots.push(own);
    Ok(())
}

/// Returns the bytes of the string literals that become pointers. Equal strings share theirs.
fn place_strings(
    Input { module, facts, .. }: Input<'_>,
    placement: &mut Placement,
) -> Result<Vec<u8>> {
    let mut all = Vec::new();
    let mut known = FxHashMap::default();
    for &text in &facts.spaces.found.texts {
        let Some(bytes) = text_bytes(module, text) else {
            let message =
                "cannot work out the bytes of this string, which must be lifted with the tables";
            return Err(module.fault(text, message));
        };
        let offset_bytes = *known.entry(bytes).or_insert_with_key(|bytes| {
            all.extend(bytes);
            all.len() - bytes.len()
        });
        placement
            .offsets_bytes
            .insert(Target::Text(text), offset_bytes);
    }
    Ok(all)
}

/// Gives each entry an offset in `slot`, after the strings. Returns the end of the last.
fn place_entries(
    input: Input<'_>,
    entries: &[Entry],
    slot: usize,
    strings_bytes: usize,
    placement: &mut Placement,
) -> Result<usize> {
    let module = input.module;
    let most_bytes = input.environment.device.most_allocation_bytes;
    let mut end_bytes = strings_bytes;
    placement.text_bytes = strings_bytes;
    for entry in entries {
        let offset_bytes =
            end_bytes.next_multiple_of(entry.layout.align_bytes.max(TABLE_ALIGN_BYTES));
        end_bytes = offset_bytes.saturating_add(entry.layout.size_bytes);
        if end_bytes > most_bytes {
            let message = format!(
                "with this one the tables have {end_bytes} bytes, and do not fit the {most_bytes} that the device allows in one allocation"
            );
            let name = module.name_token(module.variables[entry.owner].declarator);
            return Err(module.text.fault(name, message));
        }
        placement.offsets_bytes.insert(entry.target, offset_bytes);
        if entry.is_text(module) {
            placement.text_bytes = end_bytes;
        }
        if entry.target == Target::Variable(entry.owner) {
            placement.homes[entry.owner] = Some(Home { slot, offset_bytes });
        }
    }
    Ok(end_bytes)
}
