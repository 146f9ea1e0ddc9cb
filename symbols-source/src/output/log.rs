//! Turns a driver's build log, which is about the generated text, into diagnostics about the user's files.
//!
//! Some drivers ignore `#line`, so positions go through our own map. Two forms of line are understood:
//!
//! ```text
//! <kernel>:12:5: error: use of undeclared identifier 'n'
//! error: /tmp/program.cl:12:5: use of undeclared identifier 'n'
//! ```

use std::ops::Range;

use crate::builtins::advice::advice;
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
    pub(crate) addressed: Vec<(Pos, String)>,
    /// Whether the host is a Rust program.
    pub(crate) is_for_rust: bool,
}

/// One message of a log.
struct Entry<'a> {
    severity: Severity,
    place: Place,
    message: &'a str,
}

/// What a message is about.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Nowhere,
    /// One of the driver's own headers.
    DriversFile,
    /// The generated text. Both numbers start at 1.
    Text {
        line: usize,
        column: usize,
    },
}

/// A place in the generated text, in bytes.
struct Spot {
    offset_bytes: usize,
    line_bytes: Range<usize>,
}

impl Place {
    /// `line_starts` has the offset of each line of the generated text.
    fn spot(self, line_starts: &[usize]) -> Option<Spot> {
        let Self::Text { line, column } = self else {
            return None;
        };
        let start = *line_starts.get(line.checked_sub(1)?)?;
        let end = *line_starts.get(line)?;
        Some(Spot {
            offset_bytes: (start + column.saturating_sub(1)).min(end - 1),
            line_bytes: start..end,
        })
    }
}

impl SourceMap {
    /// The messages in `log`, which the driver wrote about `text`.
    pub fn diagnostics(&self, text: &str, log: &str) -> Vec<Diagnostic> {
        let mut line_starts = vec![0];
        line_starts.extend(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1));
        let mut diagnostics = Vec::new();
        for entry in log.lines().filter_map(parse_entry) {
            let spot = entry.place.spot(&line_starts);
            let location = spot.as_ref().and_then(|it| self.locate(it.offset_bytes));
            let is_about_others_code = entry.place != Place::Nowhere && location.is_none();
            // Such a note counts the hidden arguments, and follows an error that names the call.
            let counts_arguments = entry.message.contains("not viable: requires");
            if (is_about_others_code || counts_arguments) && entry.severity != Severity::Error {
                continue;
            }
            let message = self.without_hidden_names(entry.message);
            let hint = self.hint(&message, spot);
            diagnostics.push(Diagnostic {
                severity: entry.severity,
                message,
                location,
            });
            if let Some(message) = hint
                && entry.severity != Severity::Note
            {
                diagnostics.push(Diagnostic {
                    severity: Severity::Note,
                    message,
                    location: None,
                });
            }
        }
        diagnostics
    }

    /// The messages of a failed build. There is always an error among them.
    pub fn errors(&self, text: &str, log: &str) -> Vec<Diagnostic> {
        let mut diagnostics = self.diagnostics(text, log);
        if diagnostics.iter().all(|it| it.severity != Severity::Error) {
            let mut message = self.without_hidden_names(log.trim());
            if message.is_empty() {
                message += "the driver gave no reason";
            }
            diagnostics.push(Diagnostic::error(message));
        }
        diagnostics
    }

    fn marks_before(&self, offset_bytes: usize) -> usize {
        self.marks
            .partition_point(|mark| (mark.offset_bytes as usize) < offset_bytes)
    }

    fn locate(&self, offset_bytes: usize) -> Option<Location> {
        let mark = self.marks[..self.marks_before(offset_bytes + 1)].last()?;
        self.sources.locate(mark.pos)
    }

    /// Advice to follow one of the driver's messages, if the likely cause is known.
    fn hint(&self, message: &str, spot: Option<Spot>) -> Option<String> {
        if let Some(hint) = self.hint_for_unknown_name(message) {
            return Some(hint);
        }
        if message.contains("atomic_add") && message.contains("ambiguous") {
            return Some(
                "OpenCL C's atomics take integers; add to a float in a loop on `atomic_cmpxchg`"
                    .to_owned(),
            );
        }
        if message.contains("address space") && message.contains("__global") {
            let name = self.symbol_addressed_in(spot?.line_bytes)?;
            return Some(format!(
                "`{name}` is a device symbol, and symbols are in `global` memory, even `constant` ones: \
                 declare a pointer to one `global`, or with no address space"
            ));
        }
        None
    }

    fn hint_for_unknown_name(&self, message: &str) -> Option<String> {
        const PHRASES: [&str; 3] = [
            "undeclared identifier",
            "unknown type name",
            "implicit declaration",
        ];
        if !PHRASES.iter().any(|phrase| message.contains(phrase)) {
            return None;
        }
        let name = message.split('\'').nth(1)?;
        if let Some(advice) = advice(name) {
            return Some(advice);
        }
        if let Some((_, note)) = self.ambiguous.iter().find(|(other, _)| other == name) {
            return Some(note.clone());
        }
        if message.starts_with("use of undeclared identifier '")
            && let Some(symbol) = nearest(name, self.symbols.iter().map(String::as_str))
        {
            return Some(format!("did you mean the device symbol `{symbol}`?"));
        }
        // Rust's symbols and types have capitals, and a misspelt variable seldom does.
        if self.is_for_rust && name.contains(char::is_uppercase) && !message.contains("implicit") {
            return Some(
                "if another crate declares it: a crate that the program never names is not linked, so add `use that_crate as _;`".to_owned(),
            );
        }
        None
    }

    /// The name of a symbol whose address is taken in these bytes of the generated text.
    fn symbol_addressed_in(&self, bytes: Range<usize>) -> Option<&str> {
        let marks = &self.marks[self.marks_before(bytes.start)..self.marks_before(bytes.end)];
        let is_there = |pos: Pos| marks.iter().any(|mark| mark.pos == pos);
        let (_, name) = self.addressed.iter().find(|(pos, _)| is_there(*pos))?;
        Some(name)
    }

    /// Puts the user's names back in a message. A hidden name is the prefix, a lower-case role, `_` and the user's name.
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
    let before = &line[..at];
    let after = &line[at + label.len()..];
    let (place, message) = if before.is_empty() {
        split_place(after).unwrap_or((Place::Nowhere, after))
    } else if let Some((place, _)) = split_place(before) {
        (place, after)
    } else if before.starts_with("ptxas") {
        (Place::Nowhere, after)
    } else {
        // Anything else in front of the label makes it an echo of a source line.
        return None;
    };
    Some(Entry {
        severity,
        place,
        message,
    })
}

/// Splits `file:line:column: rest`.
fn split_place(text: &str) -> Option<(Place, &str)> {
    let (place, rest) = text.split_once(": ")?;
    let mut parts = place.split(" <Spelling=").next()?.rsplitn(3, ':');
    let column = parts.next()?.parse().ok()?;
    let line = parts.next()?.parse().ok()?;
    let file = parts.next()?;
    if file.ends_with(".h") || matches!(file, "<built-in>" | "<command line>" | "<scratch space>") {
        return Some((Place::DriversFile, rest));
    }
    Some((Place::Text { line, column }, rest))
}
