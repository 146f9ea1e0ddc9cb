//! Turns a driver's build log, which is about the generated text, into diagnostics about the user's files.
//!
//! Some drivers ignore `#line`, so positions go through our own map. Two forms of line are understood:
//!
//! ```text
//! <kernel>:12:5: error: use of undeclared identifier 'n'
//! error: /tmp/program.cl:12:5: use of undeclared identifier 'n'
//! ```

use std::ops::Range;

use crate::output::emit::Mark;
use crate::text::diagnostic::{Diagnostic, Severity, nearest};
use crate::text::location::Location;
use crate::text::names::as_written;
use crate::text::sources::{Pos, Sources};

/// Leads from generated text back to the user's files.
#[derive(Default)]
pub struct SourceMap {
    pub(crate) sources: Sources,
    pub(crate) marks: Vec<Mark>,
    /// What every hidden name starts with.
    pub(crate) prefix: String,
    /// The names of the symbols that the program can see.
    pub(crate) symbols: Vec<String>,
    /// The names that Rust gives two meanings, each with a note that says so.
    pub(crate) ambiguous: Vec<(String, String)>,
    /// Where each symbol's address is taken, with its name.
    pub(crate) uses: Vec<(Pos, String)>,
    /// Whether the host is a Rust program.
    pub(crate) is_for_rust: bool,
}

/// One message of a log.
struct Entry<'a> {
    severity: Severity,
    /// The line and column in the generated text.
    place: Option<(usize, usize)>,
    /// Whether it is about one of the driver's own headers.
    is_foreign: bool,
    message: &'a str,
}

impl SourceMap {
    /// The messages in `log`, which the driver wrote about `text`.
    pub fn diagnostics(&self, text: &str, log: &str) -> Vec<Diagnostic> {
        let line_starts: Vec<_> = std::iter::once(0)
            .chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1))
            .collect();
        let mut diagnostics = Vec::new();
        for entry in log.lines().filter_map(parse_entry) {
            let line = entry.place.and_then(|(line, column)| {
                let line = *line_starts.get(line.checked_sub(1)?)?..*line_starts.get(line)?;
                Some((
                    (line.start + column.saturating_sub(1)).min(line.end - 1),
                    line,
                ))
            });
            let location = line
                .as_ref()
                .and_then(|(offset_bytes, _)| self.locate(*offset_bytes));
            let is_noise = entry.is_foreign || (entry.place.is_some() && location.is_none());
            // Such a note counts the hidden arguments, and follows an error that names the call.
            let is_noise = is_noise || entry.message.contains("not viable: requires");
            if is_noise && entry.severity != Severity::Error {
                continue;
            }
            let message = self.without_hidden_names(entry.message);
            let hint = self
                .hint(&message, line.map(|(_, line)| line))
                .filter(|_| entry.severity != Severity::Note);
            diagnostics.push(Diagnostic {
                severity: entry.severity,
                message,
                location,
            });
            diagnostics.extend(hint.map(|message| Diagnostic {
                severity: Severity::Note,
                message,
                location: None,
            }));
        }
        diagnostics
    }

    /// The messages of a failed build. There is always an error among them.
    pub fn errors(&self, text: &str, log: &str) -> Vec<Diagnostic> {
        let mut diagnostics = self.diagnostics(text, log);
        if !diagnostics
            .iter()
            .any(|diagnostic| diagnostic.severity == Severity::Error)
        {
            let log = self.without_hidden_names(log.trim());
            diagnostics.push(Diagnostic::error(if log.is_empty() {
                "the driver gave no reason".to_owned()
            } else {
                log
            }));
        }
        diagnostics
    }

    fn marks_before(&self, offset_bytes: usize) -> usize {
        self.marks
            .partition_point(|mark| (mark.offset_bytes as usize) < offset_bytes)
    }

    fn locate(&self, offset_bytes: usize) -> Option<Location> {
        self.sources.locate(
            self.marks[..self.marks_before(offset_bytes + 1)]
                .last()?
                .pos,
        )
    }

    fn hint(&self, message: &str, line: Option<Range<usize>>) -> Option<String> {
        let is_unknown = [
            "undeclared identifier",
            "unknown type name",
            "implicit declaration",
        ]
        .iter()
        .any(|words| message.contains(words));
        if let Some(advice) = message
            .split('\'')
            .nth(1)
            .filter(|_| is_unknown)
            .and_then(crate::builtins::advice::advice)
        {
            return Some(advice);
        }
        if let Some((_, note)) = self
            .ambiguous
            .iter()
            .find(|(name, _)| is_unknown && message.split('\'').nth(1) == Some(name))
        {
            return Some(note.clone());
        }
        if message.contains("atomic_add") && message.contains("ambiguous") {
            return Some(
                "OpenCL C's atomics take integers; add to a float in a loop on `atomic_cmpxchg`"
                    .to_owned(),
            );
        }
        if let Some(rest) = message.strip_prefix("use of undeclared identifier '") {
            let wrong = rest.split('\'').next()?;
            if let Some(name) = nearest(wrong, self.symbols.iter().map(String::as_str)) {
                return Some(format!("did you mean the device symbol `{name}`?"));
            }
        }
        // Rust's symbols and types have capitals, and a misspelt variable seldom does.
        if message
            .split('\'')
            .nth(1)
            .is_some_and(|name| is_unknown && name.contains(char::is_uppercase))
            && !message.contains("implicit")
            && self.is_for_rust
        {
            return Some(
                "if another crate declares it: a crate that the program never names is not linked, so add `use that_crate as _;`".to_owned(),
            );
        }
        let line =
            line.filter(|_| message.contains("address space") && message.contains("__global"))?;
        let marks = &self.marks[self.marks_before(line.start)..self.marks_before(line.end)];
        let (_, name) = self
            .uses
            .iter()
            .find(|(pos, _)| marks.iter().any(|mark| mark.pos == *pos))?;
        Some(format!(
            "`{name}` is a device symbol, and symbols are in `global` memory, even `constant` ones: \
             declare a pointer to one `global`, or with no address space"
        ))
    }

    /// Hidden names are the prefix, a lower-case role, `_` and the user's name. Only the last is kept.
    fn without_hidden_names(&self, message: &str) -> String {
        let mut parts = message.split(&self.prefix);
        let mut shown = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let rest =
                part.trim_start_matches(|c: char| c.is_ascii_lowercase() || c.is_ascii_digit());
            match rest.strip_prefix('_').or_else(|| rest.strip_prefix("->")) {
                Some(name) => shown.push_str(name),
                None => shown.extend(["(device symbols)", rest]),
            }
        }
        // PoCL renames the built-in functions.
        as_written(&shown).replace("'_cl_", "'")
    }
}

fn parse_entry(line: &str) -> Option<Entry<'_>> {
    const LABELS: [(&str, Severity); 5] = [
        ("fatal error: ", Severity::Error),
        ("error: ", Severity::Error),
        ("error   : ", Severity::Error),
        ("warning: ", Severity::Warning),
        ("note: ", Severity::Note),
    ];
    let labelled = LABELS
        .iter()
        .filter_map(|&(label, severity)| Some((line.find(label)?, label, severity)));
    let (at, label, severity) = labelled.min_by_key(|&(at, ..)| at)?;
    let (before, after) = (&line[..at], &line[at + label.len()..]);
    let (place, message) = match split_place(if before.is_empty() { after } else { before }) {
        Some((place, rest)) => (Some(place), if before.is_empty() { rest } else { after }),
        // Anything else in front of the label makes it an echo of a source line.
        None if before.is_empty() || before.starts_with("ptxas") => (None, after),
        None => return None,
    };
    let is_foreign = place.is_some_and(|(file, ..)| {
        file.ends_with(".h") || matches!(file, "<built-in>" | "<command line>" | "<scratch space>")
    });
    let place = place
        .filter(|_| !is_foreign)
        .map(|(_, line, column)| (line, column));
    Some(Entry {
        severity,
        place,
        is_foreign,
        message,
    })
}

/// Splits `file:line:column: rest`.
fn split_place(text: &str) -> Option<((&str, usize, usize), &str)> {
    let (place, rest) = text.split_once(": ")?;
    let mut parts = place.split(" <Spelling=").next()?.rsplitn(3, ':');
    let (column, line) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
    Some(((parts.next()?, line, column), rest))
}
