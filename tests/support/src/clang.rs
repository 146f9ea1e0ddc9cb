//! Clang, as an oracle and as a driver to probe.

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use symbols_source::{Driver, DriverMacros, Probe};

static PROGRAM: LazyLock<String> = LazyLock::new(|| {
    let versions = (13..=25).rev().map(|version| format!("clang-{version}"));
    let mut names = std::env::var("CLANG")
        .into_iter()
        .chain(["clang".into()])
        .chain(versions);
    names
        .find(|name| Command::new(name).arg("--version").output().is_ok())
        .expect("install clang, or set CLANG")
});

/// Clang for OpenCL C, still without an action or an input. No option may contain a space.
pub fn compiler(options: &str) -> Command {
    let mut command = Command::new(&*PROGRAM);
    // Only the frontend knows this option, which changes no macro.
    let options = options
        .split_whitespace()
        .filter(|&option| option != "-cl-denorms-are-zero");
    command
        .args(["-x", "cl", "-target", "spir64"])
        .args(options);
    command
}

/// The assembly code that clang makes of a text, with options that name a target.
#[cfg(feature = "device")]
pub fn assembly(text: &str, options: &str) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let output = compiler(&format!("{options} -S -o -"))
        .arg(file.path())
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// `clang -E`, still without an input.
pub fn command(options: &str) -> Command {
    let mut command = compiler(options);
    command.args(["-E", "-P"]);
    command
}

/// The output of `clang -E`, or else its errors.
pub fn preprocess(source: &str, options: &str) -> Result<String, String> {
    let mut command = command(options);
    let mut child = command
        .arg("-")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // Clang reads all its input before it writes. If it refuses an option it reads none, and its status says so.
    let _ = child.stdin.take().unwrap().write_all(source.as_bytes());
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() {
        Ok(text(&output.stdout))
    } else {
        Err(text(&output.stderr))
    }
}

pub struct Clang {
    options: String,
    macros: DriverMacros,
}

impl Clang {
    pub fn new(options: &str) -> Self {
        Self {
            options: options.to_owned(),
            macros: DriverMacros::new(),
        }
    }
}

impl Driver for Clang {
    fn macros(&self) -> &DriverMacros {
        &self.macros
    }

    /// The probe's kernel would only copy its strings out, so they are read from the text.
    fn ask(&mut self, probe: Probe<'_>) -> Result<(), String> {
        let text = preprocess(&probe.source(), &self.options)?;
        let strings = tokens(&text)
            .into_iter()
            .filter_map(|token| token.strip_prefix('"')?.strip_suffix('"'));
        let output: String = strings
            .map(|text| {
                if text == r"\n" {
                    "\n".into()
                } else {
                    unescape(text)
                }
            })
            .collect();
        self.macros.extend(probe.answers(&output).ok_or(output)?);
        Ok(())
    }
}

fn unescape(text: &str) -> String {
    text.split(r"\\")
        .map(|part| part.replace('\\', ""))
        .collect::<Vec<_>>()
        .join("\\")
}

/// Splits preprocessed text. It shares nothing with the lexer under test.
pub fn tokens(mut text: &str) -> Vec<&str> {
    const OPERATORS: [&str; 23] = [
        "...", "<<=", ">>=", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
        "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "##",
    ];
    let mut tokens = Vec::new();
    loop {
        text = text.trim_ascii_start();
        let bytes = text.as_bytes();
        let is_word = |at: usize| {
            bytes[at].is_ascii_alphanumeric() || bytes[at] == b'_' || !bytes[at].is_ascii()
        };
        let run = |goes_on: &dyn Fn(usize) -> bool| {
            (1..bytes.len())
                .find(|&at| !goes_on(at))
                .unwrap_or(bytes.len())
        };
        let length = match bytes {
            [] => return tokens,
            [quote @ (b'"' | b'\''), ..] => {
                let is_escaped = |at: usize| {
                    bytes[..at]
                        .iter()
                        .rev()
                        .take_while(|&&byte| byte == b'\\')
                        .count()
                        % 2
                        == 1
                };
                (run(&|at| bytes[at] != *quote || is_escaped(at)) + 1).min(bytes.len())
            }
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => run(&|at| {
                is_word(at)
                    || matches!(
                        bytes[at - 1..=at],
                        [_, b'.'] | [b'e' | b'E' | b'p' | b'P', b'+' | b'-']
                    )
            }),
            _ if is_word(0) => run(&is_word),
            [_, next, ..] if !next.is_ascii_punctuation() => 1,
            _ => OPERATORS
                .iter()
                .find(|operator| text.starts_with(**operator))
                .map_or(1, |operator| operator.len()),
        };
        tokens.push(&text[..length]);
        text = &text[length..];
    }
}
