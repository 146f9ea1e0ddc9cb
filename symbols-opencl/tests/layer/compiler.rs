//! Compiles C programs against the library that cargo has built. The benchmark uses this too.

use std::path::{Path, PathBuf};
use std::process::Command;

/// A file of this package. The folder is read at run time, since packed tests run in another checkout.
pub fn own_file(path: &str) -> PathBuf {
    let folder = std::env::var_os("CARGO_MANIFEST_DIR");
    PathBuf::from(folder.unwrap_or(env!("CARGO_MANIFEST_DIR").into())).join(path)
}

/// Cargo puts the library beside the executables of the tests.
pub fn library() -> PathBuf {
    std::env::current_exe()
        .unwrap()
        .with_file_name("libsymbols_opencl.so")
}

/// The arguments that link a program to the library, ahead of the loader.
pub fn linked_ahead() -> Vec<String> {
    let folder = library().parent().unwrap().display().to_string();
    vec![
        format!("-L{folder}"),
        // Such a path comes before cargo's LD_LIBRARY_PATH, which may lead to the library of an earlier build.
        format!("-Wl,--disable-new-dtags,-rpath,{folder}"),
        "-lsymbols_opencl".into(),
        "-lOpenCL".into(),
    ]
}

/// Compiles a file of this package as strict C99.
pub fn compile(source: &str, executable: &Path, libraries: &[String]) {
    let status = Command::new("cc")
        .args([
            "-std=c99",
            "-pedantic",
            "-Wall",
            "-Wextra",
            "-Werror",
            "-O1",
            "-pthread",
            "-I",
        ])
        .arg(own_file("include"))
        .arg(own_file(source))
        .arg("-o")
        .arg(executable)
        .args(libraries)
        .status()
        .expect("cannot run cc");
    assert!(
        status.success(),
        "{source} does not compile; it needs OpenCL's headers and loader"
    );
}
