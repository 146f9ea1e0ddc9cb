//! Sets a kernel's hidden arguments from the store.

use std::cell::Cell;
use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use opencl_sys::*;
use parking_lot::ReentrantMutex;
use symbols_source::fault::RECORD_BYTES;
use symbols_source::pointer::REGIONS;

use super::buffers::{allocate, write};
use super::{Reach, State, Store};
use crate::driver::{Id, Owned, Raw, call, get};
use crate::error::{Result, fail};
use crate::plan::{Argument, KernelPlan};

/// One of the driver's kernels, ready to be launched.
#[derive(Clone, Copy)]
pub struct Launch<'a> {
    pub kernel: Id,
    pub queue: Raw,
    pub plan: &'a Arc<KernelPlan>,
    pub reach: &'a Reach,
    /// The version of the store that its hidden arguments were last set from. The lock keeps other threads
    /// from setting them again before the launch is enqueued.
    pub version: &'a ReentrantMutex<Cell<u64>>,
}

/// Sets an argument to a value or a handle. The kernel must be alive, and its parameter must be of that kind.
pub(super) unsafe fn set<T: ?Sized>(kernel: Id, index: usize, value: &T) -> Result {
    let start = std::ptr::from_ref(value).cast();
    // SAFETY: the caller's promise.
    unsafe {
        call!(clSetKernelArg(
            kernel.raw(),
            index as cl_uint,
            size_of_val(value),
            start
        ))
    }
}

/// Each hidden argument, with its position among all of the kernel's.
pub(super) fn positions(plan: &KernelPlan) -> impl Iterator<Item = (usize, Argument)> {
    plan.hidden
        .iter()
        .scan(plan.parameters.len(), |next, &argument| {
            let index = *next;
            *next += argument.count();
            Some((index, argument))
        })
}

impl Store {
    pub(super) fn fixed_buffer(&self, argument: Argument) -> Option<Id> {
        match argument {
            Argument::Shared => Some(self.shared.id()),
            Argument::Own(slot) => self.own[slot].as_ref().map(Owned::id),
            _ => None,
        }
    }

    /// Whether the application's buffer is all or a part of one that a kernel takes as a hidden argument. The kernel is
    /// compiled on the promise that no other pointer leads there.
    #[inline]
    pub unsafe fn is_hidden_in(&self, plan: &KernelPlan, buffer: Id) -> Result<bool> {
        if !self.is_exposed.load(Ordering::Acquire) {
            return Ok(false);
        }
        // SAFETY: the application's buffer is alive.
        let parent = unsafe {
            get!(clGetMemObjectInfo(
                buffer.raw(),
                CL_MEM_ASSOCIATED_MEMOBJECT
            ))
        }?;
        let mut hidden = plan.hidden.iter().filter_map(|&it| self.fixed_buffer(it));
        Ok(hidden.any(|own| own == buffer || own == parent))
    }

    /// Sets the hidden arguments that never change. The kernel must be alive, and be the one that `plan` describes.
    pub unsafe fn prepare(&self, kernel: Id, plan: &KernelPlan) -> Result {
        for (index, argument) in positions(plan) {
            if let Some(buffer) = self.fixed_buffer(argument) {
                // SAFETY: the parameter is a pointer.
                unsafe { set(kernel, index, &buffer) }?;
            }
        }
        let mut state = self.state.lock();
        state.regions.are_exported |= plan.exports_pointers;
        for &slot in &plan.stored_symbols {
            self.address_of(&mut state, slot)?;
        }
        Ok(())
    }

    /// Whether any buffer has a region.
    pub fn has_regions(&self) -> bool {
        self.state.lock().regions.are_in_use()
    }

    /// Sets the hidden arguments of a live kernel again, if the store has changed since `version`.
    #[inline]
    pub(super) unsafe fn update_arguments(
        &self,
        state: &State,
        launch: Launch<'_>,
        version: &Cell<u64>,
    ) -> Result {
        if version.get() == state.version {
            return Ok(());
        }
        for (index, argument) in positions(launch.plan) {
            // SAFETY: the kernel is alive, and the plan says what each parameter is.
            unsafe { self.set_argument(state, launch.kernel, index, argument) }?;
        }
        version.set(state.version);
        Ok(())
    }

    /// Gives a live kernel a record of faults that holds zeros, if it takes one.
    pub(super) unsafe fn give_record(&self, launch: Launch<'_>) -> Result<Option<Owned>> {
        let Some((index, _)) = positions(launch.plan).find(|&(_, it)| it == Argument::Fault) else {
            return Ok(None);
        };
        let unused = self.records.lock().pop();
        let record = match unused {
            Some(record) => record,
            None => {
                // SAFETY: the context outlives the store.
                let record = unsafe { allocate(self.context, RECORD_BYTES) }?;
                let queue = self.queue(&mut self.state.lock())?;
                write(queue, record.id(), 0, &[0; RECORD_BYTES])?;
                record
            }
        };
        // SAFETY: the parameter is a pointer.
        unsafe { set(launch.kernel, index, &record.id()) }?;
        Ok(Some(record))
    }

    unsafe fn set_argument(
        &self,
        state: &State,
        kernel: Id,
        index: usize,
        argument: Argument,
    ) -> Result {
        let bound = |slot: usize| match &state.bound[slot] {
            Some(binding) => Ok(binding),
            None => fail!(
                CL_INVALID_KERNEL_ARGS,
                "the kernel uses `{}`, and nothing is bound to that; call symbols_bind first",
                self.plan.symbols[slot].name
            ),
        };
        // SAFETY: each parameter is of the kind that it is given here.
        unsafe {
            match argument {
                Argument::Shared | Argument::Own(_) | Argument::Fault | Argument::Extents => Ok(()),
                Argument::Bound(slot) => set(kernel, index, &bound(slot)?.object.id()),
                Argument::Length(slot) => set(kernel, index, &bound(slot)?.length),
                Argument::Copy(slot) => match self.place(slot) {
                    Some(place) => set(kernel, index, state.copies.get(place)),
                    None => Ok(()),
                },
                Argument::Regions => {
                    let absent = if self.profile.accepts_null_buffers {
                        Id::of(null_mut())
                    } else {
                        self.shared.id()
                    };
                    let mut extents = [0; REGIONS];
                    for (number, region) in state.regions.arguments().enumerate() {
                        let (buffer, extent) = region.unwrap_or((absent, 0));
                        set(kernel, index + number, &buffer)?;
                        extents[number] = extent;
                    }
                    set(kernel, index + REGIONS, &extents)
                }
            }
        }
    }
}
