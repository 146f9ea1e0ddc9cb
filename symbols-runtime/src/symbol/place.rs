//! What a handle refers to, without its type.

use std::ops::{Bound, Range, RangeBounds};
use std::sync::Arc;

use symbols_source::{Slot, Storage};

use super::globals::Globals;
use super::registry::{Descriptor, registry};
use crate::store::Address;
use crate::types::Subject;
use crate::{Error, ErrorKind, Result};

/// A symbol, or some of its bytes.
#[derive(Clone)]
pub struct Place {
    root: Root,
    /// Which slot of the symbol.
    part: usize,
    offset_bytes: usize,
    /// `None` reaches to the symbol's end.
    size_bytes: Option<usize>,
    /// Whether it is all of its slot, and not a member, an element or a range.
    is_whole: bool,
    /// `None` if it is the root's.
    name: Option<Arc<str>>,
}

#[derive(Clone)]
enum Root {
    Declared(&'static Descriptor),
    /// A slot in a program's numbering.
    Found(Arc<Globals>, usize),
    /// One that `kernels!` saw and the build lacks, with the error that each use gives.
    Missing(Error),
}

impl Place {
    pub(super) const fn declared(descriptor: &'static Descriptor) -> Self {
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
    pub(super) fn member(&self, name: &str, offset_bytes: usize, size_bytes: usize) -> Self {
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
    pub(super) fn state_member(&self, name: &str, part: usize) -> Self {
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

    pub(super) fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// Where it starts in its slot.
    pub(super) fn offset_bytes(&self) -> usize {
        self.offset_bytes
    }

    /// What messages call the values that are read from it. `first` is the index of the first, if they are elements.
    #[inline]
    pub(crate) fn subject(&self, first: Option<usize>) -> Subject<'_> {
        Subject {
            name: self.name(),
            first,
        }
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

    pub(super) fn elements(
        &self,
        name: String,
        index: usize,
        count: Option<usize>,
        element_bytes: usize,
    ) -> Result<Self> {
        let whole_bytes = self.slot()?.1.ty.size_bytes().unwrap_or(usize::MAX);
        let bytes = self.select(whole_bytes, index, count, element_bytes)?;
        let size_bytes = count.or(self.size_bytes).map(|_| bytes.len());
        Ok(Self {
            offset_bytes: bytes.start,
            size_bytes,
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
    match index.checked_add(count) {
        Some(end) if end <= length => Ok(index * element_bytes..end * element_bytes),
        _ => {
            let advice = match (index / element_bytes.max(1)).checked_add(count) {
                _ if length == 0 && symbol.is_some() => {
                    "; a symbol of type `[T]` gets its length from `memcpy_to_symbol` or `resize_symbol`"
                }
                Some(end)
                    if end <= length && index >= length && index.is_multiple_of(element_bytes) =>
                {
                    "; an index counts elements, not bytes"
                }
                _ => "",
            };
            let amount = if count == 1 {
                "1 element".to_owned()
            } else {
                format!("{count} elements")
            };
            let name = symbol.map_or_else(
                || "the buffer".to_owned(),
                |place| format!("`{}`", place.name()),
            );
            Err(Error::out_of_bounds(format!(
                "{name} has {length}, so there is no room for {amount} from index {index}{advice}"
            )))
        }
    }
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
