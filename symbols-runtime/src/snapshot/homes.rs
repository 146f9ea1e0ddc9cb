//! Chooses the memory that each of a snapshot's blocks is restored to.
//!
//! Memory that a symbol has now is used again wherever it has the right size, so that the program's handles and pointers
//! to it stay valid. Any other block gets new memory.

use std::sync::Arc;

use symbols_source::Slot;
use symbols_source::layout::Type;

use super::Snapshot;
use super::manifest::{Entry, Kind, MOST_ALIGN_BYTES, Value};
use crate::Result;
use crate::driver::{Context, Format};
use crate::heap::{Allocation, View};
use crate::queue::{ImageObject, overlap};
use crate::store::{Address, Cell, Object, Storage};

/// Where a block goes.
pub enum Home {
    /// The block gets no memory of its own, because its symbol is small or has been forgotten.
    None,
    Memory(View),
    Image(ImageObject),
}

/// An entry of the snapshot, with the slot that it is for.
#[derive(Clone, Copy)]
pub struct Matched<'a> {
    pub entry: &'a Entry,
    pub address: Address,
    pub slot: &'a Slot,
}

impl Matched<'_> {
    fn cell<'s>(&self, storage: &'s mut Storage) -> &'s mut Cell {
        let store = storage.stores.of(self.address);
        &mut store.expect("the slot was found in this call").cells[self.address.index]
    }
}

/// What the choice for one block depends on.
pub struct Chooser<'a> {
    pub snapshot: &'a Snapshot,
    pub block: usize,
    /// The entries that have the block.
    pub users: &'a [Matched<'a>],
    /// The homes of the earlier blocks.
    pub taken: &'a [Home],
    pub context: &'a Arc<Context>,
}

impl Chooser<'_> {
    pub fn choose(&self, storage: &mut Storage) -> Result<Home> {
        let Some((first, others)) = self.users.split_first() else {
            return Ok(Home::None);
        };
        if !others.iter().all(|it| can_share(first.entry, it.entry)) {
            return Err(first.entry.corrupt());
        }
        let reused = match (first.cell(storage), &first.entry.value) {
            (Cell::Member(_), _) => return Ok(Home::None),
            (Cell::Direct(direct), _) => direct.reusable(self.size_bytes()),
            (_, Value::Buffer { .. }) => return self.buffer(storage).map(Home::Memory),
            (_, &Value::Image { size, order, .. }) => {
                return self.image(first, size, order, storage).map(Home::Image);
            }
            _ => None,
        };
        let view = match reused {
            Some(allocation) => View {
                allocation,
                bytes: 0..self.size_bytes(),
            },
            None => self.allocate(0)?,
        };
        Ok(Home::Memory(view))
    }

    fn size_bytes(&self) -> usize {
        self.snapshot.blocks[self.block].len()
    }

    /// New memory, in which the block starts at `skew_bytes`.
    fn allocate(&self, skew_bytes: usize) -> Result<View> {
        let end_bytes = skew_bytes + self.size_bytes();
        Ok(View {
            allocation: Allocation::allocate(self.context, end_bytes)?,
            bytes: skew_bytes..end_bytes,
        })
    }

    fn buffer(&self, storage: &mut Storage) -> Result<View> {
        match self.bound_memory(storage) {
            Some(view) => Ok(view),
            None => self
                .allocate(self.snapshot.manifest.blocks[self.block].skew_bytes % MOST_ALIGN_BYTES),
        }
    }

    /// The memory that the block's symbols are bound to now, if they lie in it as they do in the block, and no other block
    /// has taken it.
    fn bound_memory(&self, storage: &mut Storage) -> Option<View> {
        let (first, others) = self.users.split_first()?;
        let whole = self.memory_around(first, storage)?;
        for user in others {
            let own = self.memory_around(user, storage)?;
            if !Arc::ptr_eq(&own.allocation, &whole.allocation) || own.bytes != whole.bytes {
                return None;
            }
        }
        let overlaps = |home: &Home| match home {
            Home::Memory(other) => {
                Arc::ptr_eq(&other.allocation, &whole.allocation)
                    && overlap(&other.bytes, &whole.bytes)
            }
            _ => false,
        };
        // A forgotten symbol's bytes would go where nothing says that they belong.
        let mut entries = self.snapshot.manifest.symbols.iter();
        let has_forgotten =
            entries.any(|it| it.is_forgotten && it.value.block() == Some(self.block));
        if has_forgotten
            || whole.bytes.end > whole.allocation.size_bytes
            || self.taken.iter().any(overlaps)
        {
            return None;
        }
        Some(whole)
    }

    /// Where the whole block would lie if this user's part of it went to the buffer that the user is bound to now.
    fn memory_around(&self, user: &Matched<'_>, storage: &mut Storage) -> Option<View> {
        let Value::Buffer { bytes, .. } = &user.entry.value else {
            return None;
        };
        let Cell::Bound(Some(Object::Buffer(view))) = user.cell(storage) else {
            return None;
        };
        if view.bytes.len() != bytes.len() {
            return None;
        }
        let start_bytes = view.bytes.start.checked_sub(bytes.start)?;
        Some(View {
            allocation: view.allocation.clone(),
            bytes: start_bytes..start_bytes + self.size_bytes(),
        })
    }

    /// An image of this size and channel order: one that a user is bound to now, or else a new one.
    fn image(
        &self,
        first: &Matched<'_>,
        size: [usize; 3],
        order: u32,
        storage: &mut Storage,
    ) -> Result<ImageObject> {
        let (Kind::Image([own_order, channel]), &Type::Image(Some(dimensions))) =
            (first.entry.kind, &first.slot.ty)
        else {
            return Err(first.entry.corrupt());
        };
        let of_pixel_type = Format {
            order: own_order,
            channel,
        };
        let format = of_pixel_type
            .in_order(order)
            .ok_or_else(|| first.entry.corrupt())?;
        for user in self.users {
            if let Cell::Bound(Some(Object::Image(image))) = user.cell(storage)
                && image.size == size
                && image.format == format
                && !self.is_taken(image)
            {
                return Ok(image.clone());
            }
        }
        ImageObject::allocate(self.context, dimensions, &size[..dimensions.axes()], format)
    }

    fn is_taken(&self, image: &ImageObject) -> bool {
        self.taken.iter().any(|home| match home {
            Home::Image(other) => Arc::ptr_eq(&other.memory, &image.memory),
            _ => false,
        })
    }
}

/// Only buffers can have the same block, and images that are alike.
fn can_share(a: &Entry, b: &Entry) -> bool {
    match (&a.value, &b.value) {
        (Value::Buffer { .. }, Value::Buffer { .. }) => true,
        (Value::Image { size, .. }, Value::Image { size: other, .. }) => {
            size == other && a.kind == b.kind && a.shape == b.shape
        }
        _ => false,
    }
}
