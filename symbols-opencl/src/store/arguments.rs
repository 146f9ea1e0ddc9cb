//! Sets a kernel's hidden arguments from the store, and launches it.

use std::ptr::null_mut;
use std::sync::atomic::{AtomicU64, Ordering};

use opencl_sys::*;
use symbols_source::pointer::REGIONS;

use super::regions::exhausted;
use super::{State, Store};
use crate::driver::{Id, Raw, call};
use crate::error::{Result, fail};
use crate::events;
use crate::program::{Argument, Home, KernelPlan};

/// One of the driver's kernels, ready to be launched.
#[derive(Clone, Copy)]
pub struct Launch<'a> {
    pub kernel: Id,
    pub plan: &'a KernelPlan,
    /// The version of the store that its hidden arguments were last set from. Only the store's lock orders it.
    pub version: &'a AtomicU64,
}

/// Sets an argument to a value or a handle. The kernel must be alive, and its parameter must be of that kind.
unsafe fn set<T: ?Sized>(kernel: Id, index: usize, value: &T) -> Result {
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
fn positions(plan: &KernelPlan) -> impl Iterator<Item = (usize, Argument)> {
    plan.hidden
        .iter()
        .scan(plan.parameters.len(), |next, &argument| {
            let index = *next;
            *next += if argument == Argument::Regions {
                2 * REGIONS
            } else {
                1
            };
            Some((index, argument))
        })
}

impl Store {
    /// Sets the hidden arguments that never change. The kernel must be alive, and be the one that `plan` describes.
    pub unsafe fn prepare(&self, kernel: Id, plan: &KernelPlan) -> Result {
        for (index, argument) in positions(plan) {
            let buffer = match argument {
                Argument::Shared => Some(&self.shared),
                Argument::Own(slot) => self.own[slot].as_ref(),
                _ => None,
            };
            if let Some(buffer) = buffer {
                // SAFETY: the parameter is a pointer.
                unsafe { set(kernel, index, &buffer.id()) }?;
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

    /// Has `enqueue` launch one of a kernel's two forms. It is given the driver's kernel, and where to put its event.
    /// `stored` are the live buffers among the arguments that the kernel may store a pointer to.
    pub unsafe fn launch(
        &self,
        plain: Launch<'_>,
        copying: Option<Launch<'_>>,
        stored: &[Id],
        event: *mut Raw,
        enqueue: impl Fn(Raw, *mut Raw) -> Result,
    ) -> Result {
        let mut state = self.state.lock();
        for &buffer in stored {
            // SAFETY: the caller's promise.
            unsafe { self.give_region(&mut state, buffer, stored) }?;
        }
        // SAFETY: the kernels are alive, and the room for the event is the application's.
        unsafe {
            // The form with copies may need more of the device than the one whose limits the application has seen.
            if let Some(copying) = copying
                && self.has_copies(&mut state)?
                && self.run(&mut state, copying, event, &enqueue).is_ok()
            {
                return Ok(());
            }
            self.run(&mut state, plain, event, &enqueue)
        }
    }

    unsafe fn give_region(&self, state: &mut State, buffer: Id, wanted: &[Id]) -> Result {
        // SAFETY: the buffer is alive.
        if unsafe { state.address(buffer, false) }?.is_some() {
            return Ok(());
        }
        // Taking regions back waits for earlier launches, which might wait for this thread.
        if !events::may_hold_commands() || state.launches.iter().all(events::has_ended) {
            self.collect(state, None, wanted)?;
        }
        // SAFETY: as above.
        unsafe { state.address(buffer, false) }?
            .map(drop)
            .ok_or_else(exhausted)
    }

    unsafe fn run(
        &self,
        state: &mut State,
        launch: Launch<'_>,
        event: *mut Raw,
        enqueue: impl Fn(Raw, *mut Raw) -> Result,
    ) -> Result {
        if launch.version.load(Ordering::Relaxed) != state.version {
            for (index, argument) in positions(launch.plan) {
                // SAFETY: the kernel is alive, and the plan says what each parameter is.
                unsafe { self.set_argument(state, launch.kernel, index, argument) }?;
            }
            launch.version.store(state.version, Ordering::Relaxed);
        }
        let is_watched = |&argument: &Argument| match argument {
            Argument::Bound(slot) => matches!(self.plan.symbols[slot].home, Home::Sampler),
            _ => argument == Argument::Regions,
        };
        if !launch.plan.hidden.iter().any(is_watched) {
            return enqueue(launch.kernel.raw(), event);
        }
        // SAFETY: the room for the event is the application's.
        let recorded =
            unsafe { events::recorded(event, |event| enqueue(launch.kernel.raw(), event)) }?;
        events::remember(&mut state.launches, recorded);
        Ok(())
    }

    unsafe fn set_argument(
        &self,
        state: &State,
        kernel: Id,
        index: usize,
        argument: Argument,
    ) -> Result {
        let bound = |slot: usize| match &state.bound[slot] {
            Some((object, length)) => Ok((object.id(), *length)),
            None => fail!(
                CL_INVALID_KERNEL_ARGS,
                "the kernel uses `{}`, and nothing is bound to that; call symbols_bind first",
                self.plan.symbols[slot].name
            ),
        };
        // SAFETY: each parameter is of the kind that it is given here.
        unsafe {
            match argument {
                Argument::Shared | Argument::Own(_) => Ok(()),
                Argument::Bound(slot) => set(kernel, index, &bound(slot)?.0),
                Argument::Length(slot) => set(kernel, index, &bound(slot)?.1),
                Argument::Copy(slot) => match self.place(slot) {
                    Some(place) => set(kernel, index, state.copies.get(place)),
                    None => Ok(()),
                },
                Argument::Regions => {
                    let absent = match self.accepts_null_buffers {
                        true => Id::of(null_mut()),
                        false => self.shared.id(),
                    };
                    for (number, region) in state.regions.arguments().enumerate() {
                        let (buffer, extent) = region.unwrap_or((absent, 0));
                        set(kernel, index + number, &buffer)?;
                        set(kernel, index + REGIONS + number, &extent)?;
                    }
                    Ok(())
                }
            }
        }
    }
}
