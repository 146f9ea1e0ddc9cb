//! A thin, fallible layer over OpenCL 1.2. Nothing outside this module calls the driver.
//!
//! It calls the entry points that cl3, the crate under opencl3, loads at run time. opencl3's own wrappers panic
//! when a release fails, and make an event for every command whether or not it is wanted.

mod binary;
mod call;
mod compiler;
mod context;
mod device;
mod environment;
mod event;
mod handle;
mod image;
mod interop;
mod macro_cache;
mod mapping;
mod profile;
mod program;
mod progress;
mod queue;
mod registers;
mod warnings;

pub use self::binary::binary_of;
pub use self::call::call_through;
pub use self::context::{Context, Mem};
pub use self::device::Device;
pub use self::event::{Event, Outcome, UserEvent};
pub use self::handle::Postponement;
#[cfg(feature = "snapshots")]
pub use self::image::SamplerSettings;
pub use self::image::{Format, Sampler, pixel_suffix};
pub use self::macro_cache::MacroCache;
pub use self::mapping::Mapping;
pub use self::profile::Profile;
pub use self::program::{Kernel, KernelLimits, Program};
pub use self::queue::{Block, Command, NdRange, Queue};
pub use self::registers::RegisterLimits;

#[cfg(all(windows, target_arch = "x86"))]
compile_error!(
    "symbols-runtime does not support 32-bit Windows: OpenCL's functions and callbacks are `extern \"system\"` there, \
     and cl3 declares them with other calling conventions"
);
