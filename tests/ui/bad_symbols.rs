use symbols_runtime::{Runtime, device_symbol};

#[device_symbol]
static FLAG: char = 'y';
#[device_symbol]
static SIZES: [[usize; 2]; 2];
#[device_symbol]
static BORROWED: &[f32] = &[1.0];
#[device_symbol]
static PAIR: (i32, f32);
#[device_symbol]
static EMPTY: [f32; 0];
#[device_symbol]
static GROWING: Vec<f32>;

#[device_symbol]
static kernel: i32;
#[device_symbol]
static step: f32;
#[device_symbol(name = "M_PI")]
static PI: f32;
#[device_symbol(name = "two words")]
static WORDS: i32;

#[device_symbol]
static mut TWO_MISTAKES: isize;
#[device_symbol]
const CONSTANT: i32 = 1;
#[device_symbol(shared)]
static UNKNOWN_OPTION: i32;
#[device_symbol(constant, constant)]
static REPEATED_OPTION: i32;
#[device_symbol]
fn function() {}

// None of these uses adds an error.
fn main() -> symbols_runtime::Result<()> {
    let rt = Runtime::new()?;
    rt.memset_symbol(&FLAG, 0)?;
    rt.memcpy_to_symbol(&step, &0.5)?;
    rt.memcpy_to_symbol(&CONSTANT, &1)?;
    rt.memcpy_to_symbol(&TWO_MISTAKES, &rt.memcpy_from_symbol(&UNKNOWN_OPTION)?)
}
