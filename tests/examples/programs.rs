//! What each example prints and writes, for good arguments and bad.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::Path;

use png::{BitDepth, ColorType};
use support::{Quirk, runtime};
use tempfile::tempdir;

/// Runs an example in `dir`, and asserts its exit code and that it prints all of `parts`.
#[track_caller]
fn run(dir: &Path, name: &str, args: &[&str], code: i32, parts: &[&str]) {
    let examples = std::env::current_exe()
        .unwrap()
        .parent()
        .unwrap()
        .with_file_name("examples");
    let program = examples
        .join(name)
        .with_extension(std::env::consts::EXE_EXTENSION);
    assert!(
        program.exists(),
        "{} is missing; run `cargo build --examples`",
        program.display()
    );
    let output = support::command(program)
        .args(args)
        .current_dir(dir)
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(if code == 0 {
        &output.stdout
    } else {
        &output.stderr
    });
    assert_eq!(
        output.status.code(),
        Some(code),
        "{name} {args:?}: {output:?}"
    );
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in: {text}");
    }
}

/// Makes a test of each line: an example, and what it prints when run with no arguments.
macro_rules! examples {
    ($($name:ident: $parts:expr,)*) => {
        $(#[test]
        fn $name() {
            run(tempdir().unwrap().path(), stringify!($name), &[], 0, &$parts);
        })*
    };
}

examples! {
    big_tables: ["20000000 bytes", "match the CPU's"],
    binomial: ["16 prices match the CPU's"],
    device: ["Device: "],
    linked_c: ["Nitrogen at 300 K takes 29.1", "match the CPU's"],
    monte_carlo: ["102400 darts, pi is about 3.1", "match the CPU's"],
    program_state: ["match the CPU's", "back where they started", "Wrote particles.png"],
    quasirandom: ["4096 points give the unit ball a volume of 4.", "match the CPU's"],
    scratch: ["match the CPU's"],
    shared_inputs: ["10000 values", "match the CPU's"],
    stencil: ["[12, 10, 8] cells", "match the CPU's"],
}

#[test]
fn the_ports_take_a_size() {
    let dir = tempdir().unwrap();
    for (name, part) in [
        ("binomial", "The 1 prices"),
        ("monte_carlo", " 400 darts"),
        ("quasirandom", "\n1 points"),
        ("stencil", "[6, 5, 4] cells"),
    ] {
        run(dir.path(), name, &["1"], 0, &[part, "match the CPU's"]);
        for bad in [&["0"][..], &["many"], &["99999999"], &["1", "1"]] {
            run(dir.path(), name, bad, 1, &[&format!("usage: {name} [")]);
        }
    }
}

#[test]
fn million_lines_works_at_small_sizes() {
    let dir = tempdir().unwrap();
    run(
        dir.path(),
        "million_lines",
        &["20100"],
        0,
        &["20100 lines in 41 rows", "82 look-ups match the CPU's"],
    );
    for bad in ["0", "many", "99999999999"] {
        run(
            dir.path(),
            "million_lines",
            &[bad],
            1,
            &["usage: million_lines"],
        );
    }
}

#[test]
fn million_lines_works_with_a_table_of_one_line() {
    run(
        tempdir().unwrap().path(),
        "million_lines",
        &["1"],
        0,
        &["match the CPU's"],
    );
}

/// Writes a PNG whose rows are all `row`.
fn write_png(
    path: &Path,
    [width, height]: [u32; 2],
    colour: ColorType,
    depth: BitDepth,
    row: &[u8],
) {
    let mut encoder = png::Encoder::new(File::create(path).unwrap(), width, height);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    if colour == ColorType::Indexed {
        encoder.set_palette(&[0, 0, 0, 10, 20, 30]);
        encoder.set_trns(&[255, 40]);
    }
    encoder
        .write_header()
        .unwrap()
        .write_image_data(&row.repeat(height as usize))
        .unwrap();
}

fn read_pixels(path: &Path) -> Vec<[u8; 4]> {
    let mut reader = png::Decoder::new(BufReader::new(File::open(path).unwrap()))
        .read_info()
        .unwrap();
    let mut pixels = vec![[0; 4]; reader.output_buffer_size().unwrap() / 4];
    assert_eq!(
        reader
            .next_frame(pixels.as_flattened_mut())
            .unwrap()
            .color_type,
        ColorType::Rgba
    );
    pixels
}

#[test]
fn blur_draws_a_picture_when_given_none() {
    let small = Quirk::INTERPRETS.affects(&runtime());
    let (args, size) = if small {
        (&["--small"][..], "48 x 32 pixels")
    } else {
        (&[][..], "768 x 512 pixels")
    };
    run(
        tempdir().unwrap().path(),
        "blur",
        args,
        0,
        &["Device: ", size, "match the CPU's", "Wrote blurred.png"],
    );
}

#[test]
fn blur_keeps_a_flat_colour_of_every_colour_type() {
    let dir = tempdir().unwrap();
    let cases: [(_, _, &[u8], _); 7] = [
        (ColorType::Grayscale, BitDepth::One, &[0x80], [255; 4]),
        (
            ColorType::Grayscale,
            BitDepth::Sixteen,
            &[70, 70],
            [70, 70, 70, 255],
        ),
        (
            ColorType::GrayscaleAlpha,
            BitDepth::Eight,
            &[70, 128],
            [70, 70, 70, 128],
        ),
        (
            ColorType::Indexed,
            BitDepth::Four,
            &[0x10],
            [10, 20, 30, 40],
        ),
        (ColorType::Rgb, BitDepth::Eight, &[1, 2, 3], [1, 2, 3, 255]),
        (
            ColorType::Rgb,
            BitDepth::Sixteen,
            &[1, 1, 2, 2, 3, 3],
            [1, 2, 3, 255],
        ),
        (
            ColorType::Rgba,
            BitDepth::Sixteen,
            &[1, 1, 2, 2, 3, 3, 4, 4],
            [1, 2, 3, 4],
        ),
    ];
    for (colour, depth, row, pixel) in cases {
        write_png(
            &dir.path().join("my picture.png"),
            [1, 3],
            colour,
            depth,
            row,
        );
        run(
            dir.path(),
            "blur",
            &["my picture.png", "my result.png"],
            0,
            &["1 x 3 pixels"],
        );
        assert_eq!(
            read_pixels(&dir.path().join("my result.png")),
            [pixel; 3],
            "{colour:?} {depth:?}"
        );
    }
}

#[test]
fn blur_softens_an_edge_and_ignores_transparent_colours() {
    let dir = tempdir().unwrap();
    let row = [[255, 0, 0, 255].repeat(20), [0, 255, 0, 0].repeat(20)].concat();
    write_png(
        &dir.path().join("edge.png"),
        [40, 1],
        ColorType::Rgba,
        BitDepth::Eight,
        &row,
    );
    run(dir.path(), "blur", &["edge.png"], 0, &[]);
    let pixels = read_pixels(&dir.path().join("blurred.png"));
    assert_eq!(
        [0, 19, 20, 39].map(|x| pixels[x]),
        [[255, 0, 0, 255], [255, 0, 0, 140], [255, 0, 0, 115], [0; 4]]
    );
}

#[test]
fn blur_explains_bad_input() {
    let dir = tempdir().unwrap();
    let dir = dir.path();
    write_png(
        &dir.join("good.png"),
        [1, 1],
        ColorType::Grayscale,
        BitDepth::Eight,
        &[9],
    );
    fs::write(
        dir.join("cut.png"),
        &fs::read(dir.join("good.png")).unwrap()[..44],
    )
    .unwrap();
    fs::write(dir.join("text.png"), "hello").unwrap();
    let mut huge = png::Encoder::new(
        File::create(dir.join("huge.png")).unwrap(),
        1 << 20,
        1 << 20,
    )
    .write_header();
    huge.as_mut()
        .unwrap()
        .write_chunk(png::chunk::IDAT, &[0])
        .unwrap();
    drop(huge);

    run(
        dir,
        "blur",
        &["no such.png"],
        1,
        &["cannot read no such.png"],
    );
    run(dir, "blur", &["text.png"], 1, &["text.png", "not a PNG"]);
    run(dir, "blur", &["cut.png"], 1, &["cut.png", "damaged"]);
    run(dir, "blur", &["huge.png"], 1, &["huge.png", "too many"]);
    run(
        dir,
        "blur",
        &["good.png", "nowhere/out.png"],
        1,
        &["cannot write nowhere/out.png"],
    );
    run(
        dir,
        "blur",
        &["good.png", "a.png", "b.png"],
        1,
        &["usage: blur"],
    );
    run(dir, "blur", &["--help"], 0, &["usage: blur"]);
    assert!(!dir.join("blurred.png").exists());
}

#[test]
fn blur_never_overwrites_its_input() {
    let dir = tempdir().unwrap();
    let input = dir.path().join("blurred.png");
    write_png(
        &input,
        [2, 1],
        ColorType::Grayscale,
        BitDepth::Eight,
        &[0, 255],
    );
    fs::hard_link(&input, dir.path().join("link.png")).unwrap();
    let before = fs::read(&input).unwrap();
    for args in [&["./blurred.png"][..], &["blurred.png", "link.png"]] {
        run(dir.path(), "blur", args, 1, &["would overwrite the input"]);
    }
    assert_eq!(fs::read(&input).unwrap(), before);
}

#[test]
fn the_path_tracer_goes_on_from_its_checkpoint() {
    let dir = tempdir().unwrap();
    run(
        dir.path(),
        "path_tracer",
        &["6"],
        0,
        &["the same bits", "12 x 6 pixels with 8 samples"],
    );
    run(
        dir.path(),
        "path_tracer",
        &[],
        0,
        &["the same bits", "12 x 6 pixels with 16 samples"],
    );
    fs::write(dir.path().join("path_tracer.safetensors"), "").unwrap();
    run(
        dir.path(),
        "path_tracer",
        &[],
        1,
        &["path_tracer.safetensors", "truncated"],
    );
}

#[test]
fn clang_accepts_each_examples_kernels_with_its_header() {
    let dir = tempdir().unwrap();
    let examples: Vec<_> = fs::read_dir("examples")
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    let stem = |path: &Path| path.file_stem().unwrap().to_str().unwrap().to_owned();
    for kernels in fs::read_dir("kernels/examples")
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        // That one is only the end of a source, whose tables its example generates.
        if kernels.extension().unwrap() != "cl" || kernels.ends_with("million_lines.cl") {
            continue;
        }
        let example = examples
            .iter()
            .map(|path| stem(path))
            .find(|name| stem(&kernels).starts_with(name))
            .unwrap();
        run(dir.path(), &example, &["--header"], 0, &[]);
        let mut clang = support::clang::compiler("-fsyntax-only -cl-std=CL2.0 -include");
        let output = clang
            .arg(dir.path().join("symbols.h"))
            .arg(&kernels)
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
}
