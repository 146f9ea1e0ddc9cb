//! Programs of their own: their symbols, those of the libraries that they link, and their files.

use std::process::Command;

/// Runs an example of `tests/fixtures/application`, and gives what it printed.
#[track_caller]
fn run_fixture(example: &str, options: &[&str]) -> String {
    let output = Command::new(env!("CARGO"))
        .args(["run", "--quiet", "--offline", "--example", example])
        .args(options)
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

const APPLICATION_OUTPUT: &str = "[42, 4, 7, 8] 4184\n";

#[test]
fn symbols_cross_crates_in_debug() {
    assert_eq!(run_fixture("fixture-application", &[]), APPLICATION_OUTPUT);
}

#[test]
fn symbols_cross_crates_with_fat_lto() {
    let options = ["--package", "fixture-application", "--profile", "fat-lto"];
    assert_eq!(
        run_fixture("fixture-application", &options),
        APPLICATION_OUTPUT
    );
}

#[test]
fn unusual_declarations_have_their_names_and_values() {
    assert_eq!(
        run_fixture("fixture-declarations", &[]),
        "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]\n"
    );
}

/// A package outside the workspace, whose one kernel gives a number that a header of a header defines.
fn write_package(dir: &std::path::Path) {
    let runtime = concat!(env!("CARGO_MANIFEST_DIR"), "/symbols-runtime");
    let manifest = format!(
        "package = {{ name = 'embedding', edition = '2024' }}
        dependencies.gpu = {{ package = 'symbols-runtime', path = '{runtime}', default-features = false }}
        profile.dev = {{ debug = 'line-tables-only', build-override.debug = 'line-tables-only' }}
        [workspace]"
    );
    let main = r#"#![deny(warnings)]
        gpu::kernels! { struct Answer = "../cl/answer.cl", options = "-I include"; }
        fn main() -> gpu::Result<()> {
            let rt = gpu::Runtime::new()?;
            let out = rt.zeros(1)?;
            // SAFETY: one work-item writes one element.
            unsafe { Answer::new(&rt)?.answer(1, &out)? };
            print!("{}", rt.download(&out)?[0]);
            Ok(())
        }"#;
    for (path, text) in [
        ("Cargo.toml", manifest.as_str()),
        ("Cargo.lock", include_str!("../../Cargo.lock")),
        ("src/main.rs", main),
        (
            "cl/answer.cl",
            "#include \"outer.h\"\nkernel void answer(global int *out) { *out = ANSWER; }",
        ),
        ("cl/outer.h", "#include <inner.h>"),
        ("include/inner.h", "#define ANSWER 41"),
    ] {
        std::fs::create_dir_all(dir.join(path).parent().unwrap()).unwrap();
        std::fs::write(dir.join(path), text).unwrap();
    }
}

#[test]
fn editing_a_header_rebuilds_and_the_executable_needs_no_file() {
    // A fixed place inside the target directory lets cargo reuse what it has built.
    let scratch = std::path::Path::new(env!("CARGO_TARGET_TMPDIR"));
    let (dir, target) = (scratch.join("embedding"), scratch.parent().unwrap());
    let run = |command: &mut Command| {
        let output = command.current_dir(&dir).output().unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    };
    let cargo_run = || {
        run(Command::new(env!("CARGO"))
            .args(["run", "--quiet", "--offline", "--target-dir"])
            .arg(target))
    };

    write_package(&dir);
    assert_eq!(cargo_run(), "41");
    std::fs::write(dir.join("include/inner.h"), "#define ANSWER 42").unwrap();
    assert_eq!(cargo_run(), "42");

    for sources in ["cl", "include"] {
        std::fs::remove_dir_all(dir.join(sources)).unwrap();
    }
    assert_eq!(run(&mut Command::new(target.join("debug/embedding"))), "42");
}
