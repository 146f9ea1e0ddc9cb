//! How the source's structs and `extern` declarations relate to Rust's.
//!
//! If the source defines one of Rust's structs itself, as a header shared with C code would, the two are *twins*, and
//! become one type. A struct that only shares its name is another type, and must not be used as the Rust one.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Object, Spaces, Use};
use crate::check::Environment;
use crate::interface::catalog::{Catalog, Storage};
use crate::layout::{StructSet, Type};
use crate::syntax::{Declarator, Declared, Exporter, Id, Module, Record};
use crate::text::diagnostic::Fault;

pub struct HostStructs {
    /// The Rust structs that the program needs.
    pub used: StructSet,
    /// The source's copies of them, each with the position in `used` of its twin.
    pub twins: FxHashMap<Id<Record>, usize>,
}

pub fn host_structs(
    module: &Module,
    environment: &Environment<'_>,
    uses: &[Use],
    spaces: &Spaces,
    faults: &mut Vec<Fault>,
) -> HostStructs {
    let mut exporter = Exporter::new(module, &environment.structs.structs);
    let used = used_structs(module, environment, uses);
    for (id, declarator) in module.declarators.iter() {
        if let Declared::Symbol(symbol) = declarator.declares {
            faults.extend(check_extern(module, environment, &mut exporter, id, symbol));
        }
    }
    let declared_as = declared_as(module, environment.catalog, &used);
    let twins = twins(module, &mut exporter, &used, &declared_as);
    let mut checked = FxHashSet::default();
    for crossing in &spaces.found.crossings {
        if !checked.insert((crossing.from, crossing.to)) {
            continue;
        }
        let message = difference(module, &mut exporter, crossing.from, crossing.to)
            .or_else(|| difference(module, &mut exporter, crossing.to, crossing.from));
        if let Some(message) = message {
            faults.push(module.fault(crossing.value, message));
        }
    }
    HostStructs { used, twins }
}

/// The Rust structs in the symbols that the source uses, and then those that it names.
fn used_structs(module: &Module, environment: &Environment<'_>, uses: &[Use]) -> StructSet {
    let mut slots = BTreeSet::new();
    for used in uses {
        if let Object::Slot(slot) = used.object {
            slots.insert(slot);
        }
    }
    let mut structs = StructSet::default();
    for slot in slots {
        structs.add(&environment.catalog.slots[slot].ty);
    }
    let mut mentioned = FxHashSet::default();
    for mention in &module.host_mentions {
        if mentioned.insert(mention.position) {
            let record = environment.structs.structs[mention.position].clone();
            structs.add(&Type::Struct(record));
        }
    }
    structs
}

/// An `extern` declaration of a symbol says which of the source's structs is which of the `used` ones.
fn declared_as(
    module: &Module,
    catalog: &Catalog,
    used: &StructSet,
) -> FxHashMap<Id<Record>, usize> {
    let mut positions = FxHashMap::default();
    for (_, declarator) in module.declarators.iter() {
        let Declared::Symbol(symbol) = declarator.declares else {
            continue;
        };
        let slots = &catalog.slots[catalog.symbols[symbol].slots.clone()];
        let element = module.types.target(declarator.ty).unwrap_or(declarator.ty);
        if let Some(record) = module.types.record(element)
            && let Some(slot) = slots.first()
            && let Type::Struct(host) = slot.ty.innermost()
            && let Some(position) = used.position(host)
        {
            positions.insert(record, position);
        }
    }
    positions
}

/// Pairs the source's structs with the `used` ones. Each of those gets at most one twin.
fn twins(
    module: &Module,
    exporter: &mut Exporter<'_>,
    used: &StructSet,
    declared_as: &FxHashMap<Id<Record>, usize>,
) -> FxHashMap<Id<Record>, usize> {
    let mut twins = FxHashMap::default();
    let mut taken = FxHashSet::default();
    for (id, record) in module.types.records.iter() {
        let Some(definition) = record.definition() else {
            continue;
        };
        if !definition.is_at_file_scope || definition.has_definitions {
            continue;
        }
        let names = [record.tag, record.typedef_name].into_iter().flatten();
        let namesakes = names.flat_map(|name| used.named(module.spelling(name)));
        let mut candidates = namesakes.chain(declared_as.get(&id)).copied();
        let is_same = |&position: &usize| {
            let own = Type::Struct(exporter.record(id));
            let host = Type::Struct(used.structs[position].clone());
            own.has_same_members(&host) && !own.leads_to(is_cudas_half)
        };
        if let Some(position) = candidates.find(is_same)
            && taken.insert(position)
        {
            twins.insert(id, position);
        }
    }
    twins
}

/// A struct that holds one of CUDA's halves is no twin: CUDA's code needs the members of its own, and reaches Rust's
/// through casts.
fn is_cudas_half(ty: &Type) -> bool {
    matches!(ty, Type::Struct(record) if record.as_half().is_some() || record.bfloat_name().is_some())
}

/// Why `own` cannot be used as `host`, if they are the source's and Rust's struct of one name.
fn difference(
    module: &Module,
    exporter: &mut Exporter<'_>,
    own: Id<Record>,
    host: Id<Record>,
) -> Option<String> {
    let of_own = &module.types.records[own];
    let of_host = &module.types.records[host];
    let name = of_host.tag?;
    let is_namesake = [of_own.tag, of_own.typedef_name].contains(&Some(name));
    if !is_namesake || of_host.host().is_none() || of_own.definition().is_none() {
        return None;
    }
    let own = Type::Struct(exporter.record(own));
    let host = Type::Struct(exporter.record(host));
    // Rust's values lie only where their own alignment puts them.
    let layouts = own.layout().zip(host.layout());
    let is_aligned = layouts.is_some_and(|(own, host)| own.align_bytes <= host.align_bytes);
    let is_same = is_aligned && own.accepts_value(&host);
    (!is_same).then(|| {
        format!(
            "the source's `{}` is used as Rust's, but they differ{}",
            module.spelling(name),
            own.difference(&host)
        )
    })
}

/// Checks that the `extern` declarator `id` gives a Rust symbol its own type.
fn check_extern(
    module: &Module,
    environment: &Environment<'_>,
    exporter: &mut Exporter<'_>,
    id: Id<Declarator>,
    symbol: usize,
) -> Option<Fault> {
    let symbol = &environment.catalog.symbols[symbol];
    let at = module.name_token(id);
    let actual = match &environment.catalog.slots[symbol.slots.clone()] {
        [slot] if slot.name == symbol.name && slot.storage != Storage::Ragged => &slot.ty,
        _ => {
            let message = format!(
                "{} has no C type; use it without declaring it",
                symbol.origin
            );
            return Some(module.text.fault(at, message));
        }
    };
    let declared = exporter.ty(module.declarators[id].ty);
    let agrees = match (&declared, actual) {
        (Type::Array(a, None), Type::Array(b, _)) => a.has_same_members(b),
        (Type::Pointer(a, _), Type::Array(b, None)) => a.ty.has_same_members(b),
        _ => declared.has_same_members(actual),
    };
    if agrees {
        return None;
    }
    let message = format!(
        "`{}` is declared here as `{declared}`, but {} is `{}`{}",
        symbol.name,
        symbol.origin,
        actual.rust_spelling(),
        declared.difference(actual)
    );
    Some(module.text.fault(at, message))
}
