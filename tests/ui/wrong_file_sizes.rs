use symbols_runtime::device_symbol;

#[device_symbol(file = "../../kernels/squares.bin")]
static TOO_LONG: [u32; 5];

#[device_symbol(file = "../../kernels/squares.bin")]
static UNEVEN: [[u8; 3]];

fn main() {}
