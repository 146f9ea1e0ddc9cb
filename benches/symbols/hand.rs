//! The hand-written contender: opencl3, with arguments set once and writes that do not block.

use std::mem::ManuallyDrop;
use std::ptr::{null, null_mut};

use opencl3::Result;
use opencl3::kernel::Kernel;
use opencl3::memory::{Buffer, CL_MAP_READ, CL_MAP_WRITE, CL_MEM_ALLOC_HOST_PTR};
use opencl3::program::Program;
use opencl3::types::{CL_BLOCKING, CL_NON_BLOCKING, cl_mem};

use crate::data::sample_indices;
use support::bare::Bare;

pub struct Hand {
    bare: Bare,
    program: Program,
}

impl Hand {
    pub fn on(device: &symbols_runtime::Device) -> support::bench::Result<Self> {
        let (bare, source) = (
            Bare::on(device)?,
            include_str!("../../kernels/benches/versus_bare.cl"),
        );
        Ok(Self {
            program: Program::create_and_build_from_source(&bare.context, source, "")?,
            bare,
        })
    }

    /// A kernel of another source.
    pub fn build(&self, source: &str, name: &str) -> support::bench::Result<Kernel> {
        self.bare.kernel(source, name)
    }

    pub fn upload<T>(&self, values: &[T]) -> Result<Buffer<T>> {
        let mut buffer = self.bare.buffer(values.len())?;
        self.write(&mut buffer, values)?;
        Ok(buffer)
    }

    /// # Safety
    ///
    /// The kernel's parameters must be a pointer for each buffer, then an `int` if there is a `size`.
    pub unsafe fn kernel(
        &self,
        name: &str,
        buffers: &[cl_mem],
        size: Option<usize>,
    ) -> Result<Kernel> {
        let kernel = Kernel::create(&self.program, name)?;
        // SAFETY: the caller has matched the arguments to the parameters.
        unsafe {
            (0..)
                .zip(buffers)
                .try_for_each(|(index, buffer)| kernel.set_arg(index, buffer))?;
            size.map_or(Ok(()), |size| {
                kernel.set_arg(buffers.len() as u32, &(size as i32))
            })?;
        }
        Ok(kernel)
    }

    /// # Safety
    ///
    /// The kernel's buffers must be alive, and large enough for the grid.
    pub unsafe fn launch<const N: usize>(
        &self,
        kernel: &Kernel,
        global: [usize; N],
        local: [usize; N],
    ) -> Result<()> {
        let (queue, global, local) = (&self.bare.queue, global.as_ptr(), local.as_ptr());
        // SAFETY: both sizes have `N` dimensions, and the caller answers for the kernel.
        unsafe {
            queue
                .enqueue_nd_range_kernel(kernel.get(), N as u32, null(), global, local, &[])
                .map(drop)
        }
    }

    /// Starts a write at the element `index`.
    ///
    /// # Safety
    ///
    /// `values` must stay as they are until the queue has finished.
    pub unsafe fn send<T>(&self, buffer: &mut Buffer<T>, index: usize, values: &[T]) -> Result<()> {
        // SAFETY: the driver checks the range, and the caller keeps the values.
        unsafe {
            self.bare
                .queue
                .enqueue_write_buffer(buffer, CL_NON_BLOCKING, index * size_of::<T>(), values, &[])
                .map(drop)
        }
    }

    pub fn write<T>(&self, buffer: &mut Buffer<T>, values: &[T]) -> Result<()> {
        // SAFETY: the write blocks, and the driver checks the range.
        unsafe {
            self.bare
                .queue
                .enqueue_write_buffer(buffer, CL_BLOCKING, 0, values, &[])
                .map(drop)
        }
    }

    /// `N` elements, from `index` on.
    pub fn read<T: bytemuck::Pod, const N: usize>(
        &self,
        buffer: &Buffer<T>,
        index: usize,
    ) -> Result<[T; N]> {
        let mut values = [T::zeroed(); N];
        self.read_into(buffer, index, &mut values).map(|()| values)
    }

    pub fn read_into<T: bytemuck::Pod>(
        &self,
        buffer: &Buffer<T>,
        index: usize,
        out: &mut [T],
    ) -> Result<()> {
        // SAFETY: the read blocks, the driver checks the range, and any bytes are a `T`.
        unsafe {
            self.bare
                .queue
                .enqueue_read_buffer(buffer, CL_BLOCKING, index * size_of::<T>(), out, &[])
                .map(drop)
        }
    }

    /// Zeros in page-locked memory, which is never freed.
    pub fn pinned(&self, length: usize) -> Result<&'static mut [u32]> {
        let (flags, access, mut start) = (
            CL_MEM_ALLOC_HOST_PTR,
            CL_MAP_READ | CL_MAP_WRITE,
            null_mut(),
        );
        // SAFETY: the map blocks and is of the whole buffer, which is then leaked, so the elements stay.
        unsafe {
            let buffer = ManuallyDrop::new(Buffer::<u32>::create(
                &self.bare.context,
                flags,
                length,
                null_mut(),
            )?);
            self.bare.queue.enqueue_map_buffer(
                &buffer,
                CL_BLOCKING,
                access,
                0,
                4 * length,
                &mut start,
                &[],
            )?;
            start.cast::<u32>().write_bytes(0, length);
            Ok(std::slice::from_raw_parts_mut(start.cast(), length))
        }
    }

    pub fn samples<T: bytemuck::Pod + Into<f64>>(
        &self,
        buffer: &Buffer<T>,
        length: usize,
    ) -> Result<Vec<f64>> {
        sample_indices(length)
            .map(|index| self.read(buffer, index).map(|[value]| value.into()))
            .collect()
    }

    pub fn finish(&self) -> Result<()> {
        self.bare.queue.finish()
    }
}
