//! Where pointers are converted to and from the form in which memory holds them, which [`crate::interface::pointer`] describes.
//!
//! Which form a pointer is in follows from its type alone: every one that can point into a region is *stored* in that
//! form, wherever it is, unless it is a plain variable whose address is never taken. Loads decode and stores encode, so
//! a struct can be copied, returned or seen through `void *` as it is.
//!
//! If only its own lifted tables hold pointers, a program has those as its one region.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Input;
use super::lifting::{Fate, Lifting};
use crate::analysis::{Specialisation, addressed, bytes_call};
use crate::check::{integer, is_null};
use crate::interface::launch::Hidden;
use crate::interface::pointer::Stored;
use crate::layout::Space;
use crate::syntax::{
    Declarator, Declared, ExprId, ExprKind, Family, Id, Init, Item, Module, Table, TypeKind,
    Variable,
};
use crate::text::diagnostic::Fault;
use crate::text::names::n;

/// The stored form of the tables' first byte, where they are the one region, for pointers of 4 and of 8 bytes.
pub const POINTER_BIAS_BITS: [u64; 2] = [
    1 << 31,
    Stored {
        runtime: 0,
        region: 1,
        offset_bytes: 0,
    }
    .bits(),
];

/// A pointer that is made of an integer this close to 0, such as `(void *)-1`, is stored as it is.
pub const SENTINELS: i64 = 4096;

pub fn encoded(offset_bytes: i64, pointer_size_bytes: usize) -> u64 {
    POINTER_BIAS_BITS[usize::from(pointer_size_bytes == 8)].wrapping_add_signed(offset_bytes)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Conversion {
    /// The expression gives a stored pointer.
    Decode(ExprId),
    /// The expression's value is stored.
    Encode(ExprId),
    /// The parameter is stored, so it is encoded as the function starts.
    Parameter(Id<Declarator>),
}

#[derive(Default)]
pub struct StoredPointers {
    /// Inner expressions come first.
    pub conversions: FxHashMap<Id<Specialisation>, Vec<Conversion>>,
    /// Whether a stored pointer can also lead outside the tables.
    pub can_leave: bool,
}

impl StoredPointers {
    /// The functions that themselves have a conversion for which `is_wanted`.
    pub fn converting(
        &self,
        Input { module, facts, .. }: Input<'_>,
        is_wanted: fn(&Conversion) -> bool,
    ) -> Table<Family, bool> {
        let mut marked = module.families.blank();
        for (&specialisation, _) in self
            .conversions
            .iter()
            .filter(|(_, conversions)| conversions.iter().any(is_wanted))
        {
            marked[module.functions[facts.spaces.specialisation(specialisation).function].family] =
                true;
        }
        marked
    }
}

/// The hidden parameter that conversions go by. `tables` is the slot of the lifted tables.
pub fn regions(lifting: &Lifting, tables: Option<usize>) -> Option<Hidden> {
    if lifting.has_regions {
        Some(Hidden::Regions)
    } else {
        tables.map(Hidden::Pointer)
    }
}

struct Finder<'a> {
    input: Input<'a>,
    /// Whether `constant` pointers mingle with others, which must then all be stored alike.
    is_mixed: bool,
    moves: bool,
    has_regions: bool,
    is_addressed: Table<Variable, bool>,
}

pub fn find(input: Input<'_>, lifting: &Lifting, faults: &mut Vec<Fault>) -> StoredPointers {
    let Input { module, facts, .. } = input;
    let types = &module.types;
    if !lifting.has_regions
        && !module.variables.iter().any(|(id, variable)| {
            lifting.fates[id] == Fate::Lifted && types.holds_pointer(variable.ty)
        })
    {
        return StoredPointers::default();
    }
    let finder = Finder {
        input,
        is_mixed: lifting.has_regions
            || facts.spaces.found.mixed.is_some()
            || facts.spaces.found.has_mismatch
            || !facts.spaces.memory.read_only.is_empty(),
        moves: lifting.moves,
        has_regions: lifting.has_regions,
        is_addressed: addressed(module),
    };
    for (id, expression) in module
        .expressions
        .iter()
        .filter(|(_, expression)| !expression.context.is_unevaluated)
    {
        match expression.kind {
            ExprKind::Call { .. } => faults.extend(finder.copy_into_integer(id)),
            ExprKind::Binary(..) if lifting.has_regions => {
                faults.extend(punned_comparison(module, id))
            }
            _ => faults.extend(unknown_load(module, id)),
        }
    }
    faults.extend(unsure_null(input, lifting));
    faults.extend(facts.spaces.found.unfollowed.iter().cloned());
    let mut conversions = FxHashMap::default();
    for (item, function) in module
        .items
        .iter()
        .filter_map(|item| Some((item, item.function?)))
    {
        conversions.extend(
            facts
                .spaces
                .specialisations(function)
                .iter()
                .map(|&specialisation| (specialisation, finder.conversions(item, specialisation))),
        );
    }
    let is_constant_buffer = |&ty: &_| {
        types
            .target(ty)
            .is_some_and(|target| types.qualifiers(target).space == Some(Space::Constant))
    };
    let has_constant_buffers = module
        .kernels()
        .filter_map(|id| module.prototype(id))
        .any(|it| it.parameters.iter().any(is_constant_buffer));
    StoredPointers {
        conversions,
        can_leave: finder.is_mixed || has_constant_buffers,
    }
}

/// The error for a table with a pointer that can only be null, where the host does not know that null's bits.
fn unsure_null(
    Input {
        module,
        facts,
        environment,
        ..
    }: Input<'_>,
    lifting: &Lifting,
) -> Option<Fault> {
    let tables = module
        .variables
        .iter()
        .filter(|&(id, _)| lifting.fates[id] == Fate::Lifted);
    let (mut pending, mut records): (Vec<_>, _) = (
        tables.map(|(_, table)| table.ty).collect(),
        FxHashSet::default(),
    );
    while let Some(ty) = pending.pop() {
        if let Some(record) = module
            .types
            .record(ty)
            .filter(|&record| records.insert(record))
        {
            pending.extend(
                module.types.records[record]
                    .members
                    .iter()
                    .map(|member| member.ty),
            );
        }
    }
    let is_in_table = |declares| match declares {
        Declared::Variable(id) => lifting.fates[id] == Fate::Lifted,
        Declared::Member(record, _) => records.contains(&record),
        _ => false,
    };
    let (id, _) = module
        .declarators
        .iter()
        .filter(|_| !environment.device.has_zero_nulls)
        .find(|&(id, declarator)| {
            is_in_table(declarator.declares)
                && facts
                    .spaces
                    .of_declarator(None, id)
                    .iter()
                    .any(|space| matches!(space, Space::Private | Space::Local))
        })?;
    let message = "on this driver a table cannot hold a pointer to `private` or `local` memory, not even a null one; make it point to `constant`";
    Some(module.text.fault(module.name_token(id), message))
}

/// The error for a read through something whose type only the driver knows, which may give a stored pointer.
fn unknown_load(module: &Module, id: ExprId) -> Option<Fault> {
    let types = &module.types;
    let (base, may_be_pointer) = match module[id].kind {
        ExprKind::Deref(base) | ExprKind::Index { base, .. } => (base, true),
        ExprKind::Member { base, name, .. } if types.is_unknown(module[id].ty) => (
            base,
            types
                .records
                .iter()
                .any(|(_, record)| record.holds_pointer && record.indices.contains_key(&name)),
        ),
        _ => return None,
    };
    // A name that nothing declares is a mistake, which the driver reports.
    let is_misspelt = module.driver_name(base).is_some();
    (may_be_pointer && types.is_unknown(module[base].ty) && !is_misspelt).then(|| {
        module.fault(
            base,
            "cannot tell the type of this, which may lead to a stored pointer; cast it, or put it in a variable first",
        )
    })
}

/// The error for setting an address against an integer of a union, which may be the bits of a stored pointer.
fn punned_comparison(module: &Module, id: ExprId) -> Option<Fault> {
    let (types, ExprKind::Binary(operator, a, b)) = (&module.types, module[id].kind) else {
        return None;
    };
    let is_address = |id| matches!(module[module.inner(id)].kind, ExprKind::Cast(_, of) if types.target(module[of].ty).is_some());
    let is_punned = |id: ExprId| {
        let ExprKind::Member { base, .. } = module[module.inner(id)].kind else {
            return false;
        };
        let record = types.record(types.target(module[base].ty).unwrap_or(module[base].ty));
        record.is_some_and(|it| types.records[it].is_union && types.records[it].holds_pointer)
    };
    let is_between_integers = [a, b].iter().all(|&it| types.is_wide(module[it].ty));
    let message = "this union may hold a pointer, and this program does not store its pointers as addresses; read the pointer, and cast its value";
    ((operator.is_comparison() || operator == n::MINUS)
        && is_between_integers
        && ((is_address(a) && is_punned(b)) || (is_punned(a) && is_address(b))))
    .then(|| module.fault(id, message))
}

impl Finder<'_> {
    /// The error for a `memcpy` of a stored pointer into an integer, which would then not equal the address.
    fn copy_into_integer(&self, call: ExprId) -> Option<Fault> {
        let Input { module, facts, .. } = self.input;
        let types = &module.types;
        let [to, from, _] = bytes_call(module, call, &["memcpy", "memmove"])?;
        let pointee = |id: ExprId| Some(types.innermost(types.target(module[id].ty)?));
        let is_number = matches!(types.kind(pointee(to)?), TypeKind::Scalar(it) | TypeKind::Vector(it, _) if it.size_bytes() > 1);
        let source = pointee(from)?;
        let is_stored = |&specialisation: &Id<Specialisation>| {
            let slots = facts.spaces.of_expression(Some(specialisation), from);
            let own = slots.get(usize::from(types.is_pointer(module[from].ty)));
            self.is_stored(own.copied())
        };
        let specialisations = facts.spaces.specialisations(module[call].context.function?);
        let message = "this copies a pointer into an integer, but this program does not store its pointers as addresses; read the pointer, and cast its value";
        (is_number && types.is_pointer(source) && specialisations.iter().any(is_stored))
            .then(|| module.fault(call, message))
    }

    /// Whether a cast makes a pointer of an integer that may have been read from the bytes of a stored one. Decoding
    /// leaves an address as it is. A `void *` is left alone, since people keep plain numbers in those.
    fn may_be_punned(
        &self,
        specialisation: Id<Specialisation>,
        cast: ExprId,
        operand: ExprId,
    ) -> bool {
        let Input { module, facts, .. } = self.input;
        let types = &module.types;
        self.has_regions
            && facts.spaces.found.shows_addresses
            && types.is_wide(module[operand].ty)
            && integer(module, operand).is_none()
            && types
                .target(module[cast].ty)
                .is_some_and(|target| types.kind(target) != TypeKind::Void)
            && self.is_stored(facts.spaces.of_target(module, Some(specialisation), cast))
    }

    fn is_stored(&self, space: Option<Space>) -> bool {
        (self.moves && space == Some(Space::Constant))
            || (self.is_mixed && matches!(space, Some(Space::Global | Space::Generic)))
    }

    /// Whether the expression is a stored pointer, as it lies in memory.
    fn is_in_memory(&self, specialisation: Id<Specialisation>, id: ExprId) -> bool {
        let Input { module, facts, .. } = self.input;
        let is_object = match module[id].kind {
            ExprKind::Variable(variable, _) => {
                self.is_addressed[variable] || module.variables[variable].class.is_static()
            }
            ExprKind::Deref(_)
            | ExprKind::Index { .. }
            | ExprKind::Member { .. }
            | ExprKind::CompoundLiteral(..)
            | ExprKind::Slot(_) => true,
            ExprKind::Paren(inner)
            | ExprKind::Choice {
                chosen: Some(inner),
                ..
            } => {
                return self.is_in_memory(specialisation, inner);
            }
            _ => false,
        };
        is_object
            && module.types.is_pointer(module[id].ty)
            && self.is_stored(facts.spaces.of_target(module, Some(specialisation), id))
    }

    fn conversions(&self, item: &Item, specialisation: Id<Specialisation>) -> Vec<Conversion> {
        let Input { module, facts, .. } = self.input;
        let (spaces, mut found) = (&facts.spaces, Vec::new());
        let is_live = |id: ExprId| {
            module[id].context.function.is_some() && !module[id].context.is_unevaluated
        };
        for id in item
            .expressions
            .ids()
            .filter(|&id| is_live(id) && module.types.is_pointer(module[id].ty))
        {
            match module[id].kind {
                ExprKind::Paren(_) | ExprKind::Choice { .. } => {}
                ExprKind::Cast(_, operand) if self.may_be_punned(specialisation, id, operand) => {
                    found.push(Conversion::Decode(id))
                }
                ExprKind::Assign(_, target, _) | ExprKind::Step(target)
                    if self.is_in_memory(specialisation, target) =>
                {
                    if let ExprKind::Assign(n::ASSIGN, _, value) = module[id].kind {
                        found.push(Conversion::Encode(value));
                    }
                    found.push(Conversion::Decode(id));
                }
                _ if self.is_in_memory(specialisation, id) && is_loaded(module, id) => {
                    found.push(Conversion::Decode(id))
                }
                _ => {}
            }
        }
        let placed = &spaces.found.placed[spaces
            .found
            .placed
            .partition_point(|placed| placed.value < item.expressions.start)..];
        for &placed in placed
            .iter()
            .take_while(|placed| item.expressions.contains(placed.value))
        {
            found.extend(
                (is_live(placed.value)
                    && self.is_stored(Some(spaces.of_placed(Some(specialisation), placed))))
                .then_some(Conversion::Encode(placed.value)),
            );
        }
        for id in item.declarators.ids() {
            let Declared::Variable(variable) = module.declarators[id].declares else {
                continue;
            };
            let Variable {
                class,
                initializer,
                ty,
                ..
            } = module.variables[variable];
            if self.is_addressed[variable]
                && module.types.is_pointer(ty)
                && !class.is_static()
                && self.is_stored(
                    spaces
                        .of_declarator(Some(specialisation), id)
                        .first()
                        .copied(),
                )
            {
                found.extend(match initializer {
                    Some(initializer) => {
                        sole_value(module, initializer.value).map(Conversion::Encode)
                    }
                    None => item
                        .function
                        .filter(|&it| module.parameters(it).contains(&id))
                        .map(|_| Conversion::Parameter(id)),
                });
            }
        }
        found.retain(|conversion| !matches!(*conversion, Conversion::Encode(value) if is_null(module, value)));
        found.sort_by_key(|conversion| match *conversion {
            Conversion::Decode(id) => Some((id, false)),
            Conversion::Encode(id) => Some((id, true)),
            Conversion::Parameter(_) => None,
        });
        found
    }
}

/// Whether the value of an lvalue is taken, and not its address.
fn is_loaded(module: &Module, mut id: ExprId) -> bool {
    while let Some(parent) = module[id].parent {
        match module[parent].kind {
            ExprKind::Paren(_) | ExprKind::Choice { .. } => id = parent,
            ExprKind::AddressOf(_) => return false,
            ExprKind::Assign(_, target, _) | ExprKind::Step(target) => return target != id,
            _ => break,
        }
    }
    true
}

/// The expression in the initialiser of a scalar, which may have braces.
fn sole_value(module: &Module, init: Init) -> Option<ExprId> {
    match init {
        Init::Expr(value) => Some(value),
        _ => sole_value(module, crate::check::items(module, init).next()?.1),
    }
}
