//! A library's symbols and structs reach the kernels of the program that links it. These tests need cargo.

use std::process::Command;

#[track_caller]
fn check_fixture(profile: &str) {
    let output = Command::new(env!("CARGO"))
        .args(["run", "--quiet", "--offline", "--package", "fixture-application", "--profile", profile])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), "[42, 4, 7, 8] 142");
}

#[test]
fn symbols_cross_crates_in_debug() {
    check_fixture("dev");
}

#[test]
fn symbols_cross_crates_with_fat_lto() {
    check_fixture("fat-lto");
}
