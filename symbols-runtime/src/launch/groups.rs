//! Keeps a kernel's groups within the limits that drivers do not know of. The loader layer uses this too.
//!
//! PoCL runs a whole group on one thread, with a copy of each private array for every work-item on that thread's stack.
//! It does not check that they fit, and the process crashes if they do not.
//!
//! A CUDA kernel may count on blocks of at most 1,024 threads, as one with a `__shared__` word for each of 32 warps does.
//! It may count on its `__launch_bounds__` in the same way. CUDA refuses a larger block, and a driver would run it.
//!
//! Off NVIDIA, the text for a kernel that only names `threadIdx.x` may count on no warp having both sides of a test such as
//! `threadIdx.x < 32`. In a block of 48 by 2, one warp does have both sides, so such a block is refused.

use symbols_source::{CUDA_BLOCK_THREADS, LaunchBounds, WARP_LANES};

use crate::{Device, Error, Result};

/// How many work-items a group of one kernel can have.
#[derive(Clone, Copy)]
pub struct GroupLimit {
    /// The least of the limits. A larger group is refused.
    most_items: usize,
    /// CUDA's limit, if the kernel is written in CUDA.
    most_block_threads: Option<usize>,
    /// The number of axes by which the kernel tells its warps apart, as in [`LaunchBounds`].
    ranked_axes: Option<usize>,
    most_along_first_axis: usize,
    private_bytes: usize,
    is_stricter_than_device: bool,
}

impl GroupLimit {
    /// `private_bytes` and `block_bounds` are as the kernel's plan has them.
    pub fn new(
        Device(device): &Device,
        private_bytes: usize,
        block_bounds: Option<LaunchBounds>,
    ) -> Self {
        let most_block_threads =
            block_bounds.map(|bounds| bounds.most_threads.unwrap_or(CUDA_BLOCK_THREADS));
        let ranked_axes = block_bounds.and_then(|bounds| bounds.ranked_axes);
        let is_stacked =
            device.profile.stacks_private_arrays && !device.is_gpu && private_bytes > 0;
        let stacked_items = if is_stacked {
            // The rest is left for the driver's frames and for scalars.
            thread_stack_bytes() / 8 * 7 / private_bytes
        } else {
            usize::MAX
        };
        let most_items = stacked_items.min(most_block_threads.unwrap_or(usize::MAX));
        Self {
            most_items,
            most_block_threads,
            ranked_axes,
            most_along_first_axis: device.most_group_sizes[0],
            private_bytes,
            is_stricter_than_device: most_items < device.most_group_items,
        }
    }

    /// The largest group to report for the kernel, unless the driver reports a smaller one.
    pub fn sure_items(self) -> usize {
        self.most_items
    }

    /// The local size to give the driver. This refuses groups that are too large, and chooses their size if the driver
    /// could choose one that will not do.
    #[inline]
    pub fn apply(
        self,
        global: [usize; 3],
        local: Option<[usize; 3]>,
    ) -> Result<Option<[usize; 3]>> {
        let any_size_fits = !self.is_stricter_than_device || count(global) <= self.most_items;
        let local = match local {
            Some(local) => local,
            None if any_size_fits && self.ranked_axes.is_none() => return Ok(None),
            None => {
                let most = self.most_items.min(self.most_along_first_axis);
                let divisor = (1..=most).rfind(|&items| global[0].is_multiple_of(items));
                [divisor.unwrap_or(1), 1, 1]
            }
        };
        if let Some(axes) = self.ranked_axes {
            check_warps(local, axes)?;
        }
        let items = count(local);
        if items <= self.most_items {
            return Ok(Some(local));
        }
        if let Some(most) = self.most_block_threads
            && items > most
        {
            return Err(Error::limit(format!(
                "a block of this kernel can have {most} threads, not {items}; CUDA allows 1024, or as many as \
                 `__launch_bounds__` says"
            )));
        }
        Err(Error::limit(format!(
            "each work-item has {} bytes of private arrays, and this driver keeps those of a whole group on a stack that has \
             room for {} work-items, not {items}; use smaller groups or arrays, or raise the limit with `ulimit -s`",
            self.private_bytes, self.most_items
        )))
    }
}

/// Refuses a block in which a rank over its first `axes` does not tell the warps apart.
fn check_warps(block: [usize; 3], axes: usize) -> Result<()> {
    let ranked = block[..axes].iter().copied().fold(1, usize::saturating_mul);
    if ranked == count(block) || ranked <= WARP_LANES || ranked.is_multiple_of(WARP_LANES) {
        return Ok(());
    }
    let (named, size) = match axes {
        1 => ("`threadIdx.x`", "`blockDim.x`"),
        _ => ("`threadIdx.x` and `.y`", "`blockDim.x * blockDim.y`"),
    };
    Err(Error::limit(format!(
        "this kernel tells its warps apart by {named} alone, which does not work in a block of {block:?}; make {size} a \
         multiple of {WARP_LANES}, or count the threads over all axes"
    )))
}

fn count(sizes: [usize; 3]) -> usize {
    sizes.into_iter().fold(1, usize::saturating_mul)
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
