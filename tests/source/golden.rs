//! The text that the driver is given for each file of `kernels/tests/golden` and for some cases, and
//! that a real driver builds it.
//!
//! The symbols and the device are fixed ones, so the text is the same on every machine. After changing the translator,
//! run `scripts/update-golden` and read the difference.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use opencl3::kernel::Kernel;
use opencl3::program::Program;
use support::bare::Bare;
use support::case::{C_CALLER, Case};
use support::front_end::{Input, catalog, input};
use support::harness::{Trial, trial};
use support::{Quirk, kernel_path, runtime};
use symbols_source::{Device, Options, Source, Translation};

const SNAPSHOTS: &str = "tests/source/golden";

/// The files of `golden/`, and those of `cases/` that ask for a snapshot.
fn cases() -> Vec<Case> {
    let mut cases = Case::all_in(&kernel_path("golden"));
    for case in &cases {
        case.allow_only(&["device", "options"]);
    }
    for folder in kernel_path("cases").read_dir().unwrap() {
        let all = Case::all_in(&folder.unwrap().path());
        cases.extend(
            all.into_iter()
                .filter(|case| case.value("golden").is_some()),
        );
    }
    cases
}

/// Files in different languages may share a stem, so a name starts with the language unless that is OpenCL C.
fn name(case: &Case) -> String {
    match case.path.extension().unwrap().to_str().unwrap() {
        "cl" => case.name(),
        extension => format!("{extension}_{}", case.name()),
    }
}

fn options(case: &Case) -> &str {
    case.value("options").unwrap_or_default()
}

fn device(case: &Case) -> Device {
    let gpu = Device {
        is_gpu: true,
        most_value_bytes: 4000,
        ..Device::default()
    };
    match case.value("device").or(case.value("golden")) {
        None | Some("cpu") => Device::default(),
        Some("gpu") => gpu,
        Some("nvidia") => Device {
            has_ptx: true,
            has_generic_default: true,
            ..gpu
        },
        Some(other) => panic!("there is no device `{other}`"),
    }
}

fn translate(case: &Case) -> Translation {
    let source = |path: &Path| {
        let name = path.file_name().unwrap().to_str().unwrap();
        Source::new(name, &std::fs::read_to_string(path).unwrap())
    };
    let main = match case.path.extension().unwrap().to_str().unwrap() {
        "c" => input(C_CALLER).link(source(&case.path)),
        "cu" => Input::new(source(&case.path)).options("-x cuda"),
        _ => input(&case.text),
    };
    let input = case
        .linked()
        .fold(main, |input, path| input.link(source(&path)))
        .options(options(case))
        .device(device(case))
        .driver_macro("__OPENCL_VERSION__", "120");
    input
        .translate()
        .unwrap_or_else(|errors| panic!("{}", errors[0]))
}

/// The text, and then as comments what the runtime is told.
fn describe(translation: &Translation) -> String {
    let (mut out, catalog) = (format!("{}\n\n", translation.text.trim_end()), catalog());
    let slots: Vec<_> = catalog
        .slots
        .iter()
        .chain(translation.slots.iter().map(|own| &own.slot))
        .collect();
    for own in &translation.slots {
        let (slot, start) = (&own.slot, &own.initial[..own.initial.len().min(64)]);
        let start: Vec<String> = start
            .chunks(4)
            .map(|word| word.iter().map(|byte| format!("{byte:02x}")).collect())
            .collect();
        writeln!(
            out,
            "// slot `{}`: {}, {:?}, starts [{}]",
            slot.name,
            slot.ty,
            slot.storage,
            start.join(" ")
        )
        .unwrap();
    }
    for kernel in &translation.kernels {
        writeln!(out, "// kernel `{}`", kernel.name).unwrap();
        for used in &kernel.uses {
            let (name, access) = (
                &slots[used.slot].name,
                if used.may_write { "may write" } else { "reads" },
            );
            writeln!(
                out,
                "//   {access} `{name}` by {:?}: {}",
                used.reason.passing(),
                used.reason.text()
            )
            .unwrap();
        }
    }
    out
}

fn check_text(case: &Case) {
    let text = describe(&translate(case));
    assert_eq!(text, describe(&translate(case)), "two translations differ");
    insta::with_settings!({ snapshot_path => "golden", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name(case), text);
    });
}

fn check_driver(case: &Case) {
    let (translation, rt) = (translate(case), runtime());
    let bare = Bare::on(rt.device()).unwrap();
    let mut options = Options::parse(options(case)).unwrap().for_driver();
    // Oclgrind's optimiser makes calls that Oclgrind lacks.
    if Quirk::INTERPRETS.affects(&rt) {
        options += " -cl-opt-disable";
    }
    let program = Program::create_and_build_from_source(&bare.context, &translation.text, &options);
    let program = program.unwrap_or_else(|log| panic!("{log}\n{}", translation.text));
    assert!(!translation.kernels.is_empty());
    for plan in &translation.kernels {
        let arguments = Kernel::create(&program, &plan.name)
            .unwrap()
            .num_args()
            .unwrap() as usize;
        let hidden: usize = plan
            .hidden
            .iter()
            .map(|hidden| hidden.argument_count())
            .sum();
        assert_eq!(
            arguments,
            1 + plan.parameters.len() + hidden,
            "{}",
            plan.name
        );
    }
}

pub fn trials() -> Vec<Trial> {
    let one = |group, check: fn(&Case), case: Case| {
        trial(
            format!("{}::{group}::{}", module_path!(), name(&case)),
            move || check(&case),
        )
    };
    let mut trials = Vec::new();
    for case in cases() {
        // `source::cases` runs those of `cases/`, and only NVIDIA's driver takes PTX.
        if case.value("golden").is_none() && !device(&case).has_ptx {
            trials.push(one("builds", check_driver, case.clone()));
        }
        trials.push(one("text", check_text, case));
    }
    trials
}

#[test]
fn every_snapshot_has_its_source() {
    let files = std::fs::read_dir(SNAPSHOTS)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let snapshots: BTreeSet<_> = files
        .filter_map(|name| name.strip_suffix(".snap").map(str::to_owned))
        .collect();
    assert_eq!(snapshots, cases().iter().map(name).collect());
}
