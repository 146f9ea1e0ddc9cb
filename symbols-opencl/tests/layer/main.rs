//! The layer, as programs in C use it.
//!
//! Each file of `cases/` is a program with several cases, and each case is a test in a process of its own. Those programs
//! are linked to the library, and every other case also has it as a layer of the loader.

mod compiler;

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use compiler::{compile, library, linked_ahead, own_file};
use libtest_mimic::{Arguments, Completion, Failed, Trial};

/// The status with which a case says that the driver lacks what it needs.
const SKIPPED: i32 = 77;

/// Runs a program with only these settings of the layer's, and ends it if it takes two minutes.
fn run(executable: &Path, arguments: &[&str], settings: &[(&str, PathBuf)]) -> Output {
    let mut command = Command::new("timeout");
    command
        .arg("120")
        .arg(executable)
        .args(arguments)
        .stdin(Stdio::null());
    command
        .env_remove("OPENCL_LAYERS")
        .env_remove("SYMBOLS_FORCE_TRANSLATION");
    command.envs(settings.iter().cloned());
    // `scripts/test-on` names a driver in this way if it stands in for the loader. It has no layers.
    if let Some(driver) =
        std::env::var_os("OPENCL_DYLIB_PATH").filter(|_| executable.extension().is_some())
    {
        command.env(
            "LD_PRELOAD",
            std::env::join_paths([library().into(), driver]).unwrap(),
        );
    }
    command.output().unwrap()
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim().to_owned()
}

fn succeeded(output: &Output) -> Result<String, Failed> {
    match output.status.success() {
        true => Ok(text(&output.stdout)),
        false => Err(format!(
            "{}\n{}\n{}",
            output.status,
            text(&output.stdout),
            text(&output.stderr)
        )
        .into()),
    }
}

fn cases(file: &str, folder: &Path) -> Vec<Trial> {
    let executable = folder.join(format!("{file}.linked"));
    compile(
        &format!("tests/layer/cases/{file}.c"),
        &executable,
        &linked_ahead(),
    );
    let names = succeeded(&run(&executable, &["--list"], &[])).unwrap();
    let trial = |(number, name): (usize, &str)| {
        let mut settings = Vec::new();
        if number % 2 == 1 {
            settings.push(("OPENCL_LAYERS", library()));
        }
        if name.contains("two_devices") {
            settings.push(("POCL_DEVICES", "pthread basic".into()));
        }
        let (executable, case) = (executable.clone(), name.to_owned());
        Trial::ignorable_test(format!("layer::{file}::{name}"), move || {
            let output = run(&executable, &[&case], &settings);
            if output.status.code() == Some(SKIPPED) {
                return Ok(Completion::ignored_with(text(&output.stdout)));
            }
            succeeded(&output).map(|_| Completion::Completed)
        })
    };
    names.lines().enumerate().map(trial).collect()
}

fn a_program_that_is_not_linked_gets_it_as_a_layer_or_preloaded(
    folder: &Path,
) -> Result<(), Failed> {
    let executable = folder.join("unaware");
    compile(
        "tests/layer/unaware.c",
        &executable,
        &["-lOpenCL".to_owned()],
    );
    let ways = [("OPENCL_LAYERS", library()), ("LD_PRELOAD", library())];
    assert_eq!(succeeded(&run(&executable, &[], &[]))?, "no layer");
    // The CUDA toolkit's loader has no layers, so it never names that variable.
    let loaded = succeeded(&Command::new("ldd").arg(&executable).output()?)?;
    let loader = loaded
        .split_whitespace()
        .find(|it| it.contains("/libOpenCL.so"));
    let loader = std::fs::read(loader.ok_or("the program has no loader")?)?;
    let has_layers = loader.windows(13).any(|it| it == b"OPENCL_LAYERS");
    for settings in [&ways[..1], &ways[1..], &ways[..]]
        .into_iter()
        .skip(usize::from(!has_layers))
    {
        assert_eq!(
            succeeded(&run(&executable, &[], settings))?,
            "42",
            "{settings:?}"
        );
    }
    Ok(())
}

fn linking_behind_the_loader_is_an_error_that_says_so(folder: &Path) -> Result<(), Failed> {
    let executable = folder.join("behind");
    let libraries = [vec!["-lOpenCL".to_owned()], linked_ahead()].concat();
    compile("tests/layer/behind.c", &executable, &libraries);
    assert!(succeeded(&run(&executable, &[], &[]))?.contains("-lsymbols_opencl before -lOpenCL"));
    Ok(())
}

fn the_header_is_valid_cpp(_: &Path) -> Result<(), Failed> {
    let output = Command::new("c++")
        .args([
            "-std=c++11",
            "-pedantic",
            "-Wall",
            "-Wextra",
            "-Werror",
            "-fsyntax-only",
            "-xc++",
        ])
        .arg("-DCL_TARGET_OPENCL_VERSION=120")
        .arg(own_file("include/symbols_opencl.h"))
        .output()?;
    succeeded(&output).map(drop)
}

fn the_example_checks_itself(folder: &Path) -> Result<(), Failed> {
    let executable = folder.join("globals.linked");
    compile("examples/globals.c", &executable, &linked_ahead());
    assert!(succeeded(&run(&executable, &[], &[]))?.ends_with("All answers are right."));
    Ok(())
}

macro_rules! trials {
    ($folder:expr, $($test:ident),*) => {[$({
        let folder = $folder.to_owned();
        Trial::test(concat!("layer::", stringify!($test)), move || $test(&folder))
    }),*]};
}

fn main() -> std::process::ExitCode {
    let arguments = Arguments::from_args();
    let folder = tempfile::tempdir().unwrap();
    let mut trials = Vec::from(trials!(
        folder.path(),
        a_program_that_is_not_linked_gets_it_as_a_layer_or_preloaded,
        linking_behind_the_loader_is_an_error_that_says_so,
        the_header_is_valid_cpp,
        the_example_checks_itself
    ));
    for file in [
        "checks", "copies", "handles", "limits", "linking", "objects", "sources",
    ] {
        trials.extend(cases(file, folder.path()));
    }
    libtest_mimic::run(&arguments, trials).exit_code()
}
