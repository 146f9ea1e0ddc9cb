//! Typed handles to symbols and to their parts.

use std::fmt;
use std::ops::{Deref, RangeBounds};
use std::sync::OnceLock;

use crate::place::{Descriptor, Place, bounds};
use crate::types::Subject;
use crate::{DeviceType, Error, Plain, Result, SymbolType};

/// A device variable of type `T`, or a part of one. [`device_symbol`](crate::device_symbol) makes these.
///
/// The handle holds no value: each [`Runtime`](crate::Runtime) has its own. A handle to a struct has a handle for
/// each field, and [`at`](Self::at) and [`slice`](Self::slice) give parts of an array. Every copy takes these too.
///
/// ```
/// # use symbols_runtime::{DeviceType, Runtime, device_symbol};
/// #[derive(Clone, Copy, DeviceType)]
/// #[repr(C)]
/// struct Filter { gain: f32, taps: [f32; 4] }
///
/// #[device_symbol]
/// static FILTERS: [Filter; 2];
///
/// let rt = Runtime::new()?;
/// let second = FILTERS.at(1)?;
/// rt.memcpy_to_symbol(&second.gain, &2.0)?;
/// rt.memcpy_to_symbol(&second.taps.slice(2..)?, &[0.5, 0.25])?;
/// assert_eq!(rt.memcpy_from_symbol(&second.taps)?, [0.0, 0.0, 0.5, 0.25]);
/// # Ok::<(), symbols_runtime::Error>(())
/// ```
pub struct Symbol<T: SymbolType + ?Sized> {
    place: Place,
    fields: OnceLock<Box<T::Fields>>,
}

/// The handle of a `#[device_symbol]`.
pub const fn declared<T: SymbolType + ?Sized>(descriptor: &'static Descriptor) -> Symbol<T> {
    Symbol::new(Place::declared(descriptor))
}

impl Place {
    /// The handle of a struct's field.
    pub fn field<T: DeviceType>(&self, name: &str, offset_bytes: usize) -> Symbol<T> {
        Symbol::new(self.member(name, offset_bytes, size_of::<T>()))
    }

    /// The handle of a state struct's field, which is `part` slots after this one.
    pub fn state_field<T: SymbolType>(&self, name: &str, part: usize) -> Symbol<T> {
        Symbol::new(self.state_member(name, part))
    }

    /// What messages call the values that are read from here. `first` is the index of the first, if they are elements.
    #[inline]
    pub(crate) fn subject(&self, first: Option<usize>) -> Subject<'_> {
        Subject {
            name: self.name(),
            first,
        }
    }
}

impl<T: SymbolType + ?Sized> Symbol<T> {
    pub(crate) const fn new(place: Place) -> Self {
        Self {
            place,
            fields: OnceLock::new(),
        }
    }

    pub(crate) fn place(&self) -> &Place {
        &self.place
    }

    /// How kernels spell it.
    pub fn name(&self) -> &str {
        self.place.name()
    }
}

impl<T: Plain + ?Sized> Symbol<T> {
    /// A handle to one element of an array.
    pub fn at(&self, index: usize) -> Result<Symbol<T::Element>> {
        let name = format!("{}[{index}]", self.name());
        self.place
            .elements(name, index, Some(1), size_of::<T::Element>())
            .map(Symbol::new)
    }

    /// A handle to a range of an array's elements.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Symbol<[T::Element]>> {
        let (start, end) = bounds(range);
        let name = match end {
            Some(end) => format!("{}[{start}..{end}]", self.name()),
            None => format!("{}[{start}..]", self.name()),
        };
        if end.is_some_and(|end| end < start) {
            return Err(Error::out_of_bounds(format!(
                "the range of `{name}` ends before it starts"
            )));
        }
        let count = end.map(|end| end - start);
        self.place
            .elements(name, start, count, size_of::<T::Element>())
            .map(Symbol::new)
    }
}

impl<T: SymbolType + ?Sized> Deref for Symbol<T> {
    type Target = T::Fields;

    fn deref(&self) -> &T::Fields {
        self.fields.get_or_init(|| Box::new(T::fields(&self.place)))
    }
}

impl<T: SymbolType + ?Sized> Clone for Symbol<T> {
    fn clone(&self) -> Self {
        Self::new(self.place.clone())
    }
}

impl<T: SymbolType + ?Sized> fmt::Debug for Symbol<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Symbol<{}>({})", std::any::type_name::<T>(), self.name())
    }
}
