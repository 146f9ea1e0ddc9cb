//! Runs tests on the bare driver.

use std::ptr::null;

use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::kernel::{Kernel, set_kernel_arg};
use opencl3::memory::*;
use opencl3::program::Program;
use opencl3::types::{CL_BLOCKING, cl_image_desc, cl_image_format};
use symbols_runtime::Runtime;
use symbols_source::layout::Scalar;

use crate::header::{Argument, Test, TestFile};
use crate::{Result, Runner};
use support::bare::Bare;
use support::corpus::{FORCE_SYMBOL, PLAIN_ZERO};

const FLAGS: u64 = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;

pub struct Driver {
    program: Program,
    queue: CommandQueue,
    context: Context,
}

/// What must outlive a launch. The sizes are in bytes.
enum Held {
    Nothing,
    Buffer(Buffer<u8>, usize),
    Image(Image, [usize; 2], usize),
    Sampler(#[expect(dead_code)] Sampler),
}

impl Runner for Driver {
    fn build(rt: Runtime, file: &TestFile) -> Result<Self> {
        let context = Bare::on(rt.device())?.context;
        let source = [PLAIN_ZERO, FORCE_SYMBOL, &file.source].concat();
        let program = Program::create_and_build_from_source(&context, &source, &file.options)?;
        Ok(Self {
            program,
            queue: CommandQueue::create_default(&context, 0)?,
            context,
        })
    }

    fn run(&self, test: &Test) -> Result<()> {
        let kernel = Kernel::create(&self.program, &test.kernel)?;
        let held = (0..)
            .zip(&test.arguments)
            .map(|(index, argument)| self.set(&kernel, index, argument));
        let held = held.collect::<Result<Vec<_>>>()?;
        let [offset, local] =
            [&test.offset, &test.local].map(|size| size.as_ref().map_or(null(), Vec::as_ptr));
        let (dimensions, global) = (test.global.len() as u32, test.global.as_ptr());
        // SAFETY: each size has a number for each dimension, and the header gives what the kernel is written for.
        unsafe {
            self.queue.enqueue_nd_range_kernel(
                kernel.get(),
                dimensions,
                offset,
                global,
                local,
                &[],
            )?
        };
        self.queue.finish()?;
        test.check(|index| self.read(&held[index]))
    }
}

impl Driver {
    fn set(&self, kernel: &Kernel, index: u32, argument: &Argument) -> Result<Held> {
        // SAFETY: each pointer goes with the size of what it points to, and the driver only copies from it.
        unsafe {
            Ok(match argument {
                Argument::Value(_, bytes) => {
                    set_kernel_arg(kernel.get(), index, bytes.len(), bytes.as_ptr().cast())
                        .map_err(opencl3::error_codes::ClError)?;
                    Held::Nothing
                }
                Argument::Local(ty, length) => {
                    kernel.set_arg_local_buffer(index, length * ty.size_bytes())?;
                    Held::Nothing
                }
                Argument::Buffer(_, bytes) => {
                    let buffer = Buffer::create(
                        &self.context,
                        FLAGS,
                        bytes.len(),
                        bytes.as_ptr().cast_mut().cast(),
                    )?;
                    kernel.set_arg(index, &buffer.get())?;
                    Held::Buffer(buffer, bytes.len())
                }
                Argument::Image { pixel, size, bytes } => {
                    let image_channel_data_type = match pixel.scalar {
                        Scalar::Char => CL_SIGNED_INT8,
                        Scalar::UChar => CL_UNSIGNED_INT8,
                        Scalar::Float => CL_FLOAT,
                        other => return Err(format!("no image format for {other:?}").into()),
                    };
                    let format = cl_image_format {
                        image_channel_order: CL_RGBA,
                        image_channel_data_type,
                    };
                    let mut shape: cl_image_desc = std::mem::zeroed();
                    shape.image_type = CL_MEM_OBJECT_IMAGE2D;
                    [shape.image_width, shape.image_height] = *size;
                    let image = Image::create(
                        &self.context,
                        FLAGS,
                        &format,
                        &shape,
                        bytes.as_ptr().cast_mut().cast(),
                    )?;
                    kernel.set_arg(index, &image.get())?;
                    Held::Image(image, *size, bytes.len())
                }
                &Argument::Sampler {
                    is_normalized,
                    clamps_to_edge,
                    is_linear,
                } => {
                    let addressing = if clamps_to_edge {
                        CL_ADDRESS_CLAMP_TO_EDGE
                    } else {
                        CL_ADDRESS_NONE
                    };
                    let filter = if is_linear {
                        CL_FILTER_LINEAR
                    } else {
                        CL_FILTER_NEAREST
                    };
                    let sampler =
                        Sampler::create(&self.context, is_normalized.into(), addressing, filter)?;
                    kernel.set_arg(index, &sampler.get())?;
                    Held::Sampler(sampler)
                }
            })
        }
    }

    fn read(&self, held: &Held) -> Result<Vec<u8>> {
        let (Held::Buffer(_, size_bytes) | Held::Image(_, _, size_bytes)) = held else {
            return Err("it is not an output".into());
        };
        let mut bytes = vec![0; *size_bytes];
        if let Held::Buffer(buffer, _) = held {
            // SAFETY: the read blocks, and `bytes` is of the buffer's size.
            unsafe {
                self.queue
                    .enqueue_read_buffer(buffer, CL_BLOCKING, 0, &mut bytes, &[])?
            };
        } else if let Held::Image(image, [width, height], _) = held {
            let (origin, region, out) = ([0; 3], [*width, *height, 1], bytes.as_mut_ptr().cast());
            // SAFETY: the read blocks, and `bytes` is of the image's size.
            unsafe {
                self.queue.enqueue_read_image(
                    image,
                    CL_BLOCKING,
                    origin.as_ptr(),
                    region.as_ptr(),
                    0,
                    0,
                    out,
                    &[],
                )?
            };
        }
        Ok(bytes)
    }
}
