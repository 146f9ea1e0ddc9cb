//! Memory for a large file that is read whole.
//!
//! Most of the time of such a read goes into a page fault for every 4 KiB of new memory. A warm start does little else than
//! read its sources and its build, so it is up to a third shorter with huge pages. Many Linux systems give those only on request.

/// An empty vector with room for that many bytes.
pub fn file_buffer(size_bytes: usize) -> Vec<u8> {
    let buffer = Vec::with_capacity(size_bytes);
    #[cfg(target_os = "linux")]
    ask_for_huge_pages(&buffer);
    buffer
}

#[cfg(target_os = "linux")]
fn ask_for_huge_pages(buffer: &Vec<u8>) {
    use rustix::mm::{Advice, madvise};

    const HUGE_PAGE_BYTES: usize = 2 << 20;
    let skipped_bytes = buffer.as_ptr().align_offset(HUGE_PAGE_BYTES);
    let pages = buffer.capacity().saturating_sub(skipped_bytes) / HUGE_PAGE_BYTES;
    if pages > 0 {
        let start = buffer.as_ptr().wrapping_add(skipped_bytes).cast_mut();
        // SAFETY: the pages lie within the vector's allocation, and this advice changes no byte. A refusal only costs time.
        let _ = unsafe { madvise(start.cast(), pages * HUGE_PAGE_BYTES, Advice::LinuxHugepage) };
    }
}
