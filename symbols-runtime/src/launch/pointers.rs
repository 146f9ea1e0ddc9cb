//! Sets the hidden arguments of a kernel that loads or stores pointers.
//!
//! A stored pointer is a region and an offset, so such a kernel is given each region's memory, and then one vector with
//! all their extents. Nothing says where its pointers lead, so it counts as using everything whose address has been taken.

use symbols_source::KernelPlan;
use symbols_source::pointer::REGIONS;

use super::args::{Args, Argument};
use crate::place::Globals;
use crate::queue::{Access, Bindings, Encoder};
use crate::store::{Address, Storage, StoreKey};
use crate::{Error, Result};

pub struct RegionArguments {
    /// The position of the first region among all the kernel's arguments.
    index: usize,
    /// Whether the kernel may write through a stored pointer.
    may_write: bool,
    /// The slots that the kernel may store a pointer to.
    stored_slots: Vec<Address>,
    /// The positions of the user's arguments that the kernel may store.
    stored_parameters: Vec<usize>,
}

impl RegionArguments {
    pub fn new(index: usize, plan: &KernelPlan, globals: &Globals) -> Option<Self> {
        let used = plan.pointers.as_ref()?;
        let address = |&slot: &usize| globals.slot(slot).0;
        Some(Self {
            index,
            may_write: used.may_write,
            stored_slots: used.stored_slots.iter().map(address).collect(),
            stored_parameters: used.stored_parameters.clone(),
        })
    }

    /// Gives an address to all that the kernel may store a pointer to. That moves memory, so it comes before any
    /// argument is set.
    pub fn prepare(
        &self,
        storage: &mut Storage,
        encoder: &mut Encoder,
        args: &dyn Args,
    ) -> Result<()> {
        for &slot in &self.stored_slots {
            storage.address(encoder, slot)?;
        }
        // Missing and foreign arguments are passed over here, and refused when they are set.
        for &position in &self.stored_parameters {
            if position >= args.count() {
                continue;
            }
            let explain = |error: Error| {
                error.context(format_args!("it may store argument {}", position + 1))
            };
            match args.get(position).0 {
                Argument::Buffer(view, _) if view.check_context(encoder.context).is_ok() => {
                    storage
                        .regions
                        .address(&view.allocation, 0)
                        .map_err(explain)?;
                }
                Argument::Symbol(place, _) => {
                    storage.address(encoder, place.slot()?.0).map_err(explain)?;
                }
                _ => {}
            }
        }
        storage.regions.settle(encoder)
    }

    /// Sets the regions and their extents, on the assumption that the kernel is about to run.
    pub fn set(
        &self,
        storage: &mut Storage,
        encoder: &mut Encoder,
        bindings: &mut Bindings,
    ) -> Result<()> {
        self.use_small_symbols(storage, encoder, bindings)?;
        let mut extents = [0_u64; REGIONS];
        for (region, extent) in extents.iter_mut().enumerate() {
            let index = self.index + region;
            let Some((memory, own_extent)) = storage.regions.get(region) else {
                set_absent(index, storage, encoder, bindings)?;
                continue;
            };
            if region == 0 {
                bindings.set_untouched(index, &memory, 0)?;
            } else {
                bindings.set_memory(index, &memory, self.may_write)?;
            }
            *extent = own_extent;
        }
        // SAFETY: the parameter is a vector of that many `ulong`s.
        unsafe { bindings.set_value(self.index + REGIONS, bytemuck::bytes_of(&extents)) }
    }

    /// Sends the staged writes of the small symbols whose address has been taken, in every instance and program.
    #[inline]
    fn use_small_symbols(
        &self,
        storage: &mut Storage,
        encoder: &mut Encoder,
        bindings: &mut Bindings,
    ) -> Result<()> {
        let access = if self.may_write {
            Access::Update
        } else {
            Access::Read
        };
        for (key, store) in storage.stores.all() {
            let small = &mut store.small;
            if small.exposed().is_empty() {
                continue;
            }
            let allocation = small
                .flushed_where_exposed(encoder, &mut storage.utility, self.may_write)?
                .clone();
            // The first struct is region 0, of which only these symbols count as used. The other regions count whole.
            if key == StoreKey::FIRST {
                allocation.with(|memory, _| {
                    for bytes in small.exposed() {
                        bindings.touch(memory, bytes.clone(), access);
                    }
                });
            }
        }
        Ok(())
    }
}

/// Sets a hidden pointer that the kernel will not follow.
// A kernel that follows pointers needs this for most of its eight regions, at every launch.
#[inline(always)]
pub fn set_absent(
    index: usize,
    storage: &mut Storage,
    encoder: &Encoder,
    bindings: &mut Bindings,
) -> Result<()> {
    if encoder.context.device.profile.accepts_null_buffers {
        bindings.set_null(index)
    } else {
        bindings.set_untouched(index, storage.placeholder(encoder.context)?, 0)
    }
}
