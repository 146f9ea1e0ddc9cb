//! Waiting for a command when the driver may refuse to say whether it has ended.

use std::time::{Duration, Instant};

use crate::Result;
use crate::driver::Outcome;

/// How long a driver may refuse.
const PATIENCE: Duration = Duration::from_secs(60);
const RETRY_PAUSE: Duration = Duration::from_millis(1);

/// Repeats `wait` until the driver says how a command has ended, or has refused to for a minute.
pub fn wait_patiently(wait: impl Fn() -> Result<Outcome>) -> Result<Outcome> {
    let mut first_refusal = None;
    loop {
        let answer = wait();
        if answer.is_ok() || first_refusal.get_or_insert_with(Instant::now).elapsed() > PATIENCE {
            return answer;
        }
        std::thread::sleep(RETRY_PAUSE);
    }
}

/// Waits for a command that uses borrowed memory.
///
/// To return before it has ended would leave the driver with memory that the caller goes on to use or free. So if the
/// driver never says, the process is ended.
pub fn wait_until_certain(wait: impl Fn() -> Result<Outcome>) -> Outcome {
    wait_patiently(wait).unwrap_or_else(|error| {
        eprintln!(
            "symbols-runtime: the driver will not say whether it still uses borrowed memory: {error}"
        );
        std::process::abort()
    })
}
