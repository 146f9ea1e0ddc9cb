//! CUDA's functions against what nvcc gave for `kernels/tests/nvcc`. `scripts/record-nvcc` records that again.

use std::io::Read;
use std::process::Command;

use support::*;
use symbols_runtime::{DeviceType, Grid, Program, Runtime};

const INPUTS: usize = 256;

fn runtime_with_doubles() -> Runtime {
    let rt = runtime();
    if !rt.device().has_extension("cl_khr_fp64") {
        skip("the device has no doubles");
    }
    rt
}

fn read<T: DeviceType>(rt: &Runtime, program: &Program, name: &str) -> Vec<T> {
    let symbol = program.symbol::<[T]>(name).unwrap();
    rt.memcpy_from_symbol_to_vec(&symbol).unwrap()
}

fn read_lines(rt: &Runtime, program: &Program, name: &str) -> Vec<String> {
    let bytes = read::<i8>(rt, program, name).into_iter();
    let text: String = bytes.map(|byte| char::from(byte as u8)).collect();
    let lines = text.trim_end_matches('\0').lines();
    lines.map(str::to_owned).collect()
}

/// What a recording has for a row. Preprocessors differ in the spaces that they keep.
fn recorded<'a>(recording: &'a str) -> impl Fn(&str) -> &'a str {
    let rows: std::collections::HashMap<_, _> = recording
        .lines()
        .filter_map(|line| line.split_once('\t'))
        .map(|(text, rest)| (text.replace(' ', ""), rest))
        .collect();
    move |text| match rows.get(&text.replace(' ', "")) {
        Some(rest) => rest,
        None => panic!("`{text}` is new; run scripts/record-nvcc"),
    }
}

#[test]
fn calls_have_nvccs_types() {
    let rt = runtime();
    let program = build(&rt, "nvcc/types.cu");
    let recording = std::fs::read_to_string(kernel_path("nvcc/types.txt")).unwrap();
    let recorded = recorded(&recording);
    let texts = read_lines(&rt, &program, "texts");
    let letters = read_lines(&rt, &program, "letters");
    assert_eq!(texts.len(), recording.lines().count() - 1);
    let mut differences = String::new();
    for (text, ours) in texts.iter().zip(&letters) {
        let theirs = recorded(text);
        // No CUDA program has a call that nvcc refuses.
        let agrees = |(ours, theirs)| ours == theirs || theirs == '-';
        if ours.len() != theirs.len() || !ours.chars().zip(theirs.chars()).all(agrees) {
            differences += &format!("{text}\n  ours {ours}\n  nvcc {theirs}\n");
        }
    }
    assert!(differences.is_empty(), "{differences}");
}

/// The real number that a row of this type holds, if it holds one.
fn real(letter: char, bits: u64) -> Option<f64> {
    match letter {
        'f' => Some(f32::from_bits(bits as u32).into()),
        'd' => Some(f64::from_bits(bits)),
        _ => None,
    }
}

/// Any NaN is as good as another. A sign must be exact, also that of zero.
fn agree(letter: char, ours: u64, theirs: u64, ulps: u32) -> bool {
    match real(letter, ours).zip(real(letter, theirs)) {
        Some((a, b)) if a.is_nan() || b.is_nan() => a.is_nan() && b.is_nan(),
        _ => ours.abs_diff(theirs) <= ulps.into(),
    }
}

fn show(letter: char, bits: u64) -> String {
    match (letter, real(letter, bits)) {
        ('f', Some(value)) => format!("{:?}", value as f32),
        (_, Some(value)) => format!("{value:?}"),
        _ => format!("{bits:#x}"),
    }
}

#[test]
fn functions_have_nvccs_values() {
    assert_recorded_values(&runtime_with_doubles(), "values", 1);
}

#[test]
fn halves_have_nvccs_values() {
    let rt = runtime();
    assert_recorded_values(&rt, "library/halves", if is_slow(&rt) { 23 } else { 1 });
}

#[test]
fn curand_has_nvccs_values() {
    assert_recorded_values(&runtime(), "library/curand", 1);
}

#[test]
fn cub_has_nvccs_values() {
    let rt = runtime();
    // In lock-step, each shuffle is a barrier that the driver must build.
    let stride = if Quirk::HAS_WARPS.affects(&rt) { 1 } else { 6 };
    assert_recorded_values(&rt, "library/cub", stride);
}

#[test]
fn intrinsics_have_nvccs_values() {
    let rt = runtime();
    assert_recorded_values(&rt, "library/intrinsics", if is_slow(&rt) { 23 } else { 1 });
}

/// rusticl takes minutes to build hundreds of rows, and Oclgrind to run them.
fn is_slow(rt: &Runtime) -> bool {
    Quirk::ENDS_LONG_LOOPS.affects(rt) || Quirk::INTERPRETS.affects(rt)
}

/// Takes every `stride`th row that the device can evaluate. `ALL_ROWS` asks for further builds, which take the others.
fn assert_recorded_values(rt: &Runtime, name: &str, stride: usize) {
    let mut options = format!("-DSTRIDE={stride}");
    if !rt.device().has_extension("cl_khr_fp64") {
        options += " -DWITHOUT_DOUBLES";
    }
    if Quirk::NO_SUBNORMALS.affects(rt) {
        options += " -DWITHOUT_SUBNORMALS";
    }
    if is_slow(rt) {
        options += " -DWITHOUT_LONG_LOOPS";
    }
    let builds = std::env::var_os("ALL_ROWS").map_or(1, |_| stride);
    for first in 0..builds {
        compare_rows(
            rt,
            name,
            &format!("{options} -DFIRST_ROW={first}"),
            (first, stride),
        );
    }
}

/// Evaluates `<name>.cu`, and compares the rows that the options choose with `<name>.txt.gz`.
fn compare_rows(rt: &Runtime, name: &str, options: &str, (first, stride): (usize, usize)) {
    let path = kernel_path(&format!("nvcc/{name}.cu"));
    let program = rt.build_file(path, options).unwrap();
    // Seeding XORWOW takes thousands of steps.
    let is_cut = name.ends_with("curand") && Quirk::INTERPRETS.affects(rt);
    let threads = if is_cut { 16 } else { INPUTS };
    launch(&program, "evaluate", Grid::groups(1, threads), ());
    let texts = read_lines(rt, &program, "texts");
    let letters: Vec<char> = read::<i8>(rt, &program, "letters")
        .into_iter()
        .map(|byte| char::from(byte as u8))
        .collect();
    let tolerances = read::<u32>(rt, &program, "tolerances");
    let results = read::<u64>(rt, &program, "results");
    assert_eq!(texts.len(), tolerances.len());

    let mut recording = String::new();
    let file = std::fs::File::open(kernel_path(&format!("nvcc/{name}.txt.gz"))).unwrap();
    let mut decoder = flate2::read::GzDecoder::new(file);
    decoder.read_to_string(&mut recording).unwrap();
    let recorded = recorded(&recording);

    // The inputs that a row names. Each is a row of its own, of one letter.
    let inputs = |text: &str, input: usize| -> Vec<String> {
        let words: Vec<_> = text.split(|it: char| !it.is_alphanumeric()).collect();
        (0..texts.len())
            .filter(|&row| texts[row].len() == 1 && letters[row] != '\0')
            .filter(|&row| words.contains(&texts[row].as_str()))
            .map(|row| show(letters[row], results[row * INPUTS + input]))
            .collect()
    };
    let mut differences = String::new();
    for (row, text) in texts.iter().enumerate().skip(first).step_by(stride) {
        let (letter, ours) = (letters[row], &results[row * INPUTS..][..INPUTS]);
        let (their_letter, theirs) = recorded(text).split_once('\t').unwrap();
        if their_letter != letter.to_string() {
            differences += &format!("{text} has the type {letter}, not {their_letter}\n");
            continue;
        }
        let parse = |hex| u64::from_str_radix(hex, 16).unwrap();
        let theirs: Vec<u64> = theirs.split(' ').map(parse).collect();
        let mut wrong: Vec<_> = (0..threads)
            .filter(|&at| !agree(letter, ours[at], theirs[at], tolerances[row]))
            .map(|at| {
                let [ours, theirs] = [ours[at], theirs[at]].map(|bits| show(letter, bits));
                format!("at ({}) {ours}, not {theirs}", inputs(text, at).join(", "))
            })
            .collect();
        wrong.sort();
        wrong.dedup();
        if !wrong.is_empty() {
            let first = wrong[..wrong.len().min(4)].join("; ");
            differences += &format!("{text} differs {} times: {first}\n", wrong.len());
        }
    }
    assert!(differences.is_empty(), "{differences}");
}

/// `ACCURACY_SAMPLES` asks for more samples, and for each row's worst to be printed.
#[test]
fn our_own_formulas_keep_cudas_bounds() {
    const ROWS: usize = 38;
    const GROUP: usize = 64;
    let rt = runtime_with_doubles();
    let groups =
        std::env::var("ACCURACY_SAMPLES").map_or(64, |it| it.parse::<usize>().unwrap() / GROUP);
    let program = build(&rt, "nvcc/accuracy.cu");
    let dir = tempfile::tempdir().unwrap();
    let (samples, checker) = (dir.path().join("samples"), dir.path().join("checker"));
    let mut bytes = Vec::new();
    for kernel in ["of_float", "of_double"] {
        let out = rt.zeros::<f64>(5 * ROWS * GROUP * groups).unwrap();
        launch(&program, kernel, Grid::groups(groups, GROUP), &out);
        bytes.extend_from_slice(bytemuck::cast_slice(&rt.download(&out).unwrap()));
    }
    std::fs::write(&samples, bytes).unwrap();

    let mut compiler = Command::new("c++");
    compiler
        .args(["-x", "c++"])
        .arg(kernel_path("nvcc/accuracy.cu"));
    assert!(compiler.arg("-o").arg(&checker).status().unwrap().success());
    let report = Command::new(checker)
        .arg((GROUP * groups).to_string())
        .stdin(std::fs::File::open(samples).unwrap())
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(&report.stdout);
    assert!(report.status.success(), "{text}");
    if groups > 64 {
        println!("{text}");
    }
}
