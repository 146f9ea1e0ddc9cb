//! One job on two PoCL devices, whichever driver the other tests use.

use std::process::Command;

#[test]
fn the_example_splits_its_job_over_two_devices() {
    let vendors = tempfile::tempdir().unwrap();
    std::fs::copy(
        "/etc/OpenCL/vendors/pocl.icd",
        vendors.path().join("pocl.icd"),
    )
    .expect("this test needs PoCL");
    let example = std::env::current_exe()
        .unwrap()
        .parent()
        .unwrap()
        .with_file_name("examples")
        .join("all_devices");
    // PoCL 4 renamed its CPU drivers.
    let outputs = ["pthread basic", "cpu cpu-minimal"]
        .into_iter()
        .map(|devices| {
            let mut command = Command::new(&example);
            command
                .env_remove("OPENCL_DYLIB_PATH")
                .env_remove("OCL_ICD_FILENAMES");
            command
                .env("OCL_ICD_VENDORS", vendors.path().join(""))
                .env("POCL_DEVICES", devices);
            command
                .output()
                .expect("the example is missing; run `cargo build --examples`")
        });
    let mut failures = Vec::new();
    for output in outputs {
        let text = String::from_utf8_lossy(&output.stdout);
        if output.status.success() && text.contains("2 device(s) match the CPU's") {
            assert!(
                text.contains("5133 primes in 0..50000")
                    && text.contains("4459 primes in 50000..100000"),
                "{text}"
            );
            return;
        }
        failures.push(output);
    }
    panic!("{failures:#?}");
}
