//! Device globals for OpenCL programs in C, C++ and Python. `include/symbols_opencl.h` is its interface, and
//! `docs/layer.md` is its manual.
//!
//! The library stands between an application and the OpenCL driver, as a layer of the loader or linked ahead of it.
//! Every handle that the application holds is the driver's own, so the calls that are not listed in `hooks.rs` never
//! come here. A program that needs translating has two objects in the driver: the application's `cl_program` keeps the
//! source and is never built, and a second, hidden program for each device has the translated text. The application's
//! kernels are made from the hidden programs. Their hidden arguments follow the application's own, and are set at each launch.
//!
//! | Module | Job |
//! |---|---|
//! | `hooks`, `loader` | The entry points, and finding what is below them |
//! | `driver`, `vendor`, `error`, `registry` | Calls to the driver and its extensions, their errors, and which handles are ours |
//! | `unit`, `plan/` | A source with its options, and what is kept of its translation |
//! | `program/` | Deciding whether to translate, building, linking and binaries |
//! | `kernel/` | Kernels, their arguments and their launches |
//! | `store/` | The symbols' values on one device |
//! | `objects` | Whether a buffer, an image or a sampler suits its place |
//! | `symbols/`, `listing` | The functions of the header, and the structs that they return |
//! | `device`, `events`, `extensions`, `faults` | What else the application sees differently |
//!
//! # Safety
//!
//! Each `unsafe fn` here that stands for an OpenCL function asks of its caller what OpenCL asks: handles are null or
//! alive, and pointers are null or valid for their sizes.
#![cfg(target_os = "linux")]
// The functions that stand for OpenCL's have its parameters.
#![allow(clippy::too_many_arguments)]

mod device;
mod driver;
mod error;
mod events;
mod extensions;
mod faults;
mod hooks;
mod kernel;
mod listing;
mod loader;
mod objects;
mod plan;
mod program;
mod registry;
mod store;
mod symbols;
mod unit;
mod vendor;
