//! Compares our preprocessor with clang's, token for token.

use std::collections::HashMap;

use support::clang::{self, Clang};
use symbols_source::{Options, Source, expand};

use crate::Verdict;

/// One driver for each option string, so that answers are kept from file to file.
#[derive(Default)]
pub struct Oracle(HashMap<String, Clang>);

impl Oracle {
    /// Counts the tokens.
    pub fn check(&mut self, source: &str, options: &str) -> Verdict {
        let Ok(expected) = clang::preprocess(source, options) else {
            return Verdict::Refused;
        };
        match self.expand(source, options) {
            Ok(actual) => compare(&clang::tokens(&actual), &clang::tokens(&expected)),
            Err(message) => Verdict::Failed(message),
        }
    }

    /// We leave the driver's macros in the code, so clang expands those, as a driver would. It sees none of the
    /// user's definitions or include directories.
    fn expand(&mut self, source: &str, options: &str) -> Result<String, String> {
        let options = Options::parse(options).map_err(|error| error.to_string())?;
        let rest = options.for_driver();
        let driver = self
            .0
            .entry(rest.clone())
            .or_insert_with(|| Clang::new(&rest));
        let text = expand(&Source::new("<stdin>", source), &[], &options, driver)
            .map_err(|all| all[0].to_string())?;
        let is_left = |line: &&str| {
            !["#pragma", "#undef"]
                .iter()
                .any(|kept| line.starts_with(kept))
        };
        match text
            .lines()
            .map(str::trim_start)
            .filter(|line| line.starts_with('#'))
            .find(is_left)
        {
            Some(line) => Err(format!("a directive is left in the output: {line}")),
            None => clang::preprocess(&text, &rest),
        }
    }
}

fn compare(actual: &[&str], expected: &[&str]) -> Verdict {
    if actual == expected {
        return Verdict::Passed(actual.len());
    }
    let at = actual
        .iter()
        .zip(expected)
        .take_while(|(a, b)| a == b)
        .count();
    let around = |tokens: &[&str]| tokens[at.saturating_sub(8)..tokens.len().min(at + 8)].join(" ");
    Verdict::Failed(format!(
        "token {at} differs\n  ours:  {}\n  clang: {}",
        around(actual),
        around(expected)
    ))
}
