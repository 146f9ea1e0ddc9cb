//! Device globals for OpenCL. Declare a variable once, use it by name in any kernel or helper function, and set it from the
//! host, as CUDA's `__device__` and `cudaMemcpyToSymbol` let you.
//!
//! ```
//! use symbols_runtime::{Runtime, device_symbol};
//!
//! #[device_symbol(constant)]
//! static SCALE: i32 = 1;
//! #[device_symbol]
//! static TOTAL: i32;
//!
//! let rt = Runtime::new()?;
//! let program = rt.build("kernel void sum() { atomic_add(&TOTAL, SCALE * (int)get_global_id(0)); }")?;
//! rt.memcpy_to_symbol(&SCALE, &7)?;
//! // SAFETY: the kernel touches only TOTAL, atomically.
//! unsafe { program.kernel("sum")?.launch(4, ())? };
//! assert_eq!(rt.memcpy_from_symbol(&TOTAL)?, 42);
//! # Ok::<(), symbols_runtime::Error>(())
//! ```
//!
//! # Where to look
//!
//! | To | See |
//! |---|---|
//! | Choose a device | [`Runtime`], [`Device`] |
//! | Declare a symbol in Rust | [`device_symbol`], [`DeviceType`](macro@DeviceType), [`DeviceState`], [`vector`] |
//! | Give it a kind other than a plain value | [`Buffer`], [`Image`], [`Sampler`], [`Ragged`], [`Ptr`], [`PerGroup`], [`PerItem`] |
//! | Build OpenCL C, C or CUDA | [`Runtime::build`], [`ProgramBuilder`], or [`kernels!`] for launches that rustc checks |
//! | Reach a variable that the source declares | [`Program::symbol`] |
//! | Copy to and from the device | [`Stream`], which a [`Runtime`] dereferences to |
//! | Launch | [`Kernel::launch`], [`Grid`], [`Arg`] |
//! | Wait, or time work | [`Event`], [`Pending`] |
//! | Write a library | [`Runtime::instance`], [`ProgramBuilder::prefer_crate`], [`write_header`] |
#![cfg_attr(
    feature = "snapshots",
    doc = "| Save and restore all symbols | [`Snapshot`] |"
)]
//!
//! The folder `docs` of the repository has the manual.
//!
//! # Features
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `cuda` | Yes | The device code of CUDA files |
//! | `snapshots` | Yes | `Runtime::snapshot` and `Runtime::restore` |
//! | `half` | Yes | Conversions for [`Half`] and [`BFloat16`], and `half::f16` and `half::bf16` as device types |
//! | `glam`, `mint`, `num-complex` | No | Those crates' vectors as device types |

// Generated code names this crate, in its own tests too.
extern crate self as symbols_runtime;

mod buffer;
mod cache;
mod copy;
mod device;
mod driver;
mod error;
mod event;
mod heap;
mod image;
mod interop;
mod kinds;
mod launch;
mod pages;
mod pending;
mod pinned;
mod place;
mod pretend;
mod program;
mod queue;
mod ragged;
mod runtime;
mod shared;
#[cfg(feature = "snapshots")]
mod snapshot;
mod store;
mod stream;
mod symbol;
mod types;

/// The version of opencl3 whose objects can be adopted and handed back.
pub use opencl3;
/// Lets one symbol hold a program's state: plain values, [`Buffer`]s, [`Image`]s, [`Sampler`]s, [`Ragged`] tables and
/// further state structs.
///
/// Kernels say `STATE.field`. The host sets the struct whole with [`memcpy_to_symbol`](Stream::memcpy_to_symbol), or
/// one field through its handle. The fields are stored apart, so no device address is ever kept in memory.
///
/// ```
/// use symbols_runtime::{Buffer, DeviceState, Runtime, device_symbol};
///
/// #[derive(DeviceState)]
/// struct World {
///     dt: f32,
///     heights: Buffer<f32>,
/// }
///
/// #[device_symbol]
/// static WORLD: World;
///
/// let rt = Runtime::new()?;
/// rt.memcpy_to_symbol(&WORLD, &World { dt: 0.1, heights: rt.zeros(100)? })?;
/// rt.memcpy_to_symbol(&WORLD.dt, &0.2)?;
/// rt.bind(&WORLD.heights, &rt.zeros(200)?)?;
/// # Ok::<(), symbols_runtime::Error>(())
/// ```
pub use symbols_macro::DeviceState;
/// Makes a struct or an enum a [`DeviceType`](trait@DeviceType), which symbols, buffers and kernel arguments can hold.
///
/// The struct must be `#[repr(C)]` and `Copy`, and its fields must be device types. Padding is allowed. Kernels can
/// name the struct and its fields without declaring it; a tuple struct's fields are `_0`, `_1` and so on. They call a
/// generic one by its name and its arguments, as `Grid_float_4`, or just `Grid` if they can see no other.
///
/// An enum needs an integer `repr` such as `#[repr(u32)]`, and kernels say `Mode_Metal` for `Mode::Metal`. One with data
/// needs `#[repr(C, u32)]`, and is a struct with a `tag` and a member for each variant: `material.Metal.fuzz`.
///
/// ```
/// use symbols_runtime::{DeviceType, Float3};
///
/// #[derive(Clone, Copy, DeviceType)]
/// #[repr(C)]
/// struct Particle {
///     id: i32,
///     position: Float3,
/// }
///
/// assert_eq!(size_of::<Particle>(), 32);
/// ```
pub use symbols_macro::DeviceType;
/// Declares a variable that lives on the device, and that any kernel or helper function can use by name.
///
/// The `static` becomes a [`Symbol`]. Its initialiser is any constant expression, and without one it is zero.
///
/// | Option | Meaning |
/// |---|---|
/// | `constant` | Kernels can only read it. The host can still set it. |
/// | `frozen` | Kernels that only read it have its current value compiled in. See [`Passing::Frozen`]. |
/// | `scratch` | Copies between it and the host are refused. Copies on the device and snapshots still reach it. |
/// | `file = "..."` | Its initial value is this file's raw, little-endian bytes, which are embedded. The path is relative to the source file, or else to the package. |
/// | `name = "..."` | What kernels call it, if not the name of the `static`. |
///
/// ```
/// use symbols_runtime::device_symbol;
///
/// #[device_symbol]
/// static HISTOGRAM: [u32; 256];
///
/// #[device_symbol(constant, name = "dt")]
/// static TIME_STEP: f32 = 0.01;
/// ```
pub use symbols_macro::device_symbol;
/// Embeds a `.cl` file with its headers, and declares a struct with a typed method for each kernel, so that a wrong
/// name, count or type of arguments does not compile.
///
/// With this in `scale.cl`:
///
/// ```c
#[doc = include_str!("scale.cl")]
/// ```
///
/// ```
/// use symbols_runtime::{Runtime, device_symbol, kernels};
///
/// #[device_symbol(constant)]
/// static OFFSET: f32 = 0.5;
///
/// kernels! {
///     /// The kernels of `scale.cl`.
///     pub struct Scale = "src/scale.cl", options = "-D REAL=float";
/// }
///
/// let rt = Runtime::new()?;
/// let data = rt.upload(&[1.0, 2.0])?;
/// // SAFETY: each work-item has an element of its own.
/// unsafe { Scale::new(&rt)?.scale(data.len(), &data, 10.0)? };
/// assert_eq!(rt.download(&data)?, [10.5, 20.5]);
/// # Ok::<(), symbols_runtime::Error>(())
/// ```
///
/// `options` is optional, and so is `link = ["a.c", "b.cl"]`, which adds [units](ProgramBuilder::link_file).
/// With `types = module`, that module declares the source's structs, unions and enumerations, and the struct has a field
/// with a typed handle for each of the source's symbols. `docs/types.md` has the rules.
///
/// Each path and each `-I` directory are relative to the source file, or else to the package.
/// Editing the file or a header rebuilds the crate, and the executable runs without them.
///
/// | Method | Meaning |
/// |---|---|
/// | `new(&rt)` | Builds the program. |
/// | `with(&rt, \|builder\| ...)` | The same, with more settings on its [`ProgramBuilder`]. A directory of headers that is added here must be absolute. |
/// | `program()` | The [`Program`]. |
/// | `unsafe name(grid, ...)` | Launches the kernel `name`, as [`Kernel::launch`] does. |
/// | `unsafe name_on(&stream, grid, ...)` | The same on a [`Stream`], or on an [instance](Runtime::instance). |
/// | `unsafe name_after(&stream, &[&event], grid, ...)` | The same after some events. It returns the launch's own [`Event`], which has its time. |
///
/// An instantiation of a CUDA template that the file's host code launches has methods too, and is built at its first launch.
///
/// A name that is a Rust keyword is written `r#name`. One that is taken, such as `new`, or that has no raw form, such
/// as `self`, gets a trailing `_`.
///
/// | Parameter, through any typedefs | Argument |
/// |---|---|
/// | `int`, `float4`, an enum | `i32`, [`Float4`], `u32` (`i32` if a value is negative) |
/// | A struct, or an enum of Rust's | The type in the module of `types`, or else the one of that name that is in scope. Its layout is checked at the launch. |
/// | `global T *`, `constant T *` | `&`[`Buffer<T>`], of any element for `void` or a union |
/// | `local T *` | [`Local<T>`] |
/// | `image2d_t`, `sampler_t` | `&`[`Image2d`] of any pixel, `&`[`Sampler`] |
///
/// To pass [`Null`], launch the kernel through `program()`. The crate's own symbols and types hide any others of their names.
///
/// No driver is present at compile time, so conditionals see an OpenCL 1.2 device with doubles. Headers in the other
/// branches are embedded too, if they exist. If a kernel is missing or has another signature on the real device, `new`
/// returns an error that shows both. Preprocessor errors and plain syntax errors fail the compilation, with the `.cl`
/// file and line; the driver reports the rest in the same form when `new` is called.
pub use symbols_macro::kernels;
pub use symbols_source::{Diagnostic, Location, Passing, Severity, Stage};

pub use crate::buffer::Buffer;
pub use crate::copy::{Gettable, Settable};
pub use crate::device::{Device, DeviceLimits};
pub use crate::error::{Error, ErrorKind, Result};
pub use crate::event::Event;
pub use crate::image::{
    Addressing, Filter, Image, Image1d, Image1dArray, Image2d, Image2dArray, Image3d, ImageArray,
    Normalized, Pixel, Sampler, SamplerOptions,
};
pub use crate::kinds::{Bindable, PerGroup, PerItem};
pub use crate::launch::{
    Arg, ArgList, Args, Grid, Kernel, KernelLimits, Local, Null, Size, SymbolUse,
};
pub use crate::pending::Pending;
pub use crate::pinned::Pinned;
pub use crate::place::write_header;
pub use crate::program::{AnySymbol, Program, ProgramBuilder, Progress, SymbolInfo};
pub use crate::ragged::Ragged;
pub use crate::runtime::Runtime;
#[cfg(feature = "snapshots")]
pub use crate::snapshot::Snapshot;
pub use crate::stream::Stream;
pub use crate::symbol::Symbol;
pub use crate::types::{BFloat16, BFloat162, DeviceType, Half, Plain, Ptr, SymbolType, vector};
#[doc(no_inline)]
pub use crate::vector::*;

#[doc(hidden)]
pub use crate::program::{command as __command, layer as __layer};

/// What generated code uses. It is not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use linkme;
    pub use symbols_source::Part;
    pub use symbols_source::ahead::Embedded;
    pub use symbols_source::layout::{Enum, Layout, Scalar, Struct, Type};

    pub use crate::driver::Format;
    pub use crate::launch::Erased;
    pub use crate::place::{DEVICE_SYMBOLS, DEVICE_TYPES, Descriptor, Place};
    pub use crate::pretend::{beside, has_shared_queue, pretend, with_profile};
    pub use crate::program::{Expected, TypedProgram};
    pub use crate::store::Initial;
    pub use crate::symbol::{Symbol, declared};
    pub use crate::types::vector::*;
    pub use crate::types::{
        DeviceType, FieldLayout, FileFits, FileHoldsElements, Holds, Plain, SymbolType, bytes_of,
        bytes_of_slice, generic_name, most, variants_agree, write_field, write_value,
    };
    pub use crate::{
        AnySymbol, Arg, BFloat16, BFloat162, Buffer, Event, Grid, Half, Image, ImageArray, Local,
        Pixel, Program, ProgramBuilder, Ptr, Result, Runtime, Sampler, Settable, Stream,
    };
}
