//! Keeps a group's private arrays within the stack of the host thread that runs it.
//!
//! PoCL runs a whole group on one thread, with a copy of each private array for every work-item on that thread's stack.
//! It does not check that they fit, and the process crashes if they do not.

use crate::driver::{Device, NdRange};
use crate::{Error, Result};

/// How many work-items of one kernel fit.
#[derive(Clone, Copy)]
pub struct StackLimit {
    pub most_items: usize,
    private_bytes: usize,
}

impl StackLimit {
    pub fn new(device: &Device, private_bytes: usize) -> Self {
        let is_limited =
            device.profile.stacks_private_arrays && !device.is_gpu && private_bytes > 0;
        let most_items = if is_limited {
            // The rest is left for the driver's frames and for scalars.
            thread_stack_bytes() / 8 * 7 / private_bytes
        } else {
            usize::MAX
        };
        Self {
            most_items,
            private_bytes,
        }
    }

    /// Refuses groups that are too large. If the driver was to choose their size, this chooses one that fits.
    pub fn apply(self, mut range: NdRange, device: &Device) -> Result<NdRange> {
        if self.most_items >= device.most_group_items {
            return Ok(range);
        }
        let divides = |&items: &usize| range.global[0].is_multiple_of(items);
        let fitting = (1..=self.most_items.min(device.most_group_sizes[0])).rfind(divides);
        let local = *range.local.get_or_insert([fitting.unwrap_or(1), 1, 1]);
        let items: usize = local.iter().product();
        if items <= self.most_items {
            return Ok(range);
        }
        Err(Error::limit(format!(
            "each work-item has {} bytes of private arrays, and this driver keeps those of a whole group on a stack that has \
             room for {} work-items, not {items}; use smaller groups or arrays, or raise the limit with `ulimit -s`",
            self.private_bytes, self.most_items
        )))
    }
}

/// The size of the stack that a new thread gets if its maker asks for none.
#[cfg(unix)]
fn thread_stack_bytes() -> usize {
    use std::ffi::c_int;

    /// Larger and more aligned than any system's `pthread_attr_t`.
    type Attributes = [u64; 32];
    unsafe extern "C" {
        fn pthread_attr_init(attributes: *mut Attributes) -> c_int;
        fn pthread_attr_getstacksize(
            attributes: *const Attributes,
            size_bytes: *mut usize,
        ) -> c_int;
        fn pthread_attr_destroy(attributes: *mut Attributes) -> c_int;
    }
    let mut attributes = [0; 32];
    let mut size_bytes = LEAST_STACK_BYTES;
    // SAFETY: the attributes have room, and are only read and destroyed once they have been initialised.
    unsafe {
        if pthread_attr_init(&raw mut attributes) == 0 {
            pthread_attr_getstacksize(&raw const attributes, &raw mut size_bytes);
            pthread_attr_destroy(&raw mut attributes);
        }
    }
    size_bytes
}

#[cfg(not(unix))]
fn thread_stack_bytes() -> usize {
    LEAST_STACK_BYTES
}

/// What Windows gives a thread.
const LEAST_STACK_BYTES: usize = 1 << 20;
