use symbols_runtime::{Buffer, DeviceState, DeviceType, device_symbol};

#[device_symbol(scratch, constant)]
static UNWRITABLE: i32;

#[device_symbol]
static PRESET: symbols_runtime::PerItem<i32> = 1;

#[device_symbol]
static SIZES: Buffer<usize>;

#[device_symbol(file = "absent.bin")]
static ABSENT: [u8; 4];

#[device_symbol(file = "../../kernels/squares.bin")]
static TWO_VALUES: [u32; 4] = [0; 4];

#[device_symbol(scratch, file = "../../kernels/squares.bin")]
static LOADED_SCRATCH: [u32; 4];

#[device_symbol]
static PREBOUND: Buffer<f32> = Buffer::new();

#[derive(DeviceType)]
#[repr(C)]
struct NotPlain {
    positions: Buffer<f32>,
}

#[derive(DeviceState)]
struct Growing {
    values: Vec<f32>,
}

fn main() {}
