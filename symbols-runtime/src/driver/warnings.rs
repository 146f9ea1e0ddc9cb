//! Carries out `-w` and `-Werror` on a build's log, for a driver that would keep them on for all later builds.

use symbols_source::Options;

const WARNING: &str = ": warning: ";
const ERROR: &str = ": error: ";

/// A log as the options would have left it.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Applied {
    pub log: String,
    /// Whether any warning has become an error.
    pub has_new_errors: bool,
}

pub fn apply_options(log: &str, options: &str) -> Applied {
    let has = |option| options.split(' ').any(|word| word == option);
    let mut applied = Applied::default();
    // A message's first line has its kind. The quoted source and the notes that follow belong to it.
    let mut is_in_warning = false;
    for line in log.split_inclusive('\n') {
        let kind = kind_of(line);
        if let Some(kind) = kind {
            is_in_warning = kind == WARNING;
        }
        if has(Options::NO_WARNINGS) && is_in_warning {
            continue;
        }
        if has(Options::WARNINGS_AS_ERRORS) && kind == Some(WARNING) {
            applied.log += &line.replacen(WARNING, ERROR, 1);
            applied.has_new_errors = true;
        } else {
            applied.log += line;
        }
    }
    applied
}

/// What follows the place in a line such as `<kernel>:1:68: warning: text`, if that is a warning or an error.
fn kind_of(line: &str) -> Option<&'static str> {
    let (place, rest) = line.split_at(line.find(": ")?);
    let mut numbers = place.rsplit(':').take(2);
    if !numbers.all(|number| number.parse::<u32>().is_ok()) {
        return None;
    }
    let kinds = [WARNING, ERROR, ": fatal error: "];
    kinds.into_iter().find(|kind| rest.starts_with(kind))
}

#[cfg(test)]
mod tests {
    use super::{Applied, apply_options};

    #[test]
    fn warnings_are_dropped_or_become_errors() {
        let remark = "(): Warning: Function k is a kernel\n";
        let warning = "<kernel>:1:8: warning: unused\nv + 1;\n  ^\n<kernel>:1:1: note: here\n";
        let error = "<kernel>:2:1: error: unknown\nputs(\"a: warning: b\");\n";
        let log = [remark, warning, error].concat();
        let applied = |log, has_new_errors| Applied {
            log,
            has_new_errors,
        };
        assert_eq!(apply_options(&log, "-g"), applied(log.clone(), false));
        for options in ["-w", "-Werror -w"] {
            let quiet = [remark, error].concat();
            assert_eq!(apply_options(&log, options), applied(quiet, false));
        }
        let strict = log.replace("8: warning", "8: error");
        assert_eq!(apply_options(&log, "-g -Werror"), applied(strict, true));
        assert!(!apply_options(&[remark, error].concat(), "-Werror").has_new_errors);
    }
}
