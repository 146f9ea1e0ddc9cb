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
    /// The indices of the catalog's symbols that the program can see.
    pub symbols: &'a [usize],
    /// The Rust structs that the program can name, besides those in its symbols.
    pub types: &'a [Type],
    /// The symbols and types that hide any others of their names.
    pub preferred: Preferred<'a>,
    /// The device.
    pub device: &'a Device,
}

/// What a unit that was compiled apart has of its own.
#[derive(Clone, Serialize)]
pub struct Apart {
    /// Its options, of which only the language and the preprocessor's count. The program's macros are added to these.
    pub options: Options,
    /// In-memory headers.
    pub headers: Vec<Source>,
}

/// What a program's own crate declares.
#[derive(Clone, Copy, Default)]
pub struct Preferred<'a> {
    /// Indices into the catalog's symbols, in order.
    pub symbols: &'a [usize],
    /// Its types, besides those in its symbols.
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
        self.add_types(self.preferred.symbols, self.preferred.types, &mut structs);
        structs.prefer_these();
        self.add_types(self.symbols, self.types, &mut structs);
        structs
    }

    /// Adds the types of `symbols`, and then `types`.
    fn add_types(&self, symbols: &[usize], types: &[Type], structs: &mut StructSet) {
        for &index in symbols {
            for slot in &self.catalog.slots[self.catalog.symbols[index].slots.clone()] {
                structs.add(&slot.ty);
            }
        }
        for ty in types {
            structs.add(ty);
        }
    }

    /// What the parser needs to know of Rust's declarations, the device and the language. This may probe the driver.
    pub(crate) fn environment(
        &self,
        structs: &'a StructSet,
        driver: &mut dyn Driver,
    ) -> Result<Environment<'a>, Diagnostic> {
        let Self {
            device, options, ..
        } = *self;
        let version = options.version();
        let has_generic = has_generic_space(version, driver)?;
        let space = |is_generic| {
            if is_generic {
                Space::Generic
            } else {
                Space::Private
            }
        };
        let wants_double_literals = !options.has("-cl-single-precision-constant");
        Ok(Environment {
            catalog: self.catalog,
            symbols: self.symbols,
            preferred_symbols: self.preferred.symbols,
            structs,
            device,
            version,
            language: Language {
                default_space: space(has_generic && !options.is_raised),
                driver_space: space(has_generic || device.has_generic_default),
                has_double_literals: wants_double_literals && device.has_doubles,
            },
            rounds_literals: wants_double_literals && !device.has_doubles,
            is_for_linking: false,
        })
    }
}

/// OpenCL C 2.0 always has the generic address space. In 3.0 it is optional, and only the driver knows.
fn has_generic_space(version: Version, driver: &mut dyn Driver) -> Result<bool, Diagnostic> {
    const FEATURE: &str = "__opencl_c_generic_address_space";
    if version < Version::V3_0 {
        return Ok(version == Version::V2_0);
    }
    if !driver.macros().contains_key(FEATURE) {
        ask(driver, &[FEATURE.to_owned()])?;
    }
    Ok(matches!(driver.macros().get(FEATURE), Some(Some(_))))
}
