//! How the source's structs and `extern` declarations relate to Rust's.
//!
//! If the source defines one of Rust's structs itself, as a header shared with C code would, the two are *twins*, and
//! become one type. A struct that only shares its name is another type, and must not be used as the Rust one.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Object, Spaces, Use};
use crate::check::Environment;
use crate::interface::catalog::Storage;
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
    let (known, mut used) = (&environment.structs.structs, StructSet::default());
    let mut exporter = Exporter::new(module, known);
    let slots = uses.iter().filter_map(|used| {
        if let Object::Slot(slot) = used.object {
            Some(slot)
        } else {
            None
        }
    });
    for slot in BTreeSet::from_iter(slots) {
        used.add(&environment.catalog.slots[slot].ty);
    }
    let mut mentioned = FxHashSet::default();
    for mention in module
        .host_mentions
        .iter()
        .filter(|mention| mentioned.insert(mention.position))
    {
        used.add(&Type::Struct(known[mention.position].clone()));
    }

    // An `extern` declaration says which of the source's structs is which of Rust's.
    let mut declared_as: FxHashMap<Id<Record>, usize> = FxHashMap::default();
    for (id, declarator) in module.declarators.iter() {
        let Declared::Symbol(symbol) = declarator.declares else {
            continue;
        };
        faults.extend(check_extern(module, environment, &mut exporter, id, symbol));
        let slot =
            environment.catalog.slots[environment.catalog.symbols[symbol].slots.clone()].first();
        let element = module.types.target(declarator.ty).unwrap_or(declarator.ty);
        if let (Some(record), Some(Type::Struct(host))) = (
            module.types.record(element),
            slot.map(|slot| slot.ty.innermost()),
        ) {
            declared_as.extend(used.position(host).map(|position| (record, position)));
        }
    }
    let (mut twins, mut taken) = (FxHashMap::default(), FxHashSet::default());
    for (id, record) in module.types.records.iter() {
        if record
            .definition()
            .is_some_and(|definition| definition.is_at_file_scope && !definition.has_definitions)
        {
            let namesakes = [record.tag, record.typedef_name]
                .into_iter()
                .flatten()
                .flat_map(|name| used.named(module.spelling(name)));
            let is_same = |&position: &usize| {
                let own = Type::Struct(exporter.record(id));
                own.has_same_members(&Type::Struct(used.structs[position].clone()))
                    && !own.leads_to(is_cudas_half)
            };
            let twin = namesakes.chain(declared_as.get(&id)).copied().find(is_same);
            twins.extend(
                twin.filter(|&position| taken.insert(position))
                    .map(|position| (id, position)),
            );
        }
    }
    let mut checked = FxHashSet::default();
    for crossing in spaces
        .found
        .crossings
        .iter()
        .filter(|crossing| checked.insert((crossing.from, crossing.to)))
    {
        let message = difference(module, &mut exporter, crossing.from, crossing.to)
            .or_else(|| difference(module, &mut exporter, crossing.to, crossing.from));
        faults.extend(message.map(|message| module.fault(crossing.value, message)));
    }
    HostStructs { used, twins }
}

/// A struct that has one is no twin: CUDA's code needs the members of its own, and reaches Rust's through casts.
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
    let (of_own, of_host) = (&module.types.records[own], &module.types.records[host]);
    let name = of_host
        .host()
        .and(of_host.tag)
        .filter(|&name| [of_own.tag, of_own.typedef_name].contains(&Some(name)))?;
    of_own.definition()?;
    let (own, host) = (
        Type::Struct(exporter.record(own)),
        Type::Struct(exporter.record(host)),
    );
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

fn check_extern(
    module: &Module,
    environment: &Environment<'_>,
    exporter: &mut Exporter<'_>,
    id: Id<Declarator>,
    symbol: usize,
) -> Option<Fault> {
    let (symbol, at) = (&environment.catalog.symbols[symbol], module.name_token(id));
    let actual = match &environment.catalog.slots[symbol.slots.clone()] {
        [slot] if slot.name == symbol.name && slot.storage != Storage::Ragged => &slot.ty,
        _ => {
            return Some(module.text.fault(
                at,
                format!(
                    "{} has no C type; use it without declaring it",
                    symbol.origin
                ),
            ));
        }
    };
    let declared = exporter.ty(module.declarators[id].ty);
    let agrees = match (&declared, actual) {
        (Type::Array(a, None), Type::Array(b, _)) => a.has_same_members(b),
        (Type::Pointer(a, _), Type::Array(b, None)) => a.ty.has_same_members(b),
        _ => declared.has_same_members(actual),
    };
    (!agrees).then(|| {
        let (name, difference) = (&symbol.name, declared.difference(actual));
        module.text.fault(
            at,
            format!(
                "`{name}` is declared here as `{declared}`, but {} is `{}`{difference}",
                symbol.origin,
                actual.rust_spelling()
            ),
        )
    })
}
