//! Gives a pointer, an image or a sampler symbol its object.

use opencl_sys::*;

use super::regions::exhausted;
use super::{Place, Store, release_after, write};
use crate::driver::{Id, Kind, Owned, Raw, call, get};
use crate::error::{Error, Result, fail};
use crate::program::Home;

/// The functions that can read pixels whose channels are of this type: `f` for `read_imagef`, and so on.
fn suffix_for(channel_type: cl_channel_type) -> &'static str {
    match channel_type {
        CL_SIGNED_INT8 | CL_SIGNED_INT16 | CL_SIGNED_INT32 => "i",
        CL_UNSIGNED_INT8 | CL_UNSIGNED_INT16 | CL_UNSIGNED_INT32 => "ui",
        _ => "f",
    }
}

impl Store {
    fn check_context(&self, context: Id) -> Result {
        if context != self.context {
            fail!(
                CL_INVALID_CONTEXT,
                "the object belongs to another context than the program"
            );
        }
        Ok(())
    }

    /// Checks that the application's `object` is a memory object of this kind and of the program's context.
    unsafe fn check_memory(&self, object: Raw, kind: cl_mem_object_type, what: &str) -> Result {
        let unsuited = || Error::new(CL_INVALID_MEM_OBJECT, format!("the symbol takes {what}"));
        // SAFETY: the application's object is alive.
        unsafe {
            let own: cl_mem_object_type =
                get!(clGetMemObjectInfo(object, CL_MEM_TYPE)).map_err(|_| unsuited())?;
            if own != kind {
                return Err(unsuited());
            }
            self.check_context(get!(clGetMemObjectInfo(object, CL_MEM_CONTEXT))?)
        }
    }

    /// Takes a reference to an object that suits a symbol, and counts its elements if it is a buffer.
    unsafe fn accept(&self, home: &Home, object: Raw) -> Result<(Owned, u64)> {
        // SAFETY: the application's object is alive, and its kind is checked before it is used as one of that kind.
        unsafe {
            match home {
                Home::Sampler => {
                    let context =
                        get!(clGetSamplerInfo(object, CL_SAMPLER_CONTEXT)).map_err(|_| {
                            Error::new(CL_INVALID_SAMPLER, "the symbol takes a sampler")
                        })?;
                    self.check_context(context)?;
                    Ok((Owned::retain(Kind::Sampler, object)?, 0))
                }
                Home::Image { kind, suffix } => {
                    self.check_memory(
                        object,
                        *kind,
                        "an image with the dimensions that the source declares",
                    )?;
                    let [_, channel_type] = get!(clGetImageInfo(object, CL_IMAGE_FORMAT))?;
                    let given = suffix_for(channel_type);
                    if !suffix.is_empty() && suffix != given {
                        fail!(
                            CL_INVALID_MEM_OBJECT,
                            "the image has pixels for `read_image{given}`, and the source needs those of `read_image{suffix}`"
                        );
                    }
                    Ok((Owned::retain(Kind::Memory, object)?, 0))
                }
                Home::Buffer { element_bytes } => {
                    self.check_memory(object, CL_MEM_OBJECT_BUFFER, "a buffer")?;
                    let size_bytes: usize = get!(clGetMemObjectInfo(object, CL_MEM_SIZE))?;
                    Ok((
                        Owned::retain(Kind::Memory, object)?,
                        (size_bytes / element_bytes) as u64,
                    ))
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
        let new = match object.is_null() {
            true => None,
            // SAFETY: the application's object is alive.
            false => Some(unsafe { self.accept(home, object) }?),
        };
        let alone = self.gate.write();
        let mut state = self.state.lock();
        let old = std::mem::replace(&mut state.bound[slot], new).map(|(object, _)| object);
        state.version += 1;
        if matches!(home, Home::Sampler) {
            release_after(Vec::from_iter(old), &state.launches);
            return Ok(());
        }
        // Releasing memory can wait for the device.
        drop((state, alone));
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
            unsafe { self.check_memory(buffer, CL_MEM_OBJECT_BUFFER, "a buffer") }?;
        }
        // SAFETY: the application's queue is alive.
        unsafe { call!(clFinish(queue)) }?;
        self.wait_for_launches()?;
        let _alone = self.gate.write();
        let mut state = self.state.lock();
        self.collect(&mut state, Some(place), &[Id::of(buffer)])?;
        let address = match buffer.is_null() {
            true => 0,
            // SAFETY: the application's buffer is alive.
            false => unsafe { state.address(Id::of(buffer), false) }?.ok_or_else(exhausted)?,
        };
        write(
            self.queue(&mut state)?,
            place.buffer,
            place.offset_bytes,
            &address.to_le_bytes(),
        )
    }
}
