//! Copies to and from symbols.

mod bytes;
mod large_value;

use std::path::Path;

use self::large_value::{MOST_VALUE_BYTES, boxed_ok, plain_ok};
use crate::place::{Place, Selection};
use crate::types::{self, Subject, read_into, read_value, read_vec, with_bytes};
use crate::{Buffer, DeviceType, Error, ErrorKind, Plain, Ptr, Result, Stream, Symbol, SymbolType};

/// A symbol type whose whole value the host can set.
#[diagnostic::on_unimplemented(
    message = "a symbol of type `{Self}` has no value that the host can set",
    note = "only kernels write to `PerGroup` and `PerItem` memory; give their first values in a kernel"
)]
pub trait Settable: SymbolType {
    /// Whether `set` makes several calls.
    #[doc(hidden)]
    const IS_COMPOSITE: bool = true;

    /// Finds what would make `set` fail, so that a struct is set whole or not at all.
    #[doc(hidden)]
    fn check(&self, _: &Stream, _: &Place) -> Result<()> {
        Ok(())
    }

    #[doc(hidden)]
    fn set(&self, stream: &Stream, place: &Place) -> Result<()>;
}

/// A symbol type whose whole value the host can read.
#[diagnostic::on_unimplemented(
    message = "`memcpy_from_symbol` cannot read a symbol of type `{Self}`",
    note = "for a buffer or an image, read the object: `rt.download(&rt.bound(&SYMBOL)?)`, or `rt.download_image`",
    note = "for program state, read one field at a time: `rt.memcpy_from_symbol(&SYMBOL.field)`",
    note = "for `PerGroup` or `PerItem` memory, have a kernel copy it to a buffer, or print `rt.snapshot()?`"
)]
pub trait Gettable: SymbolType {
    /// What a read returns: the type itself, or a `Vec` for a slice.
    type Value;

    #[doc(hidden)]
    fn get(stream: &Stream, place: &Place) -> Result<Self::Value>;
}

#[diagnostic::do_not_recommend]
impl<T: DeviceType> Settable for T {
    const IS_COMPOSITE: bool = false;

    fn set(&self, stream: &Stream, place: &Place) -> Result<()> {
        std::slice::from_ref(self).set(stream, place)
    }
}

#[diagnostic::do_not_recommend]
impl<T: DeviceType> Gettable for T {
    type Value = T;

    fn get(stream: &Stream, place: &Place) -> Result<T> {
        const {
            let message = "this symbol is too large for the stack; read it with `memcpy_from_symbol_to_vec` or `memcpy_from_symbol_into`";
            assert!(size_of::<T>() <= MOST_VALUE_BYTES, "{}", message);
        }
        // An unoptimised frame has room for every copy of `T` in its function, so each way has a function of its own.
        if size_of::<T>() <= MOST_STACK_BYTES {
            return get_on_stack(stream, place);
        }
        let values = get_on_heap::<T>(stream, place)?;
        match boxed_ok(&values[0]) {
            Some(result) => *result,
            None => plain_ok(&values[0]),
        }
    }
}

/// The largest value that is read on the stack, where an unoptimised build keeps several copies of it.
const MOST_STACK_BYTES: usize = 64 << 10;

fn get_on_stack<T: DeviceType>(stream: &Stream, place: &Place) -> Result<T> {
    read_value(place.subject(None), |out| {
        stream.read(Selection::some::<T>(place, 0, 1), out)
    })
}

fn get_on_heap<T: DeviceType>(stream: &Stream, place: &Place) -> Result<Vec<T>> {
    read_vec(1, place.subject(None), |out| {
        stream.read(Selection::some::<T>(place, 0, 1), out)
    })
}

impl<T: DeviceType> Settable for [T] {
    const IS_COMPOSITE: bool = false;

    fn set(&self, stream: &Stream, place: &Place) -> Result<()> {
        stream.write(Selection::all::<T>(place), self)
    }
}

impl<T: DeviceType> Gettable for [T] {
    type Value = Vec<T>;

    fn get(stream: &Stream, place: &Place) -> Result<Vec<T>> {
        stream.with_length(place, size_of::<T>(), |length| {
            read_vec(length, place.subject(Some(0)), |out| {
                stream.read(Selection::all::<T>(place), out)
            })
        })
    }
}

/// # Symbols
///
/// Indices and lengths count elements. A copy that does not fit is refused whole. A write is done with its argument
/// when it returns, and a small one only notes the bytes: those go to the device together, before the next work that
/// needs them. A read waits for the work that can have changed the symbol.
impl Stream {
    /// Sets a symbol, as `cudaMemcpyToSymbol` does. A symbol of type `[T]` takes the length of `value`. To copy a
    /// slice into an array of fixed length, use [`memcpy_to_symbol_at`](Self::memcpy_to_symbol_at) with index 0.
    ///
    /// For a buffer, an image or a sampler it is the same as [`bind`](Self::bind).
    pub fn memcpy_to_symbol<T: Settable + ?Sized>(
        &self,
        symbol: &Symbol<T>,
        value: &T,
    ) -> Result<()> {
        if T::IS_COMPOSITE {
            self.as_one_call(|| value.set(self, symbol.place()))
        } else {
            value.set(self, symbol.place())
        }
    }

    /// Reads a symbol, as `cudaMemcpyFromSymbol` does.
    ///
    /// A value above 1 MiB would overflow the stack, so it does not compile. Use
    /// [`memcpy_from_symbol_to_vec`](Self::memcpy_from_symbol_to_vec).
    pub fn memcpy_from_symbol<T: Gettable + ?Sized>(&self, symbol: &Symbol<T>) -> Result<T::Value> {
        T::get(self, symbol.place())
    }

    /// Reads all the elements of an array of fixed length onto the heap. For a symbol of type `[T]` it is the same as
    /// [`memcpy_from_symbol`](Self::memcpy_from_symbol).
    pub fn memcpy_from_symbol_to_vec<T: Plain + ?Sized>(
        &self,
        symbol: &Symbol<T>,
    ) -> Result<Vec<T::Element>> {
        <[T::Element] as Gettable>::get(self, symbol.place())
    }

    /// Writes `data` into an array, from the element `index` on.
    pub fn memcpy_to_symbol_at<T: Plain + ?Sized>(
        &self,
        symbol: &Symbol<T>,
        index: usize,
        data: &[T::Element],
    ) -> Result<()> {
        self.write(
            Selection::some::<T::Element>(symbol.place(), index, data.len()),
            data,
        )
    }

    /// Fills `out` from an array, starting at the element `index`. A read that is refused leaves `out` as it was.
    pub fn memcpy_from_symbol_into<T: Plain + ?Sized>(
        &self,
        symbol: &Symbol<T>,
        index: usize,
        out: &mut [T::Element],
    ) -> Result<()> {
        let selection = Selection::some::<T::Element>(symbol.place(), index, out.len());
        read_into(out, symbol.place().subject(Some(index)), |out| {
            self.read(selection, out)
        })
    }

    /// Sets every byte of a symbol, as `cudaMemset` does. For a part, pass a [`Symbol::slice`].
    pub fn memset_symbol<T: Plain + ?Sized>(&self, symbol: &Symbol<T>, byte: u8) -> Result<()> {
        let selection = Selection::all::<T::Element>(symbol.place());
        self.ordered(|storage, encoder| storage.fill(encoder, selection, None, &[byte]))
    }

    /// Sets every element of a symbol to `value`. For a part, pass a [`Symbol::slice`].
    pub fn fill_symbol<T: Plain + ?Sized>(
        &self,
        symbol: &Symbol<T>,
        value: T::Element,
    ) -> Result<()> {
        let selection = Selection::all::<T::Element>(symbol.place());
        with_bytes(std::slice::from_ref(&value), |bytes| {
            self.ordered(|storage, encoder| storage.fill(encoder, selection, None, bytes))
        })
    }

    /// Exchanges the values of two symbols.
    ///
    /// Nothing is copied if each has memory of its own: a large or run-time-sized array, a ragged table, scratch memory
    /// or a bound object. Their lengths may then differ. An array whose address has been taken is copied all the same,
    /// so that the pointer stays with its symbol, unless its length or its number of rows changes.
    pub fn swap_symbols<T: SymbolType + ?Sized>(&self, a: &Symbol<T>, b: &Symbol<T>) -> Result<()> {
        self.ordered(|storage, encoder| storage.swap(encoder, a.place(), b.place(), T::PARTS))
            .map_err(|error| {
                error.context(format_args!(
                    "cannot swap `{}` and `{}`",
                    a.name(),
                    b.name()
                ))
            })
    }

    /// Gives a symbol of type `[T]` a new length, with every element zero. Nothing is transferred.
    ///
    /// It also takes a `PerGroup<[T]>` or a `PerItem<[T]>`, and sets the length that each group or item has.
    pub fn resize_symbol<T: DeviceType>(&self, symbol: &Symbol<[T]>, length: usize) -> Result<()> {
        let size_bytes = length.saturating_mul(size_of::<T>());
        self.ordered(|storage, encoder| {
            storage.resize(encoder, Selection::all::<T>(symbol.place()), size_bytes)
        })
    }

    /// Sets a symbol from a file that holds its raw, little-endian bytes. A symbol of type `[T]` takes its length
    /// from the file; for any other, the sizes must agree.
    pub fn memcpy_file_to_symbol<T: Plain + ?Sized>(
        &self,
        symbol: &Symbol<T>,
        path: impl AsRef<Path>,
    ) -> Result<()> {
        let name = symbol.name();
        let path = path.as_ref();
        let unreadable = |cause| {
            let message = format!("cannot read `{}` for `{name}`: {cause}", path.display());
            Error::new(ErrorKind::Io, message)
        };
        let metadata = path.metadata().map_err(unreadable)?;
        if !metadata.is_file() {
            let cause = std::io::Error::other("it is not a regular file");
            return Err(unreadable(cause));
        }
        // The size is checked before a huge file is read, and again in case the file has changed meanwhile.
        self.check_file_size(symbol, path, metadata.len())?;
        let bytes = std::fs::read(path).map_err(unreadable)?;
        self.check_file_size(symbol, path, bytes.len() as u64)?;
        let place = symbol.place();
        types::check::<T::Element>(&bytes, place.subject(Some(0))).map_err(|error| {
            error.context(format_args!("`{}` cannot be loaded", path.display()))
        })?;
        self.write(Selection::all::<T::Element>(place), &bytes)
    }

    fn check_file_size<T: Plain + ?Sized>(
        &self,
        symbol: &Symbol<T>,
        path: &Path,
        file_bytes: u64,
    ) -> Result<()> {
        let element_bytes = size_of::<T::Element>() as u64;
        let symbol_bytes = self.symbol_size(symbol)? as u64;
        let wanted = match symbol.place().is_resizable() {
            true if !file_bytes.is_multiple_of(element_bytes) => {
                format!("elements of {element_bytes}")
            }
            false if file_bytes != symbol_bytes => symbol_bytes.to_string(),
            _ => return Ok(()),
        };
        Err(Error::out_of_bounds(format!(
            "`{}` has {file_bytes} bytes, but `{}` has {wanted}",
            path.display(),
            symbol.name()
        )))
    }

    /// A symbol's size in bytes, as `cudaGetSymbolSize` gives it.
    pub fn symbol_size<T: Plain + ?Sized>(&self, symbol: &Symbol<T>) -> Result<usize> {
        self.ordered(|storage, _| storage.size_bytes(symbol.place()))
    }

    /// A pointer to a symbol's first element, as `cudaGetSymbolAddress` gives it. It is valid for as long as the symbol
    /// lives, also after a reset. One to a symbol of type `[T]` is valid until the symbol's length changes.
    pub fn symbol_address<T: Plain + ?Sized>(&self, symbol: &Symbol<T>) -> Result<Ptr<T::Element>> {
        let address = self.ordered(|storage, encoder| {
            let (slot, bytes) = storage.bytes_in_slot(symbol.place())?;
            match storage.address(encoder, slot)? {
                Some(start) => Ok(start + bytes.start as u64),
                None => Err(Error::invalid("it has no memory")),
            }
        });
        address.map(Ptr::from_bits).map_err(|error| {
            error.context(format_args!(
                "cannot take the address of `{}`",
                symbol.name()
            ))
        })
    }

    /// Copies one symbol to another, on the device. They may overlap. Their lengths must agree, unless `to` is of type
    /// `[T]` and can take the other's.
    pub fn memcpy_symbol_to_symbol<T, U>(&self, to: &Symbol<T>, from: &Symbol<U>) -> Result<()>
    where
        T: Plain + ?Sized,
        U: Plain<Element = T::Element> + ?Sized,
    {
        // Only the host can check what a `bool` is given.
        if to.place().holds_bool() {
            return self.memcpy_peer(to, self, from);
        }
        self.ordered(|storage, encoder| {
            let (memory, bytes) =
                storage.source(encoder, Selection::all::<T::Element>(from.place()))?;
            storage.copy_in(
                encoder,
                Selection::all::<T::Element>(to.place()),
                &memory,
                bytes,
            )
        })
    }

    /// Copies a symbol of another runtime to a symbol of this one, through the host, as `cudaMemcpyPeer` does.
    pub fn memcpy_peer<T, U>(&self, to: &Symbol<T>, peer: &Stream, from: &Symbol<U>) -> Result<()>
    where
        T: Plain + ?Sized,
        U: Plain<Element = T::Element> + ?Sized,
    {
        let values = peer.memcpy_from_symbol_to_vec(from)?;
        Settable::set(&values[..], self, to.place())
    }

    /// Fills a symbol from a buffer, starting at the buffer's element `index`, on the device. A symbol of type `[T]`
    /// takes all the rest of the buffer.
    pub fn memcpy_buffer_to_symbol<T: Plain + ?Sized>(
        &self,
        to: &Symbol<T>,
        from: &Buffer<T::Element>,
        index: usize,
    ) -> Result<()> {
        let action = |error: Error| error.context(format_args!("cannot fill `{}`", to.name()));
        // Only the host can check what a `bool` is given.
        if to.place().holds_bool() {
            let length = self.symbol_size(to)? / size_of::<T::Element>();
            let subject = Subject {
                first: Some(index),
                ..Subject::BUFFER
            };
            let values = read_vec(length, subject, |out| self.read_buffer(from, index, out))
                .map_err(action)?;
            return self.memcpy_to_symbol_at(to, 0, &values);
        }
        self.ordered(|storage, encoder| {
            let length = storage.size_bytes(to.place())? / size_of::<T::Element>();
            let count = if to.place().is_resizable() {
                None
            } else {
                Some(length)
            };
            let (memory, bytes) = from.select(encoder, index, count).map_err(action)?;
            storage.copy_in(
                encoder,
                Selection::all::<T::Element>(to.place()),
                &memory,
                bytes,
            )
        })
    }

    /// Copies a symbol into a buffer, from the buffer's element `index` on, on the device.
    pub fn memcpy_symbol_to_buffer<T: Plain + ?Sized>(
        &self,
        to: &Buffer<T::Element>,
        index: usize,
        from: &Symbol<T>,
    ) -> Result<()> {
        let action = |error: Error| error.context(format_args!("cannot copy `{}`", from.name()));
        self.ordered(|storage, encoder| {
            let (memory, bytes) =
                storage.source(encoder, Selection::all::<T::Element>(from.place()))?;
            let count = bytes.len() / size_of::<T::Element>();
            let (to, place) = to.select(encoder, index, Some(count)).map_err(action)?;
            encoder.copy(&memory, bytes, &to, place.start)
        })
    }
}
