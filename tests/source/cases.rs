//! Each file in a folder of `kernels/tests/cases` gives what its first lines say, however it is built.
//!
//! `CONTRIBUTING.md` lists those lines. `CASE` names a file or a folder to run in their place.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};

use support::case::{C_CALLER, Case};
use support::harness::{Trial, trial};
use support::{
    CHECKED, MODES, Mode, Quirk, assert_error, in_child_process, kernel_path, launch, runtime,
    skip, skip_on,
};
use symbols_runtime::{ErrorKind, Grid, ProgramBuilder, Runtime};

const BUFFER_LENGTH: usize = 64;
const MOST_INTERPRETED_ITEMS: usize = 4096;
const CASES_PER_CHECKED: usize = 40;

fn builder<'r>(rt: &'r Runtime, case: &Case, mode_options: &str) -> ProgramBuilder<'r> {
    let main = if case.is_c() {
        rt.program(C_CALLER).link_file(&case.path)
    } else {
        rt.program_file(&case.path)
    };
    // The other tests' symbols stay out of sight.
    case.linked()
        .fold(main.symbols(&[]), ProgramBuilder::link_file)
        .options(case.value("options").unwrap_or_default())
        .options(mode_options)
}

/// What the driver would compile, or `None` if the case is refused.
///
/// Two things that every mode changes are left out, since they cannot bear on a result. Those are the pragmas that silence
/// warnings, and the qualifiers of the pointer to Rust's symbols, which no case uses.
fn code(case: &Case, mode_options: &str) -> Option<String> {
    let text = builder(&runtime(), case, mode_options).translated_text();
    let text = text.ok()?.replace(
        "__global const struct __sym_struct *restrict ",
        "__global struct __sym_struct *",
    );
    let lines = text
        .lines()
        .filter(|line| !line.starts_with("#pragma clang diagnostic"));
    // A longer line can break elsewhere.
    let words: Vec<_> = lines.flat_map(str::split_whitespace).collect();
    Some(words.join(" "))
}

fn check(case: &Case, mode_options: &str) {
    case.allow_only(&[
        "expect", "host", "refuse", "generic", "options", "kernel", "items", "launches", "link",
        "golden", "groups", "loops", "uses",
    ]);
    let words = |key| {
        case.values(key)
            .into_iter()
            .flat_map(str::split_whitespace)
            .collect::<Vec<_>>()
    };
    let count = |key| {
        case.value(key)
            .map_or(1, |text| text.parse::<usize>().expect(key))
    };
    let number = |text: &str| {
        text.parse::<i32>()
            .unwrap_or_else(|_| panic!("`{text}` is not an `int`"))
    };
    let rt = runtime();
    if case.value("loops") == Some("chained") {
        skip_on(&rt, Quirk::ENDS_LONG_LOOPS);
    }
    if case.value("uses") == Some("overflow") {
        skip_on(&rt, Quirk::NO_OVERFLOW_CHECKS);
    }
    if case.value("uses") == Some("races") {
        skip_on(&rt, Quirk::REPORTS_RACES);
    }
    if case.value("loops") == Some("long") {
        skip_on(&rt, Quirk::ENDS_LONG_LOOPS);
        skip_on(&rt, Quirk::INTERPRETS);
    }
    if case
        .value("options")
        .is_some_and(|options| options.contains("-cl-std=CL2.0"))
    {
        skip_on(&rt, Quirk::NO_VERSION_2_0);
    }
    let (expected, host, refusals) = match words("generic") {
        values if !values.is_empty() && Quirk::GENERIC_BY_DEFAULT.affects(&rt) => {
            (values, Vec::new(), Vec::new())
        }
        _ => (words("expect"), words("host"), case.values("refuse")),
    };
    let is_run = !expected.is_empty() || !host.is_empty();
    assert!(
        is_run == refusals.is_empty(),
        "a case has `expect` or `host`, or else `refuse`"
    );

    let built = builder(&rt, case, mode_options).build();
    if !is_run {
        let error = assert_error(built, ErrorKind::Build, &[]);
        // The whole text also has the file's name and a line of it, where a word could be found by chance.
        for word in refusals {
            let is_said = error
                .diagnostics()
                .iter()
                .any(|diagnostic| diagnostic.message.contains(word));
            assert!(is_said, "{word:?} is in no message of: {error}");
        }
        return;
    }

    if !rt.device().has_extension("cl_khr_fp64")
        && built
            .as_ref()
            .is_err_and(|it| it.to_string().contains("lacks `cl_khr_fp64`"))
    {
        skip("the device has no doubles");
    }
    let (program, out) = (built.unwrap(), rt.zeros::<i32>(BUFFER_LENGTH).unwrap());
    let is_large = count("groups") * count("items") > MOST_INTERPRETED_ITEMS;
    if is_large {
        skip_on(&rt, Quirk::INTERPRETS);
    }
    for _ in 0..count("launches") {
        launch(
            &program,
            case.value("kernel").unwrap_or("k"),
            Grid::groups(count("groups"), count("items")),
            &out,
        );
    }
    let expected: Vec<_> = expected.into_iter().map(number).collect();
    assert_eq!(
        rt.download(&out).unwrap()[..expected.len()],
        expected,
        "the buffer"
    );
    for (name, value) in host
        .into_iter()
        .map(|pair| pair.split_once('=').expect("`host` takes `name=value`"))
    {
        assert_eq!(
            rt.memcpy_from_symbol(&program.symbol::<i32>(name).unwrap())
                .unwrap(),
            number(value),
            "`{name}`"
        );
    }
}

/// The host's compiler is the judge of what a C file expects, and of a CUDA file that is only C++.
fn check_on_the_host(case: &Case) {
    let dir = tempfile::tempdir().unwrap();
    let (main, program) = (dir.path().join("main.c"), dir.path().join("program"));
    let count = case.value("expect").unwrap().split_whitespace().count();
    let (compiler, call) = match case.is_c() {
        true => (
            "cc -std=gnu99",
            "int f(int); for (int i = 0; i < 3; i++) out[i] = f(i);",
        ),
        false => (
            "c++ -std=c++17 -D__host__= -D__device__= -D__global__= -D__constant__= -x c++",
            "void k(int *); k(out);",
        ),
    };
    let print = format!("for (int i = 0; i < {count}; i++) printf(\"%d \", out[i]);");
    std::fs::write(
        &main,
        format!("#include <stdio.h>\nint out[{BUFFER_LENGTH}]; int main() {{ {call} {print} }}"),
    )
    .unwrap();
    let (name, options) = compiler.split_once(' ').unwrap();
    let mut cc = Command::new(name);
    let built = cc
        .args(options.split(' '))
        .args([&main, &case.path])
        .args(case.linked())
        .args(["-lm", "-o"])
        .arg(&program);
    let built = built.output().unwrap();
    assert!(
        built.status.success(),
        "{}",
        String::from_utf8_lossy(&built.stderr)
    );
    let printed = String::from_utf8(Command::new(program).output().unwrap().stdout).unwrap();
    assert_eq!(Some(printed.trim()), case.value("expect"));
}

/// Each group's name and cases.
fn groups() -> Vec<(String, Vec<Case>)> {
    let folder = |dir: &Path| {
        (
            dir.file_name().unwrap().display().to_string(),
            Case::all_in(dir),
        )
    };
    match std::env::var_os("CASE").map(PathBuf::from) {
        Some(dir) if dir.is_dir() => vec![("given".into(), Case::all_in(&dir))],
        Some(file) => vec![("given".into(), vec![Case::read(file)])],
        None => kernel_path("cases")
            .read_dir()
            .unwrap()
            .map(|entry| folder(&entry.unwrap().path()))
            .collect(),
    }
}

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for (group, cases) in groups() {
        for case in cases
            .iter()
            .filter(|case| (case.is_c() || group == "cpp") && case.value("expect").is_some())
        {
            let case = case.clone();
            let name = format!("{}::{group}::{}::on_the_host", module_path!(), case.name());
            trials.push(trial(name, move || check_on_the_host(&case)));
        }
        for (index, case) in cases.iter().enumerate() {
            let default_code = Arc::new(OnceLock::new());
            let checked = (index % CASES_PER_CHECKED == 0).then_some(CHECKED);
            for mode in MODES.into_iter().chain(checked) {
                trials.push(in_mode(&group, case.clone(), mode, default_code.clone()));
            }
        }
    }
    trials
}

/// `default_code` is shared by the case's modes. One that has the same code is skipped.
fn in_mode(
    group: &str,
    case: Case,
    mode: Mode,
    default_code: Arc<OnceLock<Option<String>>>,
) -> Trial {
    let name = format!(
        "{}::{group}::{}::{}",
        module_path!(),
        case.name(),
        mode.name
    );
    trial(name, move || {
        // A new case is likely to end the process. For the others, a process each would take five times as long.
        if std::env::var_os("CASE").is_some() && !in_child_process(&[]) {
            return;
        }
        if !mode.options.is_empty()
            && let Some(default_code) = default_code.get_or_init(|| code(&case, ""))
            && code(&case, mode.options).as_ref() == Some(default_code)
        {
            skip("it has the same code as the default mode");
        }
        check(&case, mode.options);
    })
}

/// No driver here takes PTX, but clang can compile the text for one that does.
#[test]
fn an_atomic_addition_in_ptx_is_for_its_address_space() {
    let source = "
        __device__ float total;
        __device__ void add(float *place) { atomicAdd(place, __shfl_down_sync(~0u, 1.0f, 1)); }
        __global__ void k() { __shared__ float own; add(&own); add(&total); }";
    let device = symbols_source::Device {
        has_ptx: true,
        has_generic_default: true,
        ..Default::default()
    };
    let checked = support::front_end::input(source)
        .options("-x cuda -symbols-check")
        .device(device.clone())
        .text();
    let guarded = checked
        .lines()
        .filter(|line| line.contains("atom.") && line.contains("if (__sym_inside"));
    assert_eq!(guarded.count(), 2, "{checked}");
    let translation = support::front_end::input(source)
        .options("-x cuda")
        .device(device)
        .translate()
        .unwrap();
    let ptx = support::clang::assembly(&translation.text, "-target nvptx64-nvidia-nvcl");
    for instruction in [
        "atom.shared.add.f32",
        "atom.global.add.f32",
        "shfl.sync.down.b32",
    ] {
        assert!(ptx.contains(instruction), "{ptx}");
    }
}

/// Intel's runtime finds good addresses to be out of bounds here, unless the pointers are `volatile`.
#[test]
fn the_pointers_of_parked_threads_pass_their_checks() {
    let case = Case::read(kernel_path("cases/threads/locks-and-flags.cu"));
    check(&case, CHECKED.options);
}

/// PoCL 5 ends the process on some checked kernels that have one, such as the generator's kernel 95.
#[test]
fn a_checked_cuda_kernel_gives_pocl_no_conditional_barrier() {
    let source = "__global__ void k(int *out, int n) { if (n) { __syncthreads(); out[0] = 1; } }";
    let has_flags = |options, crashes_on_checked_branches| {
        let device = symbols_source::Device {
            crashes_on_checked_branches,
            ..Default::default()
        };
        let input = support::front_end::input(source).options(options);
        input.device(device).text().contains("_resume")
    };
    assert!(has_flags("-x cuda -symbols-check", true));
    assert!(!has_flags("-x cuda -symbols-check", false));
    assert!(!has_flags("-x cuda", true));
}

#[test]
fn a_called_kernel_with_local_variables_is_right_or_refused() {
    let source = "
        kernel void inner(global int *out, int value) {
            local int s[2];
            s[get_local_id(0)] = value;
            barrier(CLK_LOCAL_MEM_FENCE);
            atomic_add(out, s[1 - get_local_id(0)] == value);
        }
        kernel void k(global int *out) { inner(out, get_group_id(0)); }";
    let rt = runtime();
    let built = rt.build(source);
    if Quirk::MISCALLS_KERNELS.affects(&rt) {
        assert_error(built, ErrorKind::Build, &["`inner` is also called"]);
        return;
    }
    let out = rt.zeros::<i32>(1).unwrap();
    launch(&built.unwrap(), "k", Grid::groups(500, 2), &out);
    assert_eq!(rt.download(&out).unwrap(), [1000]);
}

#[test]
fn a_private_array_of_packed_structs_is_right_or_refused() {
    let source = "
        typedef struct __attribute__((packed)) { ulong wide; short narrow; } Wide;
        typedef struct __attribute__((packed)) { char tag; int value; } Odd;
        kernel void k(global int *out) {
            Wide wide[2] = { { 1, 2 }, { 3, 4 } };
            const Odd odd[2] = { { 1, 2 }, { 3, 4 } };
            out[0] = wide[out[0] + 1].wide;
            out[1] = odd[out[1]].value;
        }";
    let rt = runtime();
    let built = rt.build(source);
    if Quirk::MISREADS_PACKED_STRUCTS.affects(&rt) {
        assert_error(built, ErrorKind::Build, &["would misread a packed struct"]);
        return;
    }
    let out = rt.zeros::<i32>(2).unwrap();
    launch(&built.unwrap(), "k", 1, &out);
    assert_eq!(rt.download(&out).unwrap(), [3, 2]);
}

#[test]
fn a_copy_of_an_unaligned_member_is_right_or_refused() {
    let rt = runtime();
    let refuses_copies = Quirk::MISREADS_PACKED_STRUCTS.affects(&rt);
    for (body, copies) in [
        ("Odd own = in[0]; *out = own.value;", true),
        (
            "Odd own = { 0, in->value }; in[1] = own; *out = in[1 + *out].value;",
            true,
        ),
        (
            "local Odd shared; shared.value = in->value; *out = shared.value;",
            true,
        ),
        ("in[1] = in[0]; *out = in[1 + *out].value;", false),
        ("Odd own = { 0, in->value }; *out = own.value;", false),
    ] {
        let built = rt.build(&format!(
            "typedef struct __attribute__((packed)) {{ char tag; int value; }} Odd;
            kernel void k(global int *out, global uchar *bytes) {{ global Odd *in = (global Odd *)bytes; {body} }}"
        ));
        if copies && refuses_copies {
            assert_error(built, ErrorKind::Build, &["unaligned member"]);
            continue;
        }
        let out = rt.zeros::<i32>(1).unwrap();
        let bytes = rt.upload(&[9_u8, 1, 2, 3, 4, 0, 0, 0, 0, 0]).unwrap();
        launch(&built.unwrap(), "k", 1, (&out, &bytes));
        assert_eq!(rt.download(&out).unwrap(), [0x0403_0201], "{body}");
    }
}
