//! Runs an executable's tests with libtest-mimic, so that one can be skipped at run time, with the reason.
//!
//! A test's name starts with its executable's, so a filter such as `--skip toolchain::` works across the workspace.

use std::fmt::Display;
use std::process::ExitCode;
use std::time::Duration;

pub use libtest_mimic::Trial;
use libtest_mimic::{Arguments, Completion};
#[doc(hidden)]
pub use linkme;

use crate::waiting::within;

/// A test that takes longer has hung, and ends its process.
const LONGEST_TEST: Duration = Duration::from_secs(600);

/// What `#[test]` records.
pub struct Test {
    pub name: &'static str,
    pub ignored_because: Option<&'static str>,
    pub run: fn(),
}

#[linkme::distributed_slice]
pub static TESTS: [Test];

struct Skipped(String);

/// Ends the calling test, which is reported as ignored for this reason. Call it on the test's own thread.
pub fn skip(reason: impl Display) -> ! {
    std::panic::resume_unwind(Box::new(Skipped(reason.to_string())))
}

/// Prints `note` if the test fails while the result lives. Output is not captured, so `println!` would be noise.
#[must_use]
pub fn on_failure(note: String) -> impl Drop {
    struct Note(String);
    impl Drop for Note {
        fn drop(&mut self) {
            if std::thread::panicking() {
                eprintln!("note: {}", self.0);
            }
        }
    }
    Note(note)
}

/// A test that is made at run time. Like any other, it has a thread of its own, which bears its name.
pub fn trial(name: String, run: impl FnOnce() + Send + 'static) -> Trial {
    Trial::ignorable_test(name.clone(), move || {
        let thread = std::thread::Builder::new().name(name.clone()).spawn(run)?;
        let Err(payload) = within(LONGEST_TEST, name, || thread.join()) else {
            return Ok(Completion::Completed);
        };
        if let Some(Skipped(reason)) = payload.downcast_ref() {
            return Ok(Completion::ignored_with(reason));
        }
        let message = payload
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(payload.downcast_ref().copied());
        Err(message.unwrap_or("the test panicked").into())
    })
}

/// Runs every `#[test]` of the executable, and `more`.
pub fn run(more: impl IntoIterator<Item = Trial>) -> ExitCode {
    assert!(
        !TESTS.is_empty(),
        "no `#[test]` was found; is `#[macro_use] extern crate test_attribute;` missing?"
    );
    let mut arguments = Arguments::from_args();
    let threads = std::env::var("RUST_TEST_THREADS").ok();
    arguments.test_threads = arguments
        .test_threads
        .or(threads.map(|count| count.parse().expect("RUST_TEST_THREADS")));

    let wants_ignored = arguments.ignored || arguments.include_ignored;
    let declared = TESTS.iter().map(|test| match test.ignored_because {
        // libtest-mimic shows a reason only for a test that has run.
        Some(reason) if !wants_ignored => trial(test.name.into(), move || skip(reason)),
        reason => trial(test.name.into(), test.run).with_ignored_flag(reason.is_some()),
    });
    let mut trials: Vec<_> = declared.chain(more).collect();
    trials.sort_by(|a, b| a.name().cmp(b.name()));
    libtest_mimic::run(&arguments, trials).exit_code()
}
