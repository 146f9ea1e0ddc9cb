//! Keeps a translation for another process.
//!
//! A translation follows from two things. The first is its request, which is known beforehand, and is hashed into a
//! [`key`]. The second is what the search for headers finds, which is known only afterwards. So a [`Stored`] translation
//! lists each path that was tried, and is good for as long as each gives what it gave then. That includes the paths that
//! gave nothing, since a new file there would hide a header.
//!
//! serde cannot derive a form for a type: Rust's have addresses in them, and many share their parts. So a translation's types
//! are taken out of it and stored beside it, as `types` and `rust_types` describe.

mod rust_types;
mod types;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use self::rust_types::{RustTypes, describe};
use self::types::{StoredQualified, TypeTable};
use crate::pipeline::request::Request;
use crate::pipeline::translation::Translation;
pub use crate::text::sources::Lookups;
use crate::text::sources::{Lookup, Source, fingerprint_at};

/// What tells this translator from any other: a hash of its source, and whether it reads CUDA.
pub const TRANSLATOR: (&str, bool) = (env!("SOURCE_HASH"), cfg!(feature = "cuda"));

/// A hash of all that a translation is given, and of the translator. There is none if a path is not Unicode.
pub fn key(request: &Request<'_>) -> Option<u128> {
    let Request {
        source,
        linked,
        apart,
        headers,
        options,
        catalog,
        symbols,
        types,
        preferred,
        device,
    } = *request;
    let identities: Vec<_> = units(request).map(Source::identity).collect();
    let slot_types: Vec<_> = catalog.slots.iter().map(|it| describe(&it.ty)).collect();
    let named_types =
        [types, preferred.types].map(|list| Vec::from_iter(list.iter().map(describe)));
    let rust_types = RustTypes::of(request);
    let files = (source, linked, identities, apart, headers);
    let rust = (catalog, slot_types, symbols, preferred.symbols, named_types);
    let all = (
        TRANSLATOR,
        files,
        options,
        device,
        rust,
        rust_types.definitions(),
    );
    let hasher = postcard::to_io(&all, Xxh3::new()).ok()?;
    Some(hasher.digest128())
}

fn units<'a>(request: &Request<'a>) -> impl Iterator<Item = &'a Source> {
    [request.source].into_iter().chain(request.linked)
}

/// A translation in a form that serde can write and read. `T` is a [`Translation`], or a reference to one.
#[derive(Serialize, Deserialize)]
pub struct Stored<T> {
    /// The paths that were tried for each unit.
    lookups: Vec<Vec<Lookup>>,
    /// The translation, without its types and its map.
    translation: T,
    types: TypeTable,
    /// The number in `types` of each slot's type.
    slot_types: Vec<usize>,
    /// The types of the parameters of each kernel in turn.
    parameter_types: Vec<StoredQualified>,
}

impl<'t> Stored<&'t Translation> {
    /// `lookups` are those that have [watched](Source::watch) its units, in their order.
    pub fn new(translation: &'t Translation, lookups: &[Arc<Lookups>]) -> Self {
        let mut types = types::Builder::default();
        let slots = translation.slots.iter();
        let slot_types = slots.map(|own| types.add(&own.slot.ty)).collect();
        let parameters = translation.kernels.iter().flat_map(|it| &it.parameters);
        let parameter_types = parameters.map(|it| types.add_qualified(&it.ty)).collect();
        Self {
            lookups: lookups.iter().map(|unit| unit.all()).collect(),
            translation,
            types: types.finish(),
            slot_types,
            parameter_types,
        }
    }
}

impl Stored<Translation> {
    /// The translation, unless a header has changed, come or gone. The request must have the key that it was made with.
    pub fn restore(self, request: &Request<'_>) -> Option<Translation> {
        if !self.is_current(request) {
            return None;
        }
        let types = self.types.restore(request)?;
        let mut translation = self.translation;
        for (own, number) in translation.slots.iter_mut().zip(self.slot_types) {
            own.slot.ty = types.get(number)?.clone();
        }
        let kernels = translation.kernels.iter_mut();
        let parameters = kernels.flat_map(|kernel| &mut kernel.parameters);
        for (parameter, stored) in parameters.zip(self.parameter_types) {
            parameter.ty = stored.restore(&types)?;
        }
        Some(translation)
    }

    fn is_current(&self, request: &Request<'_>) -> bool {
        // Units that read the file system mostly share their headers, so each of those is read once.
        let mut in_file_system: HashMap<&Path, u128> = HashMap::new();
        for (unit, lookups) in units(request).zip(&self.lookups) {
            for Lookup { path, fingerprint } in lookups {
                let present = match &unit.disk {
                    Some(disk) => fingerprint_at(Some(&**disk), path),
                    None => *in_file_system
                        .entry(path)
                        .or_insert_with(|| fingerprint_at(None, path)),
                };
                if present != *fingerprint {
                    return false;
                }
            }
        }
        true
    }
}
