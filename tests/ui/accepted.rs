//! Declarations that compile without a warning, and have the right names and values on the device.
#![forbid(unsafe_code)]
#![deny(warnings, missing_docs)]

use symbols_runtime::{DeviceType, Runtime, device_symbol};

#[device_symbol]
static lower_case: i32 = 1;
#[device_symbol]
static r#type: i32 = 2;
#[device_symbol(constant, name = "renamed")]
static kernel: i32 = 3;
#[device_symbol]
static NEVER_NAMED: u8;

#[cfg(any())]
#[device_symbol]
static CHOSEN: bool;
#[device_symbol]
#[cfg(any())]
static CHOSEN: Missing;
#[cfg(all())]
#[device_symbol]
#[cfg(all())]
static CHOSEN: i32 = 4;

/// Visibility.
pub mod outer {
    use symbols_runtime::{DeviceType, device_symbol};

    #[derive(Clone, Copy, DeviceType)]
    #[repr(C)]
    struct Private(i32);

    /// A public struct with a field of a private type.
    #[derive(Clone, Copy, DeviceType)]
    #[repr(C)]
    pub struct Public {
        hidden: Private,
        /// A raw identifier.
        pub r#ref: i32,
        #[cfg(any())]
        absent: bool,
        pub(super) lanes: [f32; Self::LANES],
    }

    impl Public {
        const LANES: usize = 2;
    }

    /// Documented before the attribute.
    #[device_symbol]
    pub static PUBLIC: Public = Public { hidden: Private(0), r#ref: 5, lanes: [0.5; 2] };
    #[device_symbol]
    /// Documented after the attribute.
    pub static ZERO: i32;
    #[device_symbol]
    pub(super) static RESTRICTED: i32 = 6;
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Tuple(u8, i32);

#[device_symbol]
static TUPLE: Tuple = Tuple(0, 7);
#[device_symbol]
static GRID: [[i32; 3]; 2] = [[8; 3]; 2];
#[device_symbol]
static ROWS: [[i32; 2]; 2] = [[1, 2]; 2];

macro_rules! declare {
    ($vis:vis $name:ident: $ty:ty = $value:expr, $record:ident.$field:ident) => {
        #[device_symbol]
        $vis static $name: $ty = $value;

        #[derive(Clone, Copy, DeviceType)]
        #[repr(C)]
        $vis struct $record {
            $vis $field: $ty,
        }
    };
}

declare!(pub(crate) FROM_MACRO: [i32; 2] = [9; 2], Made.values);

fn main() -> symbols_runtime::Result<()> {
    #[device_symbol]
    static IN_FUNCTION: i32 = 10;

    let rt = Runtime::new()?;
    let last = FROM_MACRO.at(1)?;
    let corner = GRID.at(1)?.at(2)?;
    let symbols = [
        &outer::ZERO,
        &lower_case,
        &r#type,
        &kernel,
        &CHOSEN,
        &outer::PUBLIC.r#ref,
        &outer::RESTRICTED,
        &TUPLE.1,
        &corner,
        &last,
        &IN_FUNCTION,
    ];
    for (expected, symbol) in (0..).zip(symbols) {
        assert_eq!(rt.memcpy_from_symbol(symbol)?, expected, "{symbol:?}");
    }
    assert_eq!(rt.memcpy_from_symbol(&outer::PUBLIC.lanes)?, [0.5; 2]);
    assert_eq!(rt.memcpy_from_symbol(&ROWS)?, [[1, 2]; 2]);
    rt.build("kernel void k(Made made) { type = renamed + NEVER_NAMED + PUBLIC.ref + TUPLE._1 + made.values[0]; }")?;
    Ok(())
}
