//! The C compiler as an oracle. `CC` names it, and `CFLAGS` gives it more options.

use std::path::Path;
use std::process::Command;

/// Compiles and runs `text` in `dir`, and returns what it prints. Undefined behaviour that it can see ends it.
pub fn output(text: &str, dir: &Path) -> String {
    let (source, executable) = (dir.join("oracle.c"), dir.join("oracle"));
    std::fs::write(&source, text).unwrap();
    let mut compiler = Command::new(std::env::var_os("CC").unwrap_or("cc".into()));
    compiler.args([
        "-std=gnu11",
        "-w",
        "-pthread",
        "-fsanitize=undefined",
        "-fsanitize-undefined-trap-on-error",
    ]);
    compiler.args(
        std::env::var("CFLAGS")
            .unwrap_or_default()
            .split_whitespace(),
    );
    let compiled = compiler
        .arg("-o")
        .args([&executable, &source])
        .output()
        .expect("this test needs a C compiler");
    assert!(
        compiled.status.success(),
        "the generator wrote invalid C: {}",
        String::from_utf8_lossy(&compiled.stderr)
    );
    let ran = Command::new(executable).output().unwrap();
    assert!(
        ran.status.success(),
        "the C program fails, {}: {}",
        ran.status,
        String::from_utf8_lossy(&ran.stderr)
    );
    String::from_utf8(ran.stdout).unwrap()
}
