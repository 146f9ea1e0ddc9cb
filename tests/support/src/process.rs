//! Child processes, for tests that need a process of their own.

use crate::skip;

/// A command whose process sees the same drivers as this one.
pub fn command(program: impl AsRef<std::ffi::OsStr>) -> std::process::Command {
    let mut command = std::process::Command::new(program);
    command.envs(
        ICD_FILENAMES
            .get()
            .map(|value| ("OCL_ICD_FILENAMES", value)),
    );
    command
}

/// Khronos's loader cuts this variable's list short where it lies, so child processes get a copy from before `main`.
static ICD_FILENAMES: std::sync::OnceLock<std::ffi::OsString> = std::sync::OnceLock::new();

#[used]
#[cfg_attr(target_os = "linux", unsafe(link_section = ".init_array"))]
static SAVE_ICD_FILENAMES: extern "C" fn() = {
    extern "C" fn save() {
        std::env::var_os("OCL_ICD_FILENAMES").map(|value| ICD_FILENAMES.set(value));
    }
    save
};

pub(crate) fn is_child_process() -> bool {
    std::env::var_os("SYMBOLS_TEST_CHILD").is_some()
}

/// Runs the calling test again in a child process with more environment variables, and checks that it passes there.
/// Returns true in that child, which should then do the test's work. If it skips the test, so does the parent.
/// Only its lines that start with `measured: ` are shown.
pub fn in_child_process(variables: &[(&str, &std::ffi::OsStr)]) -> bool {
    if is_child_process() {
        return true;
    }
    let test = std::thread::current().name().unwrap().to_owned();
    let mut child = command(std::env::current_exe().unwrap());
    child
        .args([&test, "--exact", "--include-ignored", "--color=never"])
        .env("SYMBOLS_TEST_CHILD", "1")
        .envs(variables.iter().copied());
    let output = child.output().unwrap();
    let printed = [output.stdout, output.stderr]
        .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
        .concat();
    if let Some((_, rest)) = printed
        .split_once("... ignored (")
        .filter(|_| output.status.success())
    {
        skip(
            rest.lines()
                .next()
                .unwrap_or_default()
                .trim_end_matches(')'),
        );
    }
    printed
        .lines()
        .filter(|line| line.starts_with("measured: "))
        .for_each(|line| println!("{line}"));
    assert!(
        output.status.success() && printed.contains("1 passed"),
        "{}\n{printed}",
        output.status
    );
    false
}
