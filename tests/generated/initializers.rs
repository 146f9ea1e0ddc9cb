//! Random initialisers have the same bytes whether the library or the driver reads them.
//!
//! `INITIALIZER_SEED` is the first batch's seed, and `INITIALIZER_BATCHES` is how many to try.

use support::generate::initializer::{Declaration, Generator, PRELUDE};
use support::generate::setting;
use support::*;
use symbols_runtime::Runtime;

const VARIABLES: usize = 80;
/// More than the largest type that is generated.
const MOST_BYTES: usize = 1 << 15;

/// Each variable's bytes, when `STORAGE` declares it and `SPACE` points to it.
fn read(
    rt: &Runtime,
    declarations: &[Declaration],
    [storage, space]: [&str; 2],
    options: &str,
) -> Vec<Vec<u8>> {
    let copies: String = (0..VARIABLES)
        .map(|index| format!("COPY(v{index}) "))
        .collect();
    let source = format!(
        "{PRELUDE}{}
        __attribute__((noinline)) global uchar *copy(global uchar *to, SPACE const uchar *from, uint size) {{
          *to++ = size; *to++ = size >> 8;
          while (size--) *to++ = *from++;
          return to;
        }}
        #define COPY(v) out = copy(out, (SPACE const uchar *)&v, sizeof v);
        kernel void k(global uchar *out) {{ {copies} }}",
        declarations.iter().map(|declaration| &*declaration.text).collect::<Vec<_>>().join("\n")
    );
    let infinity = if Quirk::INFINITY_IS_NOT_CONSTANT.affects(rt) {
        "#undef INFINITY\n#define INFINITY 0x1p200f\n"
    } else {
        ""
    };
    let builder = rt
        .program(&[infinity, &source].concat())
        .define("STORAGE", storage)
        .define("SPACE", space)
        .options("-w")
        .options(options);
    let program = builder
        .build()
        .unwrap_or_else(|error| panic!("{storage} {options}: {error}"));
    let is_left_to_driver =
        program.expanded_source().contains(" v0 ") || program.expanded_source().contains(" v0[");
    assert_eq!(is_left_to_driver, options.contains("keep"));

    let bytes = output::<u8>(rt, &program, "k", VARIABLES * MOST_BYTES);
    let mut rest = &bytes[..];
    let next = |declaration: &Declaration| {
        let value;
        (value, rest) = rest[2..].split_at(u16::from_le_bytes([rest[0], rest[1]]).into());
        declaration.without_padding(value)
    };
    declarations.iter().map(next).collect()
}

#[test]
fn the_library_reads_initialisers_as_the_driver_does() {
    let rt = runtime();
    let has_doubles = ints(
        &rt,
        "kernel void k(global int *out) {\n#ifdef cl_khr_fp64\n*out = 1;\n#endif\n}",
        1,
    ) == [1];
    let zeroes_padding = !Quirk::LEAVES_PADDING.affects(&rt);
    let mut differences = Vec::new();
    let first = setting("INITIALIZER_SEED", 0);
    for seed in first..first + setting("INITIALIZER_BATCHES", 4) {
        let mut generator = Generator::new(seed, has_doubles, zeroes_padding);
        if Quirk::LOSES_THIRD_LANE.affects(&rt) {
            generator.lane_counts = &[2, 2, 4, 4, 4, 8, 16];
        }
        let declarations: Vec<_> = (0..VARIABLES)
            .map(|index| generator.declaration(index))
            .collect();
        let literals = if seed % 4 == 3 {
            "-cl-single-precision-constant"
        } else {
            ""
        };
        let read = |spelling, option| {
            read(
                &rt,
                &declarations,
                spelling,
                &format!("{option} {literals}"),
            )
        };

        let want = read(["__constant"; 2], "-symbols-keep-constants");
        for (spelling, option) in [
            (["__device__", "__global"], ""),
            (["__constant"; 2], "-symbols-global-constants"),
        ] {
            for ((got, want), Declaration { text, .. }) in
                read(spelling, option).iter().zip(&want).zip(&declarations)
            {
                if got != want {
                    let storage = spelling[0];
                    differences.push(format!(
                        "INITIALIZER_SEED={seed}, {storage} {option}\n{text}\nlibrary: {got:02x?}\n driver: {want:02x?}"
                    ));
                }
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

/// The generator keeps clear of these, because the driver cannot compile all that are like them.
#[test]
fn overriding_part_of_a_string_keeps_what_the_driver_keeps() {
    let rt = runtime();
    for list in [
        "\"abc\", [0][1] = 'x'",
        "\"abc\", [0] = 'x'",
        "\"abc\", [0][1] = 'x', [0] = 'y'",
        "{ \"abc\" }, [0][1] = 'x', [0] = 'y'",
    ] {
        let [got, want] = ["__device__", "__constant"].map(|storage| {
            let copy = "for (int i = 0; i < 4; i++) out[i] = v[0][i];";
            ints(&rt, &format!("{storage} char v[1][4] = {{ {list} }}; kernel void k(global int *out) {{ {copy} }}"), 4)
        });
        assert_eq!(got, want, "{list}");
    }
}
