//! Random programs about memory compute the same in every mode as they do as plain C. `CONTRIBUTING.md` has the settings.
//!
//! A batch of programs is one source and one test. It has a process of its own, which a wrong translation can end.

use std::ops::Range;
use std::path::Path;

use support::generate::program::{self, Features, Program, generate};
use support::generate::setting;
use support::harness::{Trial, trial};
use support::{MODES, Mode, Quirk, has_cuda, runtime, skip};
use symbols_runtime::__private::pretend;
use symbols_runtime::{Passing, Runtime};

use crate::{host, plain_c};

/// Most symbols are frozen, and the library picks among the rest. Nearly every launch is then a build.
const FROZEN: Mode = Mode {
    name: "frozen",
    options: "-symbols-freeze",
};

/// NVIDIA's compiler builds these wrongly unless the library steers it. The faults depend on all of a batch.
const HARD_FOR_NVIDIA: [Range<u64>; 3] = [486..487, 1557..1558, 1640..1650];

/// Half of the programs get the choices that are made for NVIDIA's GPUs, where the driver can run those.
fn runtime_for(seed: u64) -> Runtime {
    let rt = runtime();
    if (seed / 10).is_multiple_of(2) || Quirk::NO_INDEXED_ARGUMENTS.affects(&rt) {
        return rt;
    }
    pretend(rt.device(), |device| {
        (device.is_gpu, device.most_value_bytes) = (true, 4000);
        device.initializes_pointers = false;
    })
    .unwrap()
}

/// Each wrong program's seed, and what is wrong. `printed` is what each gives as plain C.
fn failures(
    rt: &Runtime,
    mode: Mode,
    programs: &[Program],
    printed: &[&str],
) -> Vec<(u64, String)> {
    let source = program::opencl(programs);
    let more = std::env::var("GENERATOR_OPTIONS").unwrap_or_default();
    let builder = || {
        rt.program(&source)
            .options("-w")
            .options(mode.options)
            .options(&more)
    };
    let with_most_frozen = |built: symbols_runtime::Program| {
        let symbols = built
            .symbols()
            .into_iter()
            .enumerate()
            .filter(|(index, _)| index % 4 > 0);
        symbols
            .fold(builder(), |builder, (_, symbol)| {
                builder.passing(&symbol.name, Passing::Frozen)
            })
            .build()
    };
    let built = builder().build().and_then(|built| {
        if mode.name == FROZEN.name {
            with_most_frozen(built)
        } else {
            Ok(built)
        }
    });
    let error = match built {
        Ok(built) => {
            let check = |(program, printed): (&Program, &&str)| {
                // If the process ends, this is the last that it has said.
                eprintln!("running seed {}, {}", program.seed, mode.name);
                let difference = host::difference(rt, &built, program, printed);
                Some((
                    program.seed,
                    difference.unwrap_or_else(|error| Some(error.to_string()))?,
                ))
            };
            return programs.iter().zip(printed).filter_map(check).collect();
        }
        Err(error) => error,
    };
    let alone = programs
        .chunks(1)
        .zip(printed.chunks(1))
        .filter(|_| programs.len() > 1);
    let found: Vec<_> = alone
        .flat_map(|(program, printed)| failures(rt, mode, program, printed))
        .collect();
    if found.is_empty() {
        vec![(programs[0].seed, error.to_string())]
    } else {
        found
    }
}

fn keep_sources(programs: &[Program], dir: &Path) {
    std::fs::write(dir.join("batch.cl"), program::opencl(programs)).unwrap();
    for program in programs.chunks(1) {
        std::fs::write(
            dir.join(format!("{}.cl", program[0].seed)),
            program::opencl(program),
        )
        .unwrap();
    }
}

fn check_batch(seeds: Range<u64>) {
    let rt = runtime_for(seeds.start);
    let mut features = Features::without(&std::env::var("GENERATOR_WITHOUT").unwrap_or_default());
    features.packed_structs &= !Quirk::MISREADS_PACKED_STRUCTS.affects(&rt);
    let wanted = std::env::var("GENERATOR_MODE").ok();
    let is_wanted = |mode: &Mode| {
        wanted
            .as_ref()
            .map_or(mode.name != FROZEN.name || seeds.start == 0, |name| {
                name == mode.name
            })
    };
    let modes: Vec<_> = MODES
        .into_iter()
        .chain([FROZEN])
        .filter(is_wanted)
        .collect();
    assert!(!modes.is_empty(), "GENERATOR_MODE names no mode");

    let programs: Vec<_> = seeds.clone().map(|seed| generate(seed, features)).collect();
    let dir = tempfile::Builder::new()
        .prefix(&format!("seed-{}-", seeds.start))
        .tempdir()
        .unwrap()
        .keep();
    keep_sources(&programs, &dir);
    eprintln!("the sources are kept in {}", dir.display());
    let printed = plain_c::output(&program::plain_c(&programs), &dir);
    let printed: Vec<_> = printed.split_terminator("\n\n").collect();
    assert_eq!(printed.len(), programs.len());

    let mut report = String::new();
    for mode in modes {
        eprintln!("building, {}", mode.name);
        for (seed, what) in failures(&rt, mode, &programs, &printed) {
            report += &format!(
                "GENERATOR_SEED={seed} GENERATOR_MODE={}: {what}\n",
                mode.name
            );
        }
    }
    assert!(
        report.is_empty(),
        "{report}The sources are in {}",
        dir.display()
    );
    std::fs::remove_dir_all(dir).unwrap();
}

fn on_nvidia(seeds: Range<u64>) -> Trial {
    let name = format!("{}::on_nvidia_{:04}", module_path!(), seeds.start);
    trial(name, move || {
        if !has_cuda(runtime().device()) {
            skip("these seeds are only hard for NVIDIA's compiler");
        }
        if crate::in_process_without_cache() {
            check_batch(seeds);
        }
    })
}

pub fn trials() -> Vec<Trial> {
    let (first, count) = (
        setting("GENERATOR_SEED", 0),
        setting("GENERATOR_PROGRAMS", 20),
    );
    let (end, batch) = (first + count, setting("GENERATOR_BATCH", 10));
    assert!(
        count > 0 && batch > 0,
        "GENERATOR_PROGRAMS or GENERATOR_BATCH is 0"
    );
    let one = |start: u64| {
        let seeds = start..end.min(start + batch);
        trial(
            format!(
                "{}::seeds_{start:04}_to_{:04}",
                module_path!(),
                seeds.end - 1
            ),
            move || {
                if crate::in_process_without_cache() {
                    check_batch(seeds);
                }
            },
        )
    };
    let batches = (first..end).step_by(batch as usize).map(one);
    batches.chain(HARD_FOR_NVIDIA.map(on_nvidia)).collect()
}
