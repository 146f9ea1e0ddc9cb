//! The symbols that a program's source declares, and handles to any symbol that a program uses.

use symbols_source::layout::path::{find_part, symbol_names};
use symbols_source::layout::{Scalar, Type};
use symbols_source::{Directory, Slot, Storage, nearest, surface_pixel};

use super::Program;
use crate::error::not_found;
use crate::place::Place;
use crate::{Error, ErrorKind, Result, Symbol, SymbolType};

/// A symbol that a program declares or uses.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SymbolInfo {
    /// How kernels spell it. A function's `static` variable is `function::name`.
    pub name: String,
    /// Its type in OpenCL C, such as `float4[16]`.
    pub type_name: String,
    /// `None` if that is only known at run time.
    pub size_bytes: Option<usize>,
    /// Whether kernels can only read it.
    pub is_constant: bool,
    /// Whether the source declares it, and not Rust.
    pub is_from_source: bool,
}

/// Checks a handle to an image, a sampler or a part of a CUDA texture. The handle's type has `storage`, and is `ty` to kernels.
fn check_object_handle(slot: &Slot, storage: Option<&Storage>, ty: &Type) -> Result<()> {
    let is_same_storage = storage == Some(&slot.storage);
    let suits = match slot.storage {
        Storage::Image {
            suffix,
            format: Storage::ANY_FORMAT,
        } => {
            let has_suited_pixels = match storage {
                Some(Storage::Image { suffix: own, .. }) => {
                    suffix == *own || suffix == Storage::ANY_SUFFIX
                }
                _ => false,
            };
            has_suited_pixels && slot.ty.is_identical(ty)
        }
        Storage::Image { .. } => is_same_storage && slot.ty.is_identical(ty),
        Storage::Sampler => is_same_storage,
        _ => is_same_storage && slot.ty.has_same_values(ty),
    };
    if suits {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "`{}` is bound to an object, and its handle is of {}",
        slot.name,
        describe_object(slot)
    )))
}

/// What a slot can be bound to, for messages.
fn describe_object(slot: &Slot) -> String {
    match (&slot.storage, &slot.ty) {
        (&Storage::Image { suffix, format }, Type::Image(Some(dimensions))) => {
            let image = dimensions.rust_name();
            if format != Storage::ANY_FORMAT {
                let pixel = surface_pixel(format).unwrap_or_default();
                format!("an `{image}` whose pixels are `{pixel}`")
            } else if suffix != Storage::ANY_SUFFIX {
                format!("an `{image}` of pixels for `read_image{suffix}`")
            } else {
                format!("an `{image}`")
            }
        }
        (Storage::Sampler, _) => "a `Sampler`".to_owned(),
        _ => format!("a `Buffer<{}>`", slot.ty.innermost().rust_spelling()),
    }
}

impl Program {
    pub(super) fn slots(&self) -> impl Iterator<Item = (usize, &Slot)> + Clone {
        self.0
            .visible_slots
            .iter()
            .map(|&index| (index, self.0.globals.slot(index).1))
    }

    /// The symbols that the source declares, and then those of Rust that it uses.
    pub fn symbols(&self) -> Vec<SymbolInfo> {
        let info = |(index, slot): (usize, &Slot)| SymbolInfo {
            name: slot.name.clone(),
            type_name: slot.ty.to_string(),
            size_bytes: slot.ty.size_bytes(),
            is_constant: slot.is_constant,
            is_from_source: self.0.globals.slot(index).0.program.is_some(),
        };
        self.slots().map(info).collect()
    }

    /// A handle to a variable that the source declares, such as `__device__ int counter;`, for the usual copies.
    ///
    /// `T` must hold the same numbers at the same offsets as the declared type. `[T]` suits an array of any length, and
    /// gives a flat view of nested ones. `[u8]` suits any variable, and gives its bytes. A `bool` can also be a `u8`, and a
    /// write that would make it anything but 0 or 1 is then refused.
    ///
    /// The name can go on to a part of the variable, with members, indices and a vector's lanes: `config.at[2].y`. Then
    /// `T` is the type of that part, and the structs on the way need no mirror in Rust.
    ///
    /// An image or a sampler is an [`Image`](crate::Image) or a [`Sampler`](crate::Sampler) to bind. One in a struct is
    /// `name.member`, and one in an array is `name[2]`. A CUDA texture is an [`Image`](crate::Image) or a [`Buffer`](crate::Buffer) to bind, and `name.sampler` is an image's
    /// [`Sampler`](crate::Sampler).
    ///
    /// A function's `static` variable is `function::name`, or just `name` if there is no other. Several of one
    /// name in one function are `function::name#1`, `function::name#2` and so on, in the order of the source. An instantiation of a
    /// variable template is `name<int, 4>`, or just `name<int>` or `name` if that fits no other. Each program has its
    /// own variables, which live until it, its kernels and these handles are all dropped.
    ///
    /// ```
    /// # let rt = symbols_runtime::Runtime::new()?;
    /// let program = rt.build("__device__ int counts[] = { 1, 2, 3 }; kernel void k() { counts[0]++; }")?;
    /// let counts = program.symbol::<[i32; 3]>("counts")?;
    /// assert_eq!(rt.memcpy_from_symbol(&counts)?, [1, 2, 3]);
    /// assert_eq!(rt.memcpy_from_symbol(&program.symbol::<i32>("counts[2]")?)?, 3);
    /// # Ok::<(), symbols_runtime::Error>(())
    /// ```
    pub fn symbol<T: SymbolType + ?Sized>(&self, name: &str) -> Result<Symbol<T>> {
        let (index, symbol) = self.find_slot(name)?;
        self.handle(index, symbol, name)
    }

    /// The slot that a name leads into, and the start of the name that stands for it.
    pub(super) fn find_slot<'n>(&self, name: &'n str) -> Result<(usize, &'n str)> {
        for symbol in symbol_names(name) {
            if let Some(index) = self.slot_named(symbol)?
                && (symbol == name || !is_object(self.0.globals.slot(index).1))
            {
                return Ok((index, symbol));
            }
        }
        let is_table = |symbol: &&str| self.0.table_names.iter().any(|table| table == symbol);
        if let Some(table) = symbol_names(name).find(is_table) {
            return Err(Error::invalid(format!(
                "`{table}` is a `constant` table, which the host cannot reach; declare it `__constant__`"
            )));
        }
        let known = self.slots().map(|(_, slot)| slot.name.as_str());
        let has_likeness = |symbol: &&str| nearest(symbol, known.clone()).is_some();
        let misspelt = symbol_names(name).find(has_likeness).unwrap_or(name);
        Err(self.with_skipped_headers(not_found("symbol", misspelt, known)))
    }

    /// The slot that has this name, or whose name ends with it. It is an error if that is true of several.
    fn slot_named(&self, name: &str) -> Result<Option<usize>> {
        let directory = self.0.directory.get_or_init(|| {
            Directory::new(
                self.slots()
                    .map(|(index, slot)| (index, slot.name.as_str())),
            )
        });
        let whole_name = |index: usize| self.0.globals.slot(index).1.name.as_str();
        let namesakes = directory.find(name);
        if let Some(&index) = namesakes.iter().find(|&&it| whole_name(it) == name) {
            return Ok(Some(index));
        }
        if namesakes.len() > 1 {
            let names: Vec<_> = namesakes.iter().copied().map(whole_name).collect();
            return Err(Error::invalid(format!(
                "`{name}` could be `{}`",
                names.join("` or `")
            )));
        }
        Ok(namesakes.first().copied())
    }

    /// The handle to what `name` picks in a slot. `name` starts with `symbol`, which stands for the slot.
    pub(super) fn handle<T: SymbolType + ?Sized>(
        &self,
        index: usize,
        symbol: &str,
        name: &str,
    ) -> Result<Symbol<T>> {
        let (address, slot) = self.0.globals.slot(index);
        let is_from_source = address.program.is_some();
        let whole = Place::found(self.0.globals.clone(), index);
        let wanted = T::device_type();
        // Only a plain value or a slice has no storage of its own kind.
        let parts = T::parts();
        let storage = match &parts[..] {
            [part] if part.path.is_empty() => part
                .storage
                .as_ref()
                .filter(|&storage| *storage != Storage::Slice),
            _ => {
                return Err(Error::invalid(format!(
                    "`{name}` is no program state, and no array of objects"
                )));
            }
        };
        if is_from_source && is_object(slot) {
            check_object_handle(slot, storage, &wanted)?;
            return Ok(Symbol::new(whole));
        }
        check_copyable(slot, symbol)?;
        let (declared, offset_bytes) = find_part(slot.ty.clone(), symbol, name)
            .map_err(|message| Error::new(ErrorKind::NotFound, message))?;
        if storage.is_some() || !suits(&declared, &wanted, is_from_source) {
            return Err(mismatch(name, &declared, &wanted, is_from_source));
        }
        if symbol == name {
            return Ok(Symbol::new(whole));
        }
        let size_bytes = declared.size_bytes().unwrap_or(0);
        let part = whole.part(&name[symbol.len()..], offset_bytes, size_bytes);
        Ok(Symbol::new(part))
    }
}

fn is_object(slot: &Slot) -> bool {
    matches!(
        slot.storage,
        Storage::Buffer { .. } | Storage::Image { .. } | Storage::Sampler
    )
}

/// Refuses a slot that has no bytes for the usual copies.
fn check_copyable(slot: &Slot, name: &str) -> Result<()> {
    let kind = match slot.storage {
        Storage::Member(_) | Storage::Own | Storage::Slice => return Ok(()),
        Storage::Ragged => {
            "a `Ragged` table, so read it with `memcpy_from_symbol` and its own handle"
        }
        Storage::PerGroup | Storage::PerItem => {
            "scratch memory of each group or item, so have a kernel copy it to a buffer"
        }
        _ => {
            "bound to an object, so give its own handle to `bind` or `bound`, and copy to or from the object"
        }
    };
    Err(Error::invalid(format!("`{name}` is {kind}")))
}

/// Whether a handle of the type `wanted` can stand for a value. Only the source's can be taken as bytes.
fn suits(declared: &Type, wanted: &Type, is_from_source: bool) -> bool {
    if is_from_source
        && let Type::Array(element, length) = wanted
        && matches!(**element, Type::Scalar(Scalar::UChar))
        && (length.is_none() || *length == declared.size_bytes())
    {
        return true;
    }
    match (declared, wanted) {
        (Type::Array(row, _), Type::Array(element, None)) => {
            row.has_same_values(element) || suits(row, wanted, false)
        }
        _ => declared.has_same_values(wanted),
    }
}

fn mismatch(name: &str, declared: &Type, wanted: &Type, is_from_source: bool) -> Error {
    let in_rust = match declared.innermost() {
        Type::Struct(record) if record.as_plain().is_none() => String::new(),
        _ => format!(", which is `{}` in Rust", declared.rust_spelling()),
    };
    let difference = declared.innermost().difference(wanted.innermost());
    let advice = if is_from_source && in_rust.is_empty() {
        "; `[u8]` gives its bytes, and a longer name one of its members"
    } else {
        ""
    };
    Error::invalid(format!(
        "`{name}` is declared as `{declared}`{in_rust}, and does not match `{}`{difference}{advice}",
        wanted.rust_spelling()
    ))
}
