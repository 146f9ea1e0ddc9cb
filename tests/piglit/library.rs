//! Runs tests through the library, giving each argument the Rust type that a user would.

use bytemuck::Pod;
use symbols_runtime::*;
use symbols_source::layout::Scalar;

use crate::data::Type;
use crate::header::{Argument, Test, TestFile};
use crate::{Result, Runner};
use support::corpus::FORCE_SYMBOL;

#[device_symbol]
static ZERO: i32;

pub struct Library {
    rt: Runtime,
    program: Program,
    casts_to_int: bool,
}

impl Runner for Library {
    fn build(rt: Runtime, file: &TestFile) -> Result<Self> {
        let program = rt
            .program(&[FORCE_SYMBOL, &file.source].concat())
            .options(&file.options)
            .build()?;
        // This file gives bit patterns to `int` parameters as `uint`s, which a user would have to cast.
        Ok(Self {
            rt,
            program,
            casts_to_int: file.path.ends_with("scalar-bitwise-int.cl"),
        })
    }

    fn run(&self, test: &Test) -> Result<()> {
        let held = test.arguments.iter().map(|argument| match argument {
            Argument::Value(..) if self.casts_to_int => hold_as::<i32>(&self.rt, argument),
            _ => hold(&self.rt, argument),
        });
        let held = held.collect::<Result<Vec<_>>>()?;
        let mut args = ArgList::new();
        held.iter().for_each(|argument| argument.push_to(&mut args));
        let mut grid = Grid::new(size(&test.global));
        if let Some(local) = &test.local {
            grid = grid.local(size(local));
        }
        if let Some(offset) = &test.offset {
            grid = grid.offset(size(offset));
        }
        // SAFETY: the header gives the grid and buffers that the kernel is written for. Should it be wrong, the harm
        // stays in this child process.
        unsafe { self.program.kernel(&test.kernel)?.launch(grid, &args)? };
        self.rt.synchronize()?;
        test.check(|index| held[index].read(&self.rt))
    }
}

fn size(numbers: &[usize]) -> Size {
    match *numbers {
        [x] => x.into(),
        [x, y] => [x, y].into(),
        [x, y, z] => [x, y, z].into(),
        _ => panic!("a grid has one to three dimensions"),
    }
}

/// An argument whose type is known only at run time.
trait Held {
    fn push_to<'a>(&'a self, args: &mut ArgList<'a>);

    fn read(&self, _: &Runtime) -> Result<Vec<u8>> {
        Err("it is not an output".into())
    }
}

struct ByValue<A>(A);

impl<A: Arg + Copy + Send + Sync> Held for ByValue<A> {
    fn push_to<'a>(&'a self, args: &mut ArgList<'a>) {
        args.push(self.0);
    }
}

impl<T: DeviceType> Held for Buffer<T> {
    fn push_to<'a>(&'a self, args: &mut ArgList<'a>) {
        args.push(self);
    }

    fn read(&self, rt: &Runtime) -> Result<Vec<u8>> {
        Ok(rt.download(&self.cast::<u8>()?)?)
    }
}

impl<P: Pixel + Pod> Held for Image2d<P> {
    fn push_to<'a>(&'a self, args: &mut ArgList<'a>) {
        args.push(self);
    }

    fn read(&self, rt: &Runtime) -> Result<Vec<u8>> {
        Ok(bytemuck::cast_slice(&rt.download_image(self)?).to_vec())
    }
}

impl Held for Sampler {
    fn push_to<'a>(&'a self, args: &mut ArgList<'a>) {
        args.push(self);
    }
}

fn hold_image<P: Pixel + Pod>(
    rt: &Runtime,
    size: [usize; 2],
    bytes: &[u8],
) -> Result<Box<dyn Held>> {
    let pixels: Vec<P> = bytes
        .chunks(size_of::<P>())
        .map(bytemuck::pod_read_unaligned)
        .collect();
    Ok(Box::new(rt.upload_image(size, &pixels)?))
}

fn hold_as<T: DeviceType + Pod>(rt: &Runtime, argument: &Argument) -> Result<Box<dyn Held>> {
    Ok(match argument {
        Argument::Value(_, bytes) => Box::new(ByValue(bytemuck::pod_read_unaligned::<T>(bytes))),
        Argument::Buffer(_, bytes) => Box::new(rt.upload(bytes)?.cast::<T>()?),
        Argument::Local(_, length) => Box::new(ByValue(Local::<T>::new(*length))),
        _ => unreachable!(),
    })
}

fn hold(rt: &Runtime, argument: &Argument) -> Result<Box<dyn Held>> {
    let ty = match argument {
        Argument::Value(ty, _) | Argument::Buffer(ty, _) | Argument::Local(ty, _) => *ty,
        Argument::Image { pixel, size, bytes } => {
            return match pixel.scalar {
                Scalar::Char => hold_image::<Char4>(rt, *size, bytes),
                Scalar::UChar => hold_image::<UChar4>(rt, *size, bytes),
                Scalar::Float => hold_image::<Float4>(rt, *size, bytes),
                other => Err(format!("no image format for {other:?}").into()),
            };
        }
        // The default, clamping to the edge, also does for tests that ask for no addressing, as they stay inside.
        &Argument::Sampler {
            is_normalized,
            is_linear,
            ..
        } => {
            let options = SamplerOptions::default().filter(if is_linear {
                Filter::Linear
            } else {
                Filter::Nearest
            });
            return Ok(Box::new(rt.sampler(if is_normalized {
                options.normalized()
            } else {
                options
            })?));
        }
    };
    macro_rules! by_type {
        ($($scalar:ident: $($lanes:literal $rust:ty),*;)*) => {
            match ty {
                $($(Type { scalar: Scalar::$scalar, lanes: $lanes } => hold_as::<$rust>(rt, argument),)*)*
                _ => Err(format!("{ty:?} is not an OpenCL type").into()),
            }
        };
    }
    by_type! {
        Char: 1 i8, 2 Char2, 3 Char3, 4 Char4, 8 Char8, 16 Char16;
        UChar: 1 u8, 2 UChar2, 3 UChar3, 4 UChar4, 8 UChar8, 16 UChar16;
        Short: 1 i16, 2 Short2, 3 Short3, 4 Short4, 8 Short8, 16 Short16;
        UShort: 1 u16, 2 UShort2, 3 UShort3, 4 UShort4, 8 UShort8, 16 UShort16;
        Int: 1 i32, 2 Int2, 3 Int3, 4 Int4, 8 Int8, 16 Int16;
        UInt: 1 u32, 2 UInt2, 3 UInt3, 4 UInt4, 8 UInt8, 16 UInt16;
        Long: 1 i64, 2 Long2, 3 Long3, 4 Long4, 8 Long8, 16 Long16;
        ULong: 1 u64, 2 ULong2, 3 ULong3, 4 ULong4, 8 ULong8, 16 ULong16;
        Half: 1 Half, 2 Half2, 3 Half3, 4 Half4, 8 Half8, 16 Half16;
        Float: 1 f32, 2 Float2, 3 Float3, 4 Float4, 8 Float8, 16 Float16;
        Double: 1 f64, 2 Double2, 3 Double3, 4 Double4, 8 Double8, 16 Double16;
    }
}
