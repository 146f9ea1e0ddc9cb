//! Tells a checked kernel how much memory it may use. `symbols_source::extents` describes the table.

use opencl_sys::*;
use symbols_source::extents::{Extent, table};

use super::arguments::{positions, set};
use super::buffers::{allocate, write};
use super::{Launch, State, Store};
use crate::driver::{Id, Kind, Owned, get};
use crate::error::Result;
use crate::plan::{Argument, Home};

/// How many tables a store keeps for further launches.
const MOST_TABLES: usize = 64;

/// What the application has given a checked kernel.
#[derive(Default)]
pub struct Reach {
    pub parameters: Vec<Extent>,
    /// Whether the kernel may also follow pointers to memory that is not among its arguments.
    pub is_open: bool,
}

/// The extent of a buffer, which must be alive.
pub unsafe fn extent_of(buffer: Id) -> Result<Extent> {
    // SAFETY: the caller's promise.
    unsafe { get!(clGetMemObjectInfo(buffer.raw(), CL_MEM_SIZE)) }.map(Extent::of)
}

impl Store {
    /// Gives a live kernel its table, if it takes one. The result keeps that alive until the kernel is enqueued.
    pub(super) unsafe fn give_extents(
        &self,
        state: &mut State,
        launch: Launch<'_>,
    ) -> Result<Option<Owned>> {
        let Some((index, _)) = positions(launch.plan).find(|&(_, it)| it == Argument::Extents)
        else {
            return Ok(None);
        };
        let mut extents = launch.reach.parameters.clone();
        for &argument in &launch.plan.hidden {
            let buffer = match argument {
                Argument::Bound(slot)
                    if matches!(self.plan.symbols[slot].home, Home::Buffer { .. }) =>
                {
                    state.bound[slot].as_ref().map(|it| it.object.id())
                }
                _ => self.fixed_buffer(argument),
            };
            // SAFETY: the store keeps these buffers alive.
            let extent = buffer.map(|it| unsafe { extent_of(it) }).transpose()?;
            extents.resize(extents.len() + argument.count(), extent.unwrap_or_default());
        }
        let bytes = table(
            &extents,
            state.regions.addresses().collect(),
            launch.reach.is_open,
        );
        if !state.tables.contains_key(&bytes) {
            // SAFETY: the context outlives the store.
            let buffer = unsafe { allocate(self.context, bytes.len()) }?;
            write(self.queue(state)?, buffer.id(), 0, &bytes)?;
            if state.tables.len() == MOST_TABLES {
                state.tables.clear();
            }
            state.tables.insert(bytes.clone(), buffer);
        }
        let buffer = state.tables[&bytes].id();
        // SAFETY: the parameter is a pointer, and the store keeps the buffer alive.
        unsafe {
            set(launch.kernel, index, &buffer)?;
            Owned::retain(Kind::Memory, buffer.raw()).map(Some)
        }
    }
}
