//! What the examples share.
// No example uses all of it.
#![allow(dead_code)]

pub mod picture;

use std::process::ExitCode;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Ends `main`. Returning the error itself would print a message in quotes, with escapes.
pub fn report(result: Result<()>) -> ExitCode {
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
