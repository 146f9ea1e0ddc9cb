//! Checks the front end on real kernels, with a symbol forced into nearly every function. `scripts/corpus` runs it.

mod agreement;
mod building;
mod libraries;
mod type_names;
mod typing;

use std::path::PathBuf;
use std::process::ExitCode;

use support::corpus::{self, Case, FORCE_SYMBOL, Suite};

enum Verdict {
    /// With the number of tokens or kernels.
    Passed(usize),
    /// The oracle does not take the file either.
    Refused,
    Failed(String),
}

#[derive(Default)]
struct Tally {
    passed: usize,
    items: usize,
    refused: usize,
    failed: usize,
}

fn run<'a>(
    cases: impl Iterator<Item = &'a Case>,
    mut check: impl FnMut(&str, &str) -> Verdict,
) -> Tally {
    let mut tally = Tally::default();
    for Case { path, options } in cases {
        assert!(path.is_file(), "{} is missing", path.display());
        match check(
            &format!(
                "{FORCE_SYMBOL}#include <{}>\n",
                path.file_name().unwrap().display()
            ),
            options,
        ) {
            Verdict::Passed(items) => {
                (tally.passed, tally.items) = (tally.passed + 1, tally.items + items)
            }
            Verdict::Refused => {
                println!("  the oracle refuses {}", path.display());
                tally.refused += 1;
            }
            Verdict::Failed(message) => {
                println!("FAILED {} with {options}\n{message}", path.display());
                tally.failed += 1;
            }
        }
    }
    tally
}

/// Prints the tally, and returns whether it is good. A run that the oracle mostly refuses has checked nothing.
fn report(
    suite: &Suite,
    items: &str,
    tally: &Tally,
    (least_files, least_items): (usize, usize),
) -> bool {
    let Tally {
        passed,
        items: count,
        refused,
        failed,
    } = *tally;
    println!(
        "{}: {passed} files pass with {count} {items}, {failed} fail, the oracle refuses {refused}",
        suite.name
    );
    let is_enough = passed >= least_files && count >= least_items;
    if !is_enough {
        println!("FAILED: expected at least {least_files} files and {least_items} {items}");
    }
    failed == 0 && is_enough
}

fn main() -> ExitCode {
    let root = PathBuf::from(std::env::var_os("SYMBOLS_CORPUS").expect("run scripts/corpus"));
    let (flags, parts): (Vec<_>, Vec<_>) = std::env::args()
        .skip(1)
        .partition(|word| word.starts_with('-'));
    if let Some(flag) = flags.iter().find(|flag| {
        !["--quick", "--tokens", "--types", "--build", "--libraries"].contains(&flag.as_str())
    }) {
        eprintln!(
            "unknown option {flag}; usage: scripts/corpus [--quick] [--tokens] [--types] [--build] [--libraries] [PART OF A NAME]"
        );
        return ExitCode::FAILURE;
    }
    let has = |flag: &str| flags.iter().any(|given| given == flag);
    let wants = |flag| has(flag) || flags.iter().all(|given| given == "--quick");
    let mut oracle = wants("--tokens").then(agreement::Oracle::default);
    let builder = wants("--build").then(building::Builder::new);
    let (mut is_good, mut files) = (true, 0);
    if has("--libraries") || flags.is_empty() {
        let checked = libraries::check(&root.join("libraries"), &parts);
        (is_good, files) = (checked.is_some(), checked.unwrap_or(1));
    }
    std::env::set_current_dir(root).unwrap();
    let has_suites = ["--tokens", "--types", "--build"].into_iter().any(wants);
    for suite in has_suites.then(corpus::suites).into_iter().flatten() {
        assert!(
            suite.cases.len() >= suite.least_files,
            "{} has only {} files",
            suite.name,
            suite.cases.len()
        );
        let is_named = |case: &&Case| {
            parts
                .iter()
                .all(|part| case.path.to_string_lossy().contains(part))
        };
        let stride = if has("--quick") {
            suite.quick_stride
        } else {
            1
        };
        let cases = || suite.cases.iter().filter(is_named).step_by(stride);
        let least = match cases().count() {
            0 => continue,
            all if all == suite.cases.len() => (suite.least_files, suite.least_kernels),
            some => (some * 2 / 3, some / 2),
        };
        files += cases().count();
        if let Some(oracle) = &mut oracle {
            let tally = run(cases(), |source, options| oracle.check(source, options));
            is_good &= report(&suite, "tokens", &tally, least);
        }
        if wants("--types") {
            let mut typing = typing::Typing::default();
            let tally = run(cases(), |source, options| typing.check(source, options));
            is_good &= report(
                &suite,
                "typed expressions",
                &tally,
                (least.0 * 9 / 10, least.1),
            );
            println!(
                "  {} more have a type that only the driver knows, and {} start or end with its macros",
                typing.unknown, typing.unmatched
            );
            // Leaving types unknown must not be a way to pass.
            is_good &= typing.unknown <= tally.items / 20;
        }
        if let Some(builder) = &builder {
            let tally = run(cases(), |source, options| builder.check(source, options));
            is_good &= report(&suite, "kernels", &tally, least);
        }
    }
    if files == 0 {
        println!("FAILED: no file matches {parts:?}");
    }
    if is_good && files > 0 {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
