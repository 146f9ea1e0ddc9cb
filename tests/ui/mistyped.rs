//! Mistakes that only the type checker can see.

use symbols_runtime::{DeviceType, Kernel, device_symbol};

type Size = usize;

#[derive(Clone, Copy)]
#[repr(C)]
struct NotDerived(i32);

#[device_symbol]
static ALIASED: Size = 1;
#[device_symbol]
static PLAIN: NotDerived;

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Outer {
    inner: NotDerived,
}

#[device_symbol]
static WRONG_TYPE: f32 = 1;
#[device_symbol]
static WRONG_ELEMENT: [i32; 4] = [0.5; 4];
#[device_symbol]
static SHORT_LIST: [i32; 4] = [1, 2, 3];
#[device_symbol]
static SHORT_REPETITION: [i32; 4] = [1; 3];

fn launch(kernel: &Kernel, data: &[f32]) -> symbols_runtime::Result<()> {
    // SAFETY: it does not compile.
    unsafe { kernel.launch(1, (1.5_f32, data.len())) }
}

fn main() {}
