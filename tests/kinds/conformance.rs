//! What CUDA's and HIP's symbols and SYCL's `device_global` promise, for symbols from Rust and from the source alike.

use support::*;
use symbols_runtime::ErrorKind::{Build, OutOfBounds};
use symbols_runtime::{
    Device, Half, Half2, Half3, Half4, Half8, Half16, Plain, Program, Runtime, Symbol,
    device_symbol,
};

#[device_symbol]
pub static ROW: [i32; 4] = [1, 2, 3, 4];
#[device_symbol(constant)]
static TABLE: [i32; 4] = [1, 2, 3, 4];

/// Each of those, with the declaration by which a source makes its own of that name.
static ARRAYS: [(&Symbol<[i32; 4]>, &str); 2] = [
    (&ROW, "__device__ int ROW[4] = { 1, 2, 3, 4 };"),
    (&TABLE, "__constant__ int TABLE[4] = { 1, 2, 3, 4 };"),
];

/// Runs `check` on a Rust symbol, and then on one of the same name that the source declares.
fn both<T: Plain + ?Sized>(
    rust: &Symbol<T>,
    declaration: &str,
    kernels: &str,
    check: impl Fn(&Runtime, &Program, &Symbol<T>),
) {
    let rt = runtime();
    let note = on_failure(format!("{} from Rust", rust.name()));
    check(&rt, &rt.build(kernels).unwrap(), rust);
    drop(note);

    let _note = on_failure(declaration.to_owned());
    let program = rt.build(&format!("{declaration}\n{kernels}")).unwrap();
    assert!(program.symbols().iter().all(|symbol| symbol.is_from_source));
    check(&rt, &program, &program.symbol(rust.name()).unwrap());
}

/// Runs `check` on 1, 2, 3, 4 declared in all four ways. It returns what the host and a kernel must then find.
fn each_array(check: impl Fn(&Runtime, &Symbol<[i32; 4]>) -> [i32; 4]) {
    for (rust, declaration) in ARRAYS {
        let read = format!(
            "kernel void read(global int *out) {{ for (int i = 0; i < 4; i++) out[i] = {}[i]; }}",
            rust.name()
        );
        both(rust, declaration, &read, |rt, program, symbol| {
            let expected = check(rt, symbol);
            assert_eq!(rt.memcpy_from_symbol(symbol).unwrap(), expected);
            assert_eq!(output::<i32>(rt, program, "read", 4), expected);
        });
    }
}

#[test]
fn the_initial_value_can_be_read_before_any_launch() {
    each_array(|rt, symbol| {
        assert_eq!(rt.symbol_size(symbol).unwrap(), 16);
        [1, 2, 3, 4]
    });
}

#[test]
fn halves_are_written_and_read_at_offsets() {
    each_array(|rt, symbol| {
        rt.memcpy_to_symbol_at(symbol, 2, &[30, 40]).unwrap();
        assert_eq!(rt.memcpy_from_symbol(symbol).unwrap(), [1, 2, 30, 40]);
        rt.memcpy_to_symbol_at(symbol, 0, &[10, 20]).unwrap();
        let mut middle = [0; 2];
        rt.memcpy_from_symbol_into(symbol, 1, &mut middle).unwrap();
        assert_eq!(middle, [20, 30]);
        [10, 20, 30, 40]
    });
}

#[test]
fn an_oversized_copy_or_offset_is_refused_and_changes_nothing() {
    each_array(|rt, symbol| {
        let name = format!("`{}`", symbol.name());
        for (index, length) in [
            (0, 5),
            (3, 2),
            (4, 1),
            (5, 0),
            (usize::MAX, 2),
            (usize::MAX / 4 + 1, 1),
        ] {
            let mut host = vec![-1; length];
            assert_error(
                rt.memcpy_to_symbol_at(symbol, index, &host),
                OutOfBounds,
                &[&name, "has 4"],
            );
            assert_error(
                rt.memcpy_from_symbol_into(symbol, index, &mut host),
                OutOfBounds,
                &[&name],
            );
            assert_eq!(host, vec![-1; length]);
        }
        assert_error(
            rt.memcpy_to_symbol_async(symbol, vec![-1; 5]),
            OutOfBounds,
            &[&name],
        );
        [1, 2, 3, 4]
    });
}

#[test]
fn zero_length_copies_succeed_and_change_nothing() {
    each_array(|rt, symbol| {
        for index in [0, 2, 4] {
            rt.memcpy_to_symbol_at(symbol, index, &[]).unwrap();
            rt.memcpy_from_symbol_into(symbol, index, &mut []).unwrap();
            let nothing = symbol.slice(index..index).unwrap();
            rt.memset_symbol(&nothing, 0xff).unwrap();
            rt.memcpy_to_symbol_async(&nothing, vec![])
                .unwrap()
                .wait()
                .unwrap();
            assert_eq!(
                rt.memcpy_from_symbol_async(&nothing)
                    .unwrap()
                    .wait()
                    .unwrap(),
                []
            );
        }
        [1, 2, 3, 4]
    });
}

#[test]
fn a_reset_undoes_the_writes_of_the_host() {
    each_array(|rt, symbol| {
        rt.memcpy_to_symbol(symbol, &[9; 4]).unwrap();
        rt.reset().unwrap();
        [1, 2, 3, 4]
    });
}

#[test]
fn a_reset_undoes_the_writes_of_kernels() {
    both(
        &ROW,
        ARRAYS[0].1,
        "kernel void k(global int *out) { *out = ++ROW[3]; }",
        |rt, program, symbol| {
            let next = || output::<i32>(rt, program, "k", 1)[0];
            assert_eq!([next(), next()], [5, 6]);
            rt.reset().unwrap();
            assert_eq!(rt.memcpy_from_symbol(symbol).unwrap(), [1, 2, 3, 4]);
            assert_eq!(next(), 5);
        },
    );
}

#[test]
fn a_symbol_that_no_kernel_uses_keeps_its_value() {
    for (rust, declaration) in ARRAYS {
        both(
            rust,
            declaration,
            "kernel void k(global int *out) { *out = 7; }",
            |rt, program, symbol| {
                rt.memcpy_to_symbol_at(symbol, 1, &[20]).unwrap();
                assert_eq!(output::<i32>(rt, program, "k", 1), [7]);
                assert_eq!(rt.memcpy_from_symbol(symbol).unwrap(), [1, 20, 3, 4]);
            },
        );
    }
}

#[test]
fn a_symbol_can_have_a_million_elements() {
    #[device_symbol]
    static MILLION: [u32; 1_000_000];

    let kernel =
        "kernel void k() { size_t i = 1000 * get_global_id(0); MILLION[i + 999] += MILLION[i]; }";
    both(
        &MILLION,
        "__device__ uint MILLION[1000000];",
        kernel,
        |rt, program, symbol| {
            assert!(rt.memcpy_from_symbol_to_vec(symbol).unwrap() == vec![0; 1_000_000]);
            let mut values: Vec<u32> = (0..1_000_000).collect();
            rt.memcpy_to_symbol_at(symbol, 0, &values).unwrap();
            launch(program, "k", 1000, ());
            values.chunks_mut(1000).for_each(|run| run[999] += run[0]);
            assert!(rt.memcpy_from_symbol_to_vec(symbol).unwrap() == values);
        },
    );
}

#[test]
fn each_device_has_its_own_value() {
    // A second runtime on the default device makes it a test on a machine that has only one.
    let others = Device::all()
        .unwrap()
        .into_iter()
        .map(|device| Runtime::on_device(&device).unwrap());
    let runtimes: Vec<_> = others.chain([runtime()]).collect();
    for declaration in ["", ARRAYS[0].1] {
        let source = format!("{declaration} kernel void k(int n) {{ ROW[1] += n * ROW[0]; }}");
        let mut rows = Vec::new();
        for (n, rt) in (1..).zip(&runtimes) {
            let program = rt.build(&source).unwrap();
            let row = program.symbol::<[i32; 4]>("ROW").unwrap();
            rt.memcpy_to_symbol_at(&row, 0, &[10 * n]).unwrap();
            launch(&program, "k", 1, n);
            rows.push((rt, row, [10 * n, 2 + 10 * n * n, 3, 4]));
        }
        for (rt, row, expected) in rows {
            assert_eq!(
                rt.memcpy_from_symbol(&row).unwrap(),
                expected,
                "{} {declaration}",
                rt.device()
            );
            rt.reset().unwrap();
        }
    }
}

/// No declarations, and then the source's own of symbols that are named after their types.
fn declarations(names: &[&str]) -> [String; 2] {
    [
        String::new(),
        names
            .iter()
            .map(|name| format!("__device__ {} {name};", name.to_lowercase()))
            .collect(),
    ]
}

/// Declares a symbol of each type. One kernel adds to them, and another doubles what it left.
macro_rules! numbers {
    ($($test:ident $(needs $extension:literal)?: $scalar:ident $symbol:ident, $($vector:ident)*;)*) => {$(
        #[test]
        fn $test() {
            #[device_symbol]
            static $symbol: $scalar;
            $(#[device_symbol] static $vector: symbols_runtime::$vector;)*

            let rt = runtime();
            let names = [stringify!($symbol), $(stringify!($vector)),*];
            let each = |operation: &str| names.map(|name| format!("{name} = {name} {operation};")).concat();
            let (add, twice) = (each("+ (char)3"), each("* (char)2"));
            let kernels = format!("kernel void add() {{ {add} }} kernel void twice() {{ {twice} }}");
            for declared in declarations(&names) {
                let built = rt.build(&format!("{declared} {kernels}"));
                $(if !rt.device().has_extension($extension) {
                    assert_error(built, Build, &["double"]);
                    continue;
                })?
                let program = built.unwrap();
                let scalar = program.symbol::<$scalar>(names[0]).unwrap();
                assert_eq!(rt.memcpy_from_symbol(&scalar).unwrap(), 0 as $scalar);
                $(
                    let vector = program.symbol::<symbols_runtime::$vector>(stringify!($vector)).unwrap();
                    let mut value = rt.memcpy_from_symbol(&vector).unwrap();
                    assert_eq!(value, Default::default());
                    (0..value.to_array().len()).for_each(|lane| value[lane] = lane as $scalar);
                    rt.memcpy_to_symbol(&vector, &value).unwrap();
                )*
                launch(&program, "add", 1, ());
                launch(&program, "twice", 1, ());
                assert_eq!(rt.memcpy_from_symbol(&scalar).unwrap(), 6 as $scalar);
                $(
                    let vector = program.symbol::<symbols_runtime::$vector>(stringify!($vector)).unwrap();
                    let lanes = rt.memcpy_from_symbol(&vector).unwrap().to_array();
                    assert_eq!(lanes, std::array::from_fn(|lane| (2 * lane + 6) as $scalar));
                )*
            }
        }
    )*};
}

mod every_type_starts_as_zero_and_carries_between_kernels {
    use super::*;

    numbers! {
        chars: i8 CHAR, Char2 Char3 Char4 Char8 Char16;
        uchars: u8 UCHAR, UChar2 UChar3 UChar4 UChar8 UChar16;
        shorts: i16 SHORT, Short2 Short3 Short4 Short8 Short16;
        ushorts: u16 USHORT, UShort2 UShort3 UShort4 UShort8 UShort16;
        signed_ints: i32 INT, Int2 Int3 Int4 Int8 Int16;
        uints: u32 UINT, UInt2 UInt3 UInt4 UInt8 UInt16;
        longs: i64 LONG, Long2 Long3 Long4 Long8 Long16;
        ulongs: u64 ULONG, ULong2 ULong3 ULong4 ULong8 ULong16;
        floats: f32 FLOAT, Float2 Float3 Float4 Float8 Float16;
        doubles needs "cl_khr_fp64": f64 DOUBLE, Double2 Double3 Double4 Double8 Double16;
    }

    /// Halves are only storage on most devices, so these kernels load and store each lane.
    macro_rules! halves {
        ($($test:ident: $symbol:ident: $ty:ty, $lanes:literal, $to_array:expr;)*) => {$(
            #[test]
            fn $test() {
                #[device_symbol]
                static $symbol: $ty;

                let name = stringify!($symbol);
                let each = |operation| format!(
                    "global half *p = (global half *)&{name}; int i = get_global_id(0);
                    vstore_half(vload_half(i, p) {operation}, i, p);"
                );
                let (add, twice) = (each("+ i + 3"), each("* 2"));
                let kernels = format!("kernel void add() {{ {add} }} kernel void twice() {{ {twice} }}");
                let rt = runtime();
                let has_fp16 = rt.device().has_extension("cl_khr_fp16");
                let pragma = if has_fp16 { "#pragma OPENCL EXTENSION cl_khr_fp16 : enable" } else { "" };
                for declared in declarations(&[name]) {
                    let built = rt.build(&format!("{pragma}\n{declared} {kernels}"));
                    // Without the extension, a driver need not let the source name the type.
                    if built.is_err() && !has_fp16 && !declared.is_empty() {
                        assert_error(built, Build, &["<source>:2:", "half"]);
                        continue;
                    }
                    let program = built.unwrap();
                    let symbol = program.symbol::<$ty>(name).unwrap();
                    let read = || ($to_array)(rt.memcpy_from_symbol(&symbol).unwrap()).map(Half::to_f32);
                    assert_eq!(read(), [0.0; $lanes]);
                    launch(&program, "add", $lanes, ());
                    launch(&program, "twice", $lanes, ());
                    assert_eq!(read(), std::array::from_fn(|lane| (2 * lane + 6) as f32));
                }
            }
        )*};
    }

    halves! {
        half: HALF: Half, 1, |value: Half| [value];
        half2: HALF2: Half2, 2, Half2::to_array;
        half3: HALF3: Half3, 3, Half3::to_array;
        half4: HALF4: Half4, 4, Half4::to_array;
        half8: HALF8: Half8, 8, Half8::to_array;
        half16: HALF16: Half16, 16, Half16::to_array;
    }
}
