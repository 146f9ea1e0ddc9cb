//! The command, as a user runs it.

use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

const SOURCE: &str = "\
#include <helpers.h>
struct __align__(16) Config { int steps; float3 at[2]; union { int i; float f; }; };
__constant__ Config cfg;
__device__ int total;
template <class T> __global__ void scale(T *data) { *data *= cfg.steps * FACTOR; }
template <class T> __global__ void unused(T *data) { data->missing = 0; }
__global__ void count() { total++; }
void host(float *data) { scale<<<1, 1>>>(data); }
";

struct Outcome {
    status: i32,
    out: String,
    messages: String,
}

fn folder() -> TempDir {
    let dir = tempfile::Builder::new().prefix("a b").tempdir().unwrap();
    std::fs::write(dir.path().join("my app.cu"), SOURCE).unwrap();
    dir
}

fn symbols(dir: &Path, arguments: &[&str]) -> Outcome {
    let output = Command::new(env!("CARGO_BIN_EXE_symbols"))
        .args(arguments)
        .current_dir(dir)
        .env("SYMBOLS_CACHE_DIR", dir.join("cache"))
        .output()
        .unwrap();
    Outcome {
        status: output.status.code().unwrap(),
        out: String::from_utf8(output.stdout).unwrap(),
        messages: String::from_utf8(output.stderr).unwrap(),
    }
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

#[test]
fn check_builds_what_is_launched_and_names_the_rest() {
    let dir = folder();
    let check = |more: &[&str]| symbols(dir.path(), &[&["check", "my app.cu"], more].concat());
    let good = check(&["-D", "FACTOR=(1 + 1)", "--use_fast_math"]);
    assert_eq!((good.status, &*good.out), (0, ""), "{}", good.messages);
    let warnings = [
        "my app.cu:1:2: warning: the header <helpers.h>",
        "my app.cu: warning: the kernel template `unused` was not tried",
    ];
    assert_has(&good.messages, &warnings);
    assert!(!good.messages.contains("`scale`"));

    for (more, message) in [
        (&[][..], "my app.cu:5:74: error: `FACTOR` is not declared"),
        (
            &["--instantiate", "unused<int>", "-DFACTOR=2"],
            "my app.cu:6:",
        ),
        (&["--link", "absent.cu"], "error: cannot read `absent.cu`"),
        (&["-D"], "error: the build option `-D` needs a value"),
        (
            &["-DFACTOR=2", "--link", "other.cu"],
            "must come before the build options",
        ),
        (&["-DFACTOR=2", "other.cu"], "`--link other.cu`"),
    ] {
        let bad = check(more);
        assert_ne!(bad.status, 0, "{}", bad.messages);
        assert_has(&bad.messages, &[message]);
    }

    std::fs::write(dir.path().join("part.cuh"), "__global__ void k() {}").unwrap();
    let header = symbols(dir.path(), &["check", "part.cuh"]);
    assert_eq!((header.status, &*header.messages), (0, ""));
}

#[test]
fn a_command_line_of_nvccs_is_understood() {
    let dir = folder();
    let run = |command: &str, output: &str| {
        let options = ["-c", "-arch", "sm_80", "-D", "FACTOR=2"];
        let words = [&[command], &options[..], &["my app.cu", "-o", output]];
        symbols(dir.path(), &words.concat())
    };
    let read = |name: &str| std::fs::read_to_string(dir.path().join(name));
    let checked = run("check", "app.o");
    assert_eq!(checked.status, 0, "{}", checked.messages);
    assert!(read("app.o").is_err());
    assert_eq!(run("translate", "app.cl").out, "");
    assert_has(&read("app.cl").unwrap(), &["kernel void count("]);
    assert_has(&run("list", "./my app.cu").messages, &["is a source"]);
    assert_eq!(read("my app.cu").unwrap(), SOURCE);
    let unnamed = symbols(dir.path(), &["check", "-c", "-I", "a.cu"]);
    assert_has(&unnamed.messages, &["no file is named"]);
}

#[test]
fn without_a_kernel_every_function_is_checked() {
    let dir = folder();
    for (file, start) in [
        ("f.c", "#include <string.h>\nstatic"),
        ("f.cu", "\n__device__ inline"),
        ("f.cl", "\n"),
    ] {
        let text = format!("{start} int f(int *p) {{ return *p + STEP; }}");
        std::fs::write(dir.path().join(file), text).unwrap();
        let good = symbols(dir.path(), &["check", file, "-DSTEP=1"]);
        assert_eq!((good.status, &*good.messages), (0, ""), "{file}");
        let bad = symbols(dir.path(), &["check", file]);
        assert_eq!(bad.status, 1, "{file}");
        assert_has(&bad.messages, &[&format!("{file}:2:"), "STEP"]);
    }
}

#[test]
fn list_and_translate_show_the_program() {
    let dir = folder();
    let listed = symbols(dir.path(), &["list", "my app.cu", "-DFACTOR=2"]);
    let parts = [
        "kernel count()\n    total (written): by pointer, because ",
        "kernel scale<float>(float *data)\n    cfg (",
        "symbol cfg: Config, 32 bytes, constant\n",
        "symbol total: int, 4 bytes\n",
        "struct Config: 32 bytes, aligned to 16\n       0  int steps\n       4  float3[2] at\n      28  union\n      28      int i\n",
        "struct float3: 12 bytes, aligned to 4\n",
    ];
    assert_has(&listed.out, &parts);
    let translated = symbols(dir.path(), &["translate", "my app.cu", "-DFACTOR=2"]);
    assert_has(
        &translated.out,
        &["kernel void count(", "global float *data"],
    );
    assert_eq!((listed.status, translated.status), (0, 0));
}

#[test]
fn it_has_help_and_a_version() {
    let dir = folder();
    let commands = ["check", "list", "translate", "run"];
    assert_has(&symbols(dir.path(), &["--help"]).out, &commands);
    let version = symbols(dir.path(), &["--version"]).out;
    assert_eq!(
        version,
        concat!("symbols ", env!("CARGO_PKG_VERSION"), "\n")
    );
    assert_eq!(symbols(dir.path(), &["check"]).status, 2);
}

#[test]
#[cfg(target_os = "linux")]
fn run_puts_the_layer_in_front_of_any_loader() {
    let source = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../symbols-opencl/tests/layer/unaware.c"
    );
    for dir in [folder(), tempfile::tempdir().unwrap()] {
        let mut compiler = Command::new("cc");
        compiler.args([source, "-o", "unaware", "-lOpenCL"]);
        assert!(compiler.current_dir(&dir).status().unwrap().success());
        // Without its variable, a loader is like one that has no layers.
        let script = "./unaware; env -u OPENCL_LAYERS ./unaware; exit 7";
        let ran = symbols(dir.path(), &["run", "--", "sh", "-c", script]);
        assert_eq!((ran.status, &*ran.out), (7, "42\n42\n"), "{}", ran.messages);

        let cache = dir.path().join("cache").metadata().unwrap();
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&cache) & 0o777, 0o700);

        let missing = symbols(dir.path(), &["run", "--", "./absent"]);
        assert_eq!(missing.status, 127);
        assert_has(&missing.messages, &["cannot run `./absent`"]);
    }
}
