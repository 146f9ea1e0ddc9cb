//! Symbols without their Rust types: which there are, what a handle refers to, and the copies that reach its value.

mod globals;
mod registry;
mod selection;
mod swap;

use std::ops::{Bound, Range, RangeBounds};
use std::sync::Arc;

use symbols_source::{Slot, Storage};

pub(crate) use self::globals::Globals;
pub(crate) use self::registry::registry;
pub use self::registry::{DEVICE_SYMBOLS, DEVICE_TYPES, Descriptor, write_header};
pub(crate) use self::selection::Selection;
use crate::store::Address;
use crate::{Error, ErrorKind, Result};

/// A symbol, or some of its bytes.
#[derive(Clone)]
pub struct Place {
    root: Root,
    /// Which of the symbol's slots it is in. Only a state struct or an array of objects has several.
    part: usize,
    offset_bytes: usize,
    /// With `None`, it reaches to the symbol's end.
    size_bytes: Option<usize>,
    /// Whether it is all of its slot, and not a member, an element or a range.
    is_whole: bool,
    /// With `None`, it has the root's name.
    name: Option<Arc<str>>,
}

#[derive(Clone)]
enum Root {
    Declared(&'static Descriptor),
    /// A slot in a program's numbering.
    Found(Arc<Globals>, usize),
    /// A symbol that `kernels!` saw and the build lacks, with the error that each use gives.
    Missing(Error),
}

impl Place {
    pub(crate) const fn declared(descriptor: &'static Descriptor) -> Self {
        Self::whole(Root::Declared(descriptor))
    }

    pub(crate) fn found(globals: Arc<Globals>, slot: usize) -> Self {
        Self::whole(Root::Found(globals, slot))
    }

    pub(crate) fn missing(name: &str, cause: Error) -> Self {
        Self {
            name: Some(name.into()),
            ..Self::whole(Root::Missing(cause))
        }
    }

    const fn whole(root: Root) -> Self {
        Self {
            root,
            part: 0,
            offset_bytes: 0,
            size_bytes: None,
            is_whole: true,
            name: None,
        }
    }

    /// A struct's field.
    pub(crate) fn member(&self, name: &str, offset_bytes: usize, size_bytes: usize) -> Self {
        self.part(&format!(".{name}"), offset_bytes, size_bytes)
    }

    /// The part that a path such as `.at[2]` leads to.
    pub(crate) fn part(&self, path: &str, offset_bytes: usize, size_bytes: usize) -> Self {
        Self {
            offset_bytes: self.offset_bytes.saturating_add(offset_bytes),
            size_bytes: Some(size_bytes),
            is_whole: false,
            name: Some(format!("{}{path}", self.name()).into()),
            ..self.clone()
        }
    }

    /// A state struct's field, which is `part` slots after this one.
    pub(crate) fn state_member(&self, name: &str, part: usize) -> Self {
        Self {
            part: self.part + part,
            name: Some(format!("{}.{name}", self.name()).into()),
            ..self.clone()
        }
    }

    /// The element of an array of objects, or the field of a state struct, that is `part` slots after this one.
    pub(crate) fn nth_part(&self, part: usize) -> Result<Self> {
        let place = Self {
            part: self.part + part,
            ..self.clone()
        };
        Ok(Self {
            name: Some(place.slot()?.1.name.as_str().into()),
            ..place
        })
    }

    fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// Where it starts in its slot.
    fn offset_bytes(&self) -> usize {
        self.offset_bytes
    }

    /// Whether it is all of a symbol whose length is set at run time.
    pub(crate) fn is_resizable(&self) -> bool {
        self.is_whole
            && self
                .slot()
                .is_ok_and(|(_, slot)| slot.storage == Storage::Slice)
    }

    #[inline]
    pub(crate) fn check_transferable(&self) -> Result<()> {
        if self.slot()?.1.is_scratch {
            let message = format!(
                "`{}` is a `scratch` symbol, which is never copied to or from the host",
                self.name()
            );
            return Err(Error::invalid(message));
        }
        Ok(())
    }

    /// Whether its slot has bytes that can only be 0 or 1, and that its handle's type may not know of.
    #[inline]
    pub(crate) fn holds_bool(&self) -> bool {
        matches!(&self.root, Root::Found(globals, slot) if globals.slot(*slot).1.ty.holds_bool())
    }

    /// The part that is `count` elements from `index` on, or all the rest.
    pub(crate) fn elements(
        &self,
        name: String,
        index: usize,
        count: Option<usize>,
        element_bytes: usize,
    ) -> Result<Self> {
        let whole_bytes = self.slot()?.1.ty.size_bytes().unwrap_or(usize::MAX);
        let bytes = self.select(whole_bytes, index, count, element_bytes)?;
        let has_end = count.is_some() || self.size_bytes.is_some();
        Ok(Self {
            offset_bytes: bytes.start,
            size_bytes: has_end.then_some(bytes.len()),
            is_whole: false,
            name: Some(name.into()),
            ..self.clone()
        })
    }

    pub(crate) fn name(&self) -> &str {
        match (&self.name, &self.root) {
            (Some(name), _) => name,
            (None, Root::Declared(descriptor)) => descriptor.name,
            (None, Root::Found(globals, slot)) => &globals.slot(*slot).1.name,
            (None, Root::Missing(_)) => "",
        }
    }

    /// The slot that it is in.
    #[inline]
    pub(crate) fn slot(&self) -> Result<(Address, &Slot)> {
        let descriptor = match &self.root {
            Root::Declared(descriptor) => descriptor,
            Root::Found(globals, slot) => return Ok(globals.slot(*slot)),
            Root::Missing(cause) => return Err(cause.clone()),
        };
        let slots = &registry().catalog.slots;
        let unlinked = || {
            let message = format!(
                "`{}` is declared in a separately linked library, which has its own symbols",
                descriptor.path
            );
            Error::new(ErrorKind::NotFound, message)
        };
        let index = *descriptor.first_slot.get().ok_or_else(unlinked)? + self.part;
        Ok((Address::in_rust(index), &slots[index]))
    }

    /// The bytes of `count` elements from `index` on, or of all the rest, in a slot that has `whole_bytes`.
    pub(crate) fn select(
        &self,
        whole_bytes: usize,
        index: usize,
        count: Option<usize>,
        element_bytes: usize,
    ) -> Result<Range<usize>> {
        let rest_bytes = whole_bytes
            .checked_sub(self.offset_bytes)
            .filter(|&rest| rest >= self.size_bytes.unwrap_or(0));
        let Some(rest_bytes) = rest_bytes else {
            let message = format!(
                "`{}` is out of bounds: the symbol has {whole_bytes} bytes",
                self.name()
            );
            return Err(Error::out_of_bounds(message));
        };
        let length = self.size_bytes.unwrap_or(rest_bytes) / element_bytes.max(1);
        let bytes = element_range(length, index, count, element_bytes, Some(self))?;
        Ok(self.offset_bytes + bytes.start..self.offset_bytes + bytes.end)
    }
}

/// The bytes of `count` elements from `index` on, or of all the rest, among the `length` elements of `symbol`, or
/// else of a buffer.
pub fn element_range(
    length: usize,
    index: usize,
    count: Option<usize>,
    element_bytes: usize,
    symbol: Option<&Place>,
) -> Result<Range<usize>> {
    let count = count.unwrap_or(length.saturating_sub(index));
    if let Some(end) = index.checked_add(count)
        && end <= length
    {
        return Ok(index * element_bytes..end * element_bytes);
    }
    Err(no_room(length, index, count, element_bytes, symbol))
}

#[cold]
fn no_room(
    length: usize,
    index: usize,
    count: usize,
    element_bytes: usize,
    symbol: Option<&Place>,
) -> Error {
    let end_if_bytes = (index / element_bytes.max(1)).checked_add(count);
    let seems_bytes = index >= length
        && index.is_multiple_of(element_bytes)
        && end_if_bytes.is_some_and(|end| end <= length);
    let advice = if length == 0 && symbol.is_some() {
        "; a symbol of type `[T]` gets its length from `memcpy_to_symbol` or `resize_symbol`"
    } else if seems_bytes {
        "; an index counts elements, not bytes"
    } else {
        ""
    };
    let name = match symbol {
        Some(place) => format!("`{}`", place.name()),
        None => "the buffer".to_owned(),
    };
    let plural = if count == 1 { "" } else { "s" };
    Error::out_of_bounds(format!(
        "{name} has {length}, so there is no room for {count} element{plural} from index {index}{advice}"
    ))
}

/// The first index of a range, and the one after its last if it has one.
pub fn bounds(range: impl RangeBounds<usize>) -> (usize, Option<usize>) {
    let start = match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(&before) => before.saturating_add(1),
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&last) => Some(last.saturating_add(1)),
        Bound::Excluded(&end) => Some(end),
        Bound::Unbounded => None,
    };
    (start, end)
}
