//! What a translation is given, and what follows from that before any source is read.

use serde::Serialize;

use crate::check::Environment;
use crate::interface::catalog::Catalog;
use crate::layout::{Space, StructSet, Type};
use crate::preprocess::{Driver, ask};
use crate::settings::device::Device;
use crate::settings::options::{Options, Version};
use crate::syntax::Language;
use crate::text::diagnostic::Diagnostic;
use crate::text::sources::Source;

/// A program to translate.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The main file.
    pub source: &'a Source,
    /// Further units, each in the language that its name ends with.
    pub linked: &'a [Source],
    /// The settings of each unit, the main one first, if they were compiled apart. It is empty otherwise.
    pub apart: &'a [Apart],
    /// In-memory headers.
    pub headers: &'a [Source],
    /// The build options.
    pub options: &'a Options,
    /// All Rust symbols.
    pub catalog: &'a Catalog,
    /// The indices of those that the program can see.
    pub symbols: &'a [usize],
    /// The Rust structs that the program can name, besides those in its symbols.
    pub types: &'a [Type],
    /// Those among its symbols and types that hide any others of their names.
    pub preferred: Preferred<'a>,
    /// The device.
    pub device: &'a Device,
}

/// What a unit that was compiled apart has of its own.
#[derive(Clone, Serialize)]
pub struct Apart {
    /// Only its language and the preprocessor's options count. The program's macros are added to these.
    pub options: Options,
    /// In-memory headers.
    pub headers: Vec<Source>,
}

/// What a program's own crate declares.
#[derive(Clone, Copy, Default)]
pub struct Preferred<'a> {
    /// Indices into the catalog's symbols, in order.
    pub symbols: &'a [usize],
    /// Besides those in the symbols.
    pub types: &'a [Type],
}

impl<'a> Request<'a> {
    /// One unit that sees nothing of Rust's.
    pub(crate) fn alone(source: &'a Source, options: &'a Options, device: &'a Device) -> Self {
        static EMPTY: Catalog = Catalog {
            symbols: Vec::new(),
            slots: Vec::new(),
        };
        Self {
            source,
            linked: &[],
            apart: &[],
            headers: &[],
            options,
            catalog: &EMPTY,
            symbols: &[],
            types: &[],
            preferred: Preferred::default(),
            device,
        }
    }

    /// The Rust structs that the program can name.
    pub(crate) fn structs(&self) -> StructSet {
        let mut structs = StructSet::default();
        let add = |structs: &mut StructSet, symbols: &[usize], types: &[Type]| {
            let slots = symbols
                .iter()
                .flat_map(|&index| &self.catalog.slots[self.catalog.symbols[index].slots.clone()]);
            slots
                .map(|slot| &slot.ty)
                .chain(types)
                .for_each(|ty| structs.add(ty));
        };
        add(&mut structs, self.preferred.symbols, self.preferred.types);
        structs.prefer_these();
        add(&mut structs, self.symbols, self.types);
        structs
    }

    pub(crate) fn environment(
        &self,
        structs: &'a StructSet,
        driver: &mut dyn Driver,
    ) -> Result<Environment<'a>, Diagnostic> {
        const GENERIC: &str = "__opencl_c_generic_address_space";
        let Self {
            catalog,
            symbols,
            device,
            options,
            preferred:
                Preferred {
                    symbols: preferred_symbols,
                    ..
                },
            ..
        } = *self;
        let version = options.version();
        if version >= Version::V3_0 && !driver.macros().contains_key(GENERIC) {
            ask(driver, &[GENERIC.to_owned()])?;
        }
        let has_generic = version == Version::V2_0
            || (version >= Version::V3_0 && matches!(driver.macros().get(GENERIC), Some(Some(_))));
        let language = Language {
            default_space: if has_generic && !options.is_raised {
                Space::Generic
            } else {
                Space::Private
            },
            driver_space: if has_generic || device.has_generic_default {
                Space::Generic
            } else {
                Space::Private
            },
            has_double_literals: device.has_doubles
                && !options.has("-cl-single-precision-constant"),
        };
        let rounds_literals = !device.has_doubles && !options.has("-cl-single-precision-constant");
        Ok(Environment {
            catalog,
            symbols,
            preferred_symbols,
            structs,
            device,
            version,
            language,
            rounds_literals,
            is_for_linking: false,
        })
    }
}
