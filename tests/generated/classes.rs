//! Random classes, lambdas, packs and destructors mean in CUDA what they do to the host's C++ compiler.
//!
//! `CLASSES_SEED` and `CLASSES_PROGRAMS` choose the programs.

use std::process::Command;

use support::generate::{classes, setting};
use support::{on_failure, output, runtime};

fn expected_output(program: &classes::Program) -> Vec<i32> {
    let dir = tempfile::tempdir().unwrap();
    let main = format!(
        "#include <cstdio>\nint out[{}]; int main() {{ k(out); for (int v : out) printf(\"%d \", v); }}",
        program.functions.len()
    );
    std::fs::write(dir.path().join("main.cpp"), program.source.clone() + &main).unwrap();
    let options = "-std=c++17 -w -fwrapv -D__device__= -D__global__= main.cpp -o main";
    let mut compiler = Command::new("c++");
    let built = compiler
        .current_dir(&dir)
        .args(options.split(' '))
        .output()
        .unwrap();
    assert!(
        built.status.success(),
        "{}",
        String::from_utf8_lossy(&built.stderr)
    );
    let printed = Command::new(dir.path().join("main"))
        .output()
        .unwrap()
        .stdout;
    let printed = String::from_utf8(printed).unwrap();
    printed
        .split_whitespace()
        .map(|number| number.parse().unwrap())
        .collect()
}

#[test]
fn classes_mean_what_they_do_to_the_hosts_compiler() {
    let first = setting("CLASSES_SEED", 0);
    for seed in first..first + setting("CLASSES_PROGRAMS", 1) {
        let program = classes::generate(seed);
        let _note = on_failure(format!("CLASSES_SEED={seed}\n{}", program.source));
        let expected = expected_output(&program);
        assert_eq!(expected.len(), program.functions.len());
        let rt = runtime();
        let built = rt
            .program(&program.source)
            .symbols(&[])
            .options("-x cuda")
            .build();
        let built = built.unwrap_or_else(|error| panic!("{error}"));
        let got = output::<i32>(&rt, &built, "k", expected.len());
        for ((function, got), expected) in program.functions.iter().zip(got).zip(expected) {
            assert_eq!(got, expected, "{function}");
        }
    }
}
