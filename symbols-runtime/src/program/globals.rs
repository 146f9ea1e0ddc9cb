//! The symbols that a program's source declares, and handles to any symbol that a program uses.

use std::collections::HashMap;
use std::sync::Arc;

use symbols_source::layout::{Scalar, Type};
use symbols_source::{ProgramSlot, Slot, Storage, surface_pixel};

use super::Program;
use crate::error::not_found;
use crate::launch::rust_spelling;
use crate::queue::{Memory, run_alone};
use crate::symbol::{Place, without_arguments};
use crate::{Error, Result, Symbol, SymbolType, driver};

/// Runs the kernel that works out the initial values that the host could not, and puts them in their places.
pub fn evaluate_on_device(
    context: &Arc<driver::Context>,
    program: &driver::Program,
    kernel: &str,
    slots: &mut [ProgramSlot],
) -> Result<()> {
    let Some(size_bytes) = slots
        .iter()
        .flat_map(|own| &own.patches)
        .map(|patch| patch.from.end)
        .max()
    else {
        return Ok(());
    };
    let (mut kernel, memory) = (
        program.kernel(kernel)?,
        Memory::allocate(context, size_bytes)?,
    );
    kernel.set_mem(0, Some(&memory.mem))?;
    // SAFETY: the kernel only stores constants, at the offsets that the patches name.
    let [values] = unsafe { run_alone(context, &kernel, [&memory]) }?;
    for ProgramSlot {
        initial, patches, ..
    } in slots
    {
        for patch in patches {
            let to = patch.to_bytes..patch.to_bytes + patch.from.len();
            initial.resize(initial.len().max(to.end), 0);
            initial[to].copy_from_slice(&values[patch.from.clone()]);
        }
    }
    Ok(())
}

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

/// Without the function or the namespace that a variable is in, and without a template's arguments.
fn short_name(name: &str) -> &str {
    without_arguments(name)
        .rsplit("::")
        .next()
        .unwrap_or_default()
}

fn unqualified(name: &str) -> &str {
    &name[without_arguments(name).len() - short_name(name).len()..]
}

/// Whether `name` is `whole` with a qualifier or a template's arguments left out. Spaces do not count.
fn abbreviates(name: &str, whole: &str) -> bool {
    [whole, unqualified(whole)]
        .into_iter()
        .flat_map(|form| [form, without_arguments(form)])
        .any(|form| form.replace(' ', "") == name.replace(' ', ""))
}

/// Checks a handle to an image, a sampler or a part of a CUDA texture, whose type has this storage and is `ty` to kernels.
fn check_texture(slot: &Slot, storage: Option<&Storage>, ty: &Type) -> Result<()> {
    let (suits, needed) = match (&slot.storage, &slot.ty) {
        (own @ Storage::Image { format, .. }, Type::Image(Some(dimensions)))
            if *format != Storage::ANY_FORMAT =>
        {
            (
                storage == Some(own) && slot.ty.is_identical(ty),
                format!(
                    "an `{}` whose pixels are `{}`",
                    dimensions.rust_name(),
                    surface_pixel(*format).unwrap_or_default()
                ),
            )
        }
        (Storage::Image { suffix, .. }, Type::Image(Some(dimensions))) => (
            matches!(storage, Some(Storage::Image { suffix: own, .. }) if own == suffix || *suffix == Storage::ANY_SUFFIX)
                && slot.ty.is_identical(ty),
            match *suffix {
                Storage::ANY_SUFFIX => format!("an `{}`", dimensions.rust_name()),
                _ => format!(
                    "an `{}` of pixels for `read_image{suffix}`",
                    dimensions.rust_name()
                ),
            },
        ),
        (Storage::Sampler, _) => (storage == Some(&Storage::Sampler), "a `Sampler`".to_owned()),
        (own, _) => (
            storage == Some(own) && slot.ty.has_same_values(ty),
            format!("a `Buffer<{}>`", rust_spelling(slot.ty.innermost())),
        ),
    };
    suits.then_some(()).ok_or_else(|| {
        Error::invalid(format!(
            "`{}` is bound to an object, and its handle is of {needed}",
            slot.name
        ))
    })
}

impl Program {
    fn slots(&self) -> impl Iterator<Item = (usize, &Slot)> + Clone {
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
    /// An image or a sampler is an [`Image`](crate::Image) or a [`Sampler`](crate::Sampler) to bind. One in a struct is
    /// `name.member`, and one in an array is `name[2]`. A CUDA texture is an [`Image`](crate::Image) or a [`Buffer`](crate::Buffer) to bind, and `name.sampler` is an image's
    /// [`Sampler`](crate::Sampler).
    ///
    /// A function's `static` variable is `function::name`, or just `name` if there is no other. Several of one
    /// name in one function are `function::name#1`, `function::name#2` and so on, in the order of the source. An instance of a
    /// variable template is `name<int>`, or just `name` if there is no other. Each program has its
    /// own variables, which live until it, its kernels and these handles are all dropped.
    ///
    /// ```
    /// # let rt = symbols_runtime::Runtime::new()?;
    /// let program = rt.build("__device__ int counts[] = { 1, 2, 3 }; kernel void k() { counts[0]++; }")?;
    /// let counts = program.symbol::<[i32; 3]>("counts")?;
    /// assert_eq!(rt.memcpy_from_symbol(&counts)?, [1, 2, 3]);
    /// # Ok::<(), symbols_runtime::Error>(())
    /// ```
    pub fn symbol<T: SymbolType + ?Sized>(&self, name: &str) -> Result<Symbol<T>> {
        let by_name = self.0.slots_by_name.get_or_init(|| {
            let mut by_name = HashMap::<_, Vec<_>>::new();
            self.slots().for_each(|(index, slot)| {
                by_name
                    .entry(short_name(&slot.name).to_owned())
                    .or_default()
                    .push(index)
            });
            by_name
        });
        let candidates = by_name
            .get(short_name(name))
            .into_iter()
            .flatten()
            .map(|&index| (index, self.0.globals.slot(index).1));
        let namesakes: Vec<_> = candidates
            .clone()
            .filter(|(_, slot)| abbreviates(name, &slot.name))
            .collect();
        let (index, slot) = match (
            candidates.into_iter().find(|(_, slot)| slot.name == name),
            &namesakes[..],
        ) {
            (Some(found), _) | (None, &[found]) => found,
            (None, []) if self.0.table_names.iter().any(|table| table == name) => {
                return Err(Error::invalid(format!(
                    "`{name}` is a `constant` table, which the host cannot reach; declare it `__constant__`"
                )));
            }
            (None, []) => {
                return Err(not_found(
                    "symbol",
                    name,
                    self.slots().map(|(_, slot)| unqualified(&slot.name)),
                ));
            }
            (None, _) => {
                let names: Vec<_> = namesakes
                    .iter()
                    .map(|(_, slot)| slot.name.as_str())
                    .collect();
                return Err(Error::invalid(format!(
                    "`{name}` could be `{}`",
                    names.join("` or `")
                )));
            }
        };
        let wanted = T::device_type();
        let is_from_source = self.0.globals.slot(index).0.program.is_some();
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
        if is_from_source
            && matches!(
                slot.storage,
                Storage::Buffer { .. } | Storage::Image { .. } | Storage::Sampler
            )
        {
            return check_texture(slot, storage, &wanted)
                .map(|()| Symbol::new(Place::found(self.0.globals.clone(), index)));
        }
        let suits = match (&slot.ty, &wanted) {
            _ if storage.is_some() => false,
            (declared, Type::Array(element, length))
                if is_from_source
                    && matches!(**element, Type::Scalar(Scalar::UChar))
                    && (length.is_none() || *length == declared.size_bytes()) =>
            {
                true
            }
            (Type::Array(row, _), Type::Array(element, None)) => {
                let mut levels = std::iter::successors(Some(row), |ty| {
                    if let Type::Array(inner, _) = &***ty {
                        Some(inner)
                    } else {
                        None
                    }
                });
                levels.any(|declared| declared.has_same_values(element))
            }
            (declared, _) => declared.has_same_values(&wanted),
        };
        let kind = match slot.storage {
            Storage::Member(_) | Storage::Own | Storage::Slice => None,
            Storage::Ragged => {
                Some("a `Ragged` table, so read it with `memcpy_from_symbol` and its own handle")
            }
            Storage::PerGroup | Storage::PerItem => {
                Some("scratch memory of each group or item, so have a kernel copy it to a buffer")
            }
            _ => Some(
                "bound to an object, so give its own handle to `bind` or `bound`, and copy to or from the object",
            ),
        };
        if let Some(kind) = kind {
            return Err(Error::invalid(format!("`{name}` is {kind}")));
        }
        if !suits {
            let (declared, rust, given) =
                (&slot.ty, rust_spelling(&slot.ty), rust_spelling(&wanted));
            let in_rust = if matches!(declared.innermost(), Type::Struct(_)) {
                String::new()
            } else {
                format!(", which is `{rust}` in Rust")
            };
            let difference = declared.innermost().difference(wanted.innermost());
            let advice = if is_from_source && !difference.is_empty() {
                "; `[u8]` gives its bytes"
            } else {
                ""
            };
            return Err(Error::invalid(format!(
                "`{name}` is declared as `{declared}`{in_rust}, and does not match `{given}`{difference}{advice}"
            )));
        }
        Ok(Symbol::new(Place::found(self.0.globals.clone(), index)))
    }
}
