//! Random structs, which `build.rs` generates from a seed, read the same on the device as on the host.

use support::*;
use symbols_runtime::*;

macro_rules! layouts {
    ($($symbol:ident: $name:ident align $align:literal { $($fields:tt)* } [$(($($leaf:tt)*))*])*) => {
        $(
            #[derive(Clone, Copy, DeviceType)]
            #[repr(C, align($align))]
            struct $name { $($fields)* }

            #[device_symbol]
            static $symbol: $name;
        )*

        /// The kernel reports each number that it finds, and adds one to it.
        #[test]
        fn every_number_is_where_the_other_side_put_it() {
            let rt = runtime();
            let (mut body, mut written) = (Vec::new(), Vec::new());
            $(
                let mut value = rt.memcpy_from_symbol(&$symbol).unwrap();
                $(
                    let number = (written.len() % 113) as u8 + 1;
                    value $($leaf)* = number as _;
                    let path = stringify!($symbol $($leaf)*);
                    body.push(format!("*out++ = {path}; {path} += 1;\n"));
                    written.push(i32::from(number));
                )*
                rt.memcpy_to_symbol(&$symbol, &value).unwrap();
                body.push(format!("*out++ = sizeof({});\n", stringify!($name)));
                written.push(size_of::<$name>() as i32);
            )*
            let length = if Quirk::SLOW_ON_LONG_KERNELS.affects(&rt) { 40 } else { body.len() };
            for (body, written) in body.chunks(length).zip(written.chunks(length)) {
                let source = format!("kernel void k(global int *out) {{ {} }}", body.concat());
                assert_eq!(ints(&rt, &source, written.len()), written);
            }

            let mut read = Vec::new();
            $(
                let value = rt.memcpy_from_symbol(&$symbol).unwrap();
                $(read.push(value $($leaf)* as i32 - 1);)*
                read.push(size_of::<$name>() as i32);
            )*
            assert_eq!(read, written);
        }
    };
}

#[allow(clippy::unnecessary_cast)]
mod generated {
    use super::*;

    include!(concat!(env!("OUT_DIR"), "/layouts.rs"));
}
