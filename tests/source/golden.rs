//! The text that the driver is given for each file of `kernels/tests/golden`, and that a real driver builds it.
//!
//! The symbols and the device are fixed ones, so the text is the same on every machine. After changing the translator,
//! run `scripts/update-golden` and read the difference.

use std::collections::BTreeSet;
use std::fmt::Write;

use opencl3::kernel::Kernel;
use opencl3::program::Program;
use support::bare::Bare;
use support::case::Case;
use support::front_end::{catalog, input};
use support::harness::{Trial, trial};
use support::{Quirk, kernel_path, runtime};
use symbols_source::{Device, Options, Translation};

const SNAPSHOTS: &str = "tests/source/golden";

fn cases() -> Vec<Case> {
    Case::all_in(&kernel_path("golden"))
}

fn options(case: &Case) -> &str {
    case.value("options").unwrap_or_default()
}

fn translate(case: &Case) -> Translation {
    case.allow_only(&["device", "options"]);
    let device = match case.value("device") {
        None => Device::default(),
        Some("gpu") => Device {
            is_gpu: true,
            most_value_bytes: 4000,
            ..Device::default()
        },
        Some(other) => panic!("there is no device `{other}`"),
    };
    let input = input(&case.text)
        .options(options(case))
        .device(device)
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
        insta::assert_snapshot!(case.name(), text);
    });
}

fn check_driver(case: &Case) {
    let (translation, rt) = (translate(case), runtime());
    let bare = Bare::on(rt.device()).unwrap();
    let more = if Quirk::MISCOMPILES_WHEN_OPTIMIZING.affects(&rt) {
        "-cl-opt-disable"
    } else {
        ""
    };
    let options = Options::parse(options(case))
        .and_then(|options| options.with(more))
        .unwrap()
        .for_driver();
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
            format!("{}::{group}::{}", module_path!(), case.name()),
            move || check(&case),
        )
    };
    let both = |case: Case| {
        [
            one("text", check_text, case.clone()),
            one("builds", check_driver, case),
        ]
    };
    cases().into_iter().flat_map(both).collect()
}

#[test]
fn every_snapshot_has_its_source() {
    let files = std::fs::read_dir(SNAPSHOTS)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let snapshots: BTreeSet<_> = files
        .filter_map(|name| name.strip_suffix(".snap").map(str::to_owned))
        .collect();
    assert_eq!(snapshots, cases().iter().map(Case::name).collect());
}
