//! Gives a pointer, an image or a sampler symbol its object.

use opencl_sys::*;

use super::buffers::write;
use super::regions::exhausted;
use super::{Binding, Place, Store, release_after};
use crate::driver::{Id, Kind, Owned, Raw, call, get};
use crate::error::{Result, fail};
use crate::objects;
use crate::plan::Home;

impl Store {
    /// Takes a reference to an object that suits a symbol, and counts its elements if it is a buffer.
    unsafe fn accept(&self, home: &Home, object: Raw) -> Result<Binding> {
        // SAFETY: the application's object is alive, and its kind is checked before it is used as one of that kind.
        unsafe {
            match home {
                Home::Sampler => {
                    objects::check_sampler(object, self.context)?;
                    let object = Owned::retain(Kind::Sampler, object)?;
                    Ok(Binding { object, length: 0 })
                }
                Home::Image(wanted) => {
                    objects::check_image(object, self.context, wanted)?;
                    let object = Owned::retain(Kind::Memory, object)?;
                    Ok(Binding { object, length: 0 })
                }
                Home::Buffer { element_bytes } => {
                    objects::check_buffer(object, self.context)?;
                    let size_bytes: usize = get!(clGetMemObjectInfo(object, CL_MEM_SIZE))?;
                    let object = Owned::retain(Kind::Memory, object)?;
                    let length = (size_bytes / element_bytes) as u64;
                    Ok(Binding { object, length })
                }
                Home::Shared { .. } | Home::Own => {
                    fail!(CL_INVALID_OPERATION, "the symbol takes no object")
                }
            }
        }
    }

    /// Gives an image, sampler or texture symbol the application's object, or nothing if that is null. Launches that have
    /// been enqueued keep the old one, as they keep their arguments.
    pub unsafe fn bind_object(&self, slot: usize, object: Raw) -> Result {
        let home = &self.plan.symbols[slot].home;
        let new = if object.is_null() {
            None
        } else {
            // SAFETY: the application's object is alive.
            Some(unsafe { self.accept(home, object) }?)
        };
        let alone = self.gate.write();
        let mut state = self.state.lock();
        let old = std::mem::replace(&mut state.bound[slot], new).map(|it| it.object);
        state.version += 1;
        if matches!(home, Home::Sampler) {
            release_after(Vec::from_iter(old), &state.launches);
            return Ok(());
        }
        // Releasing memory can wait for the device.
        drop(state);
        drop(alone);
        drop(old);
        Ok(())
    }

    /// Points the pointer at `place` to the start of the application's buffer, or makes it null.
    ///
    /// A launch that has been enqueued was given the regions as they were, so it must not find the new pointer. This
    /// therefore waits for the queue, and for the launches on any queue that follow pointers.
    pub unsafe fn bind_pointer(&self, queue: Raw, place: Place, buffer: Raw) -> Result {
        if !buffer.is_null() {
            // SAFETY: the application's object is alive.
            unsafe { objects::check_buffer(buffer, self.context) }?;
        }
        // SAFETY: the application's queue is alive.
        unsafe { call!(clFinish(queue)) }?;
        self.wait_for_launches()?;
        let _alone = self.gate.write();
        let mut state = self.state.lock();
        self.reclaim_regions(&mut state, Some(place), &[Id::of(buffer)])?;
        let address = if buffer.is_null() {
            0
        } else {
            // SAFETY: the application's buffer is alive.
            unsafe { state.address(Id::of(buffer), false) }?.ok_or_else(exhausted)?
        };
        write(
            self.queue(&mut state)?,
            place.buffer,
            place.offset_bytes,
            &address.to_le_bytes(),
        )
    }
}
