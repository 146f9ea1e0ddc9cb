use symbols_runtime::{DeviceType, Runtime, device_symbol};

#[derive(Clone, Copy, DeviceType)]
struct NoRepr {
    a: i32,
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C, packed)]
struct Packed(u8, i32);

#[derive(Clone, Copy, DeviceType)]
#[repr(C, align(256))]
struct Overaligned(i32);

#[derive(Clone, Copy, DeviceType)]
enum Mode {
    Fast,
}

#[derive(Clone, Copy, DeviceType)]
#[repr(u32)]
enum Shape {
    Circle(f32),
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
union Bits {
    int: i32,
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Fields {
    initial: char,
    length: usize,
    label: &'static str,
    local: i32,
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Borrowing<'a>(&'a i32);

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Empty;

// None of these uses adds an error.
#[device_symbol]
static ONE: NoRepr = NoRepr { a: 1 };
#[device_symbol]
static MANY: [Shape; 2];

fn main() -> symbols_runtime::Result<()> {
    let rt = Runtime::new()?;
    rt.upload(&[Mode::Fast])?;
    rt.memcpy_to_symbol(&ONE, &NoRepr { a: 2 })
}
