//! OpenCL's build option string. The preprocessor's options are carried out here; the rest go to the driver.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::interface::launch::Passing;
use crate::settings::nvcc::{self, NvccOptions};
use crate::settings::words::split;
use crate::text::diagnostic::Diagnostic;
use crate::text::sources::{Dialect, Source};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum MacroOption {
    /// The text after `-D`: `NAME`, `NAME=value` or `NAME(a, b)=value`.
    Define(String),
    Undefine(String),
}

const OWN_PREFIX: &str = "-symbols-";
const OWN_OPTIONS: [&str; 8] = [
    Options::ALL_FUNCTIONS,
    Options::CHECK,
    Options::FREEZE,
    Options::GLOBAL_CONSTANTS,
    Options::KEEP_CONSTANTS,
    Options::LAUNCHED,
    Options::LOCKSTEP,
    Options::NO_OPTIMIZE,
];

/// The options that the preprocessor carries out. The value of each is the rest of its word, or else the next word.
const PREPROCESSOR_FLAGS: [&str; 7] = [
    "-D",
    "-U",
    "-I",
    "-include=",
    "-include",
    "--pre-include=",
    "--pre-include",
];

/// A version of OpenCL C.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    major: u8,
    minor: u8,
}

impl Version {
    pub(crate) const V1_2: Self = Self { major: 1, minor: 2 };
    pub(crate) const V2_0: Self = Self { major: 2, minor: 0 };
    pub(crate) const V3_0: Self = Self { major: 3, minor: 0 };

    /// Reads the value of `-cl-std`, such as `CL1.2`.
    fn parse(text: &str) -> Option<Self> {
        let number = text.strip_prefix("CL").or(text.strip_prefix("cl"))?;
        let (major, minor) = if number.is_empty() {
            ("1", "0")
        } else {
            number.split_once('.')?
        };
        Some(Self {
            major: major.parse().ok()?,
            minor: minor.parse().ok()?,
        })
    }

    /// The version as `__OPENCL_C_VERSION__` gives it, such as 120.
    pub fn number(self) -> u32 {
        100 * u32::from(self.major) + 10 * u32::from(self.minor)
    }
}

/// What launches the kernels of a translation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Host {
    /// A Rust program's runtime. Each kernel's first argument is the pointer to the symbol struct.
    #[default]
    Runtime,
    /// The loader layer. It has no symbol struct, so the user's arguments keep their positions.
    Layer {
        /// Whether small `constant` symbols may be passed by value.
        passes_copies: bool,
    },
}

/// Parsed build options.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Options {
    pub(crate) macros: Vec<MacroOption>,
    pub(crate) include_dirs: Vec<PathBuf>,
    pub(crate) forced_includes: Vec<String>,
    /// Whether headers are looked for only among those in memory.
    pub(crate) is_memory_only: bool,
    /// The language of the main source.
    pub(crate) dialect: Dialect,
    /// Whether some source is CUDA by its name.
    has_cuda_file: bool,
    /// The options that are not the preprocessor's: the driver's, nvcc's and this library's.
    flags: Vec<String>,
    passing: Vec<(String, Passing)>,
    /// The names of instantiations of kernel templates, which the program is to have too.
    pub(crate) instantiations: Vec<String>,
    pub(crate) host: Host,
    /// Whether the build, and not the user, has chosen the version.
    pub(crate) is_raised: bool,
}

impl Options {
    /// Builds every function that the source defines for the device, and not only those that a kernel reaches.
    pub const ALL_FUNCTIONS: &str = "-symbols-all-functions";
    /// Checks each access to memory.
    pub const CHECK: &str = "-symbols-check";
    /// Has the driver keep what a debugger needs, and tells it the user's files and lines.
    pub const DEBUG: &str = "-g";
    /// Lets the library pick symbols, arguments and sizes of a group whose values are compiled in.
    pub const FREEZE: &str = "-symbols-freeze";
    /// Moves the `constant` address space to global memory, however small the tables are.
    pub const GLOBAL_CONSTANTS: &str = "-symbols-global-constants";
    /// Leaves `constant` tables to the driver, however large they are.
    pub const KEEP_CONSTANTS: &str = "-symbols-keep-constants";
    /// Builds the instantiations of CUDA's kernel templates that host code launches with the rest, and not when they are asked for.
    pub const LAUNCHED: &str = "-symbols-launched";
    /// Runs CUDA's threads in lock-step even on a device that has warps, so that the two can be compared.
    pub const LOCKSTEP: &str = "-symbols-lockstep";
    /// Takes every symbol to be written by every kernel that reaches it, and passes none by value.
    pub const NO_OPTIMIZE: &str = "-symbols-no-optimize";
    /// Leaves out all warnings.
    pub const NO_WARNINGS: &str = "-w";
    /// Turns every warning into an error.
    pub const WARNINGS_AS_ERRORS: &str = "-Werror";

    /// Parses an option string. Quotes group words, and a backslash escapes only a quote or a space, so that
    /// Windows paths need no doubling.
    pub fn parse(text: &str) -> Result<Self, Diagnostic> {
        Self::default().with(text)
    }

    /// Adds the options in another string.
    pub fn with(self, text: &str) -> Result<Self, Diagnostic> {
        self.with_words(split(text)?)
    }

    /// Adds options that are words already, as those of a command line are.
    pub fn with_words(mut self, words: Vec<String>) -> Result<Self, Diagnostic> {
        let mut words = words.into_iter().peekable();
        while let Some(mut word) = words.next() {
            if word == "-x"
                && let Some(language) = words.next_if(|next| dialect_named(next).is_some())
            {
                word += &language;
            }
            let mut preprocessor_flags = PREPROCESSOR_FLAGS.into_iter();
            if let Some(dialect) = word.strip_prefix("-x").and_then(dialect_named) {
                self.dialect = dialect;
            } else if let Some(flag) = preprocessor_flags.find(|flag| word.starts_with(flag)) {
                let value = match &word[flag.len()..] {
                    "" => words.next(),
                    joined => Some(joined.to_owned()),
                };
                self.add_preprocessor_option(flag, value)?;
            } else {
                if nvcc::lacks_value(&word)
                    && let Some(value) = words.next()
                {
                    word = format!("{word}={value}");
                }
                check_flag(&word)?;
                self.flags.push(word);
            }
        }
        Ok(self)
    }

    fn add_preprocessor_option(
        &mut self,
        flag: &str,
        value: Option<String>,
    ) -> Result<(), Diagnostic> {
        let Some(value) = value else {
            let message = format!("the build option `{flag}` needs a value");
            return Err(Diagnostic::error(message));
        };
        match flag {
            "-D" => self.macros.push(MacroOption::Define(value)),
            "-U" => self.macros.push(MacroOption::Undefine(value)),
            "-I" => self.include_dirs.push(value.into()),
            _ => self.forced_includes.push(value),
        }
        Ok(())
    }

    /// Whether the word after this one is its value.
    pub fn lacks_value(word: &str) -> bool {
        word == "-x" || PREPROCESSOR_FLAGS.contains(&word) || nvcc::lacks_value(word)
    }

    /// Adds `-D name=value`, with nothing to quote.
    pub fn define(&mut self, name: &str, value: &str) {
        self.macros
            .push(MacroOption::Define(format!("{name}={value}")));
    }

    /// Adds `-I dir`, with nothing to quote.
    pub fn include_dir(&mut self, dir: PathBuf) {
        self.include_dirs.push(dir);
    }

    /// Looks for headers only among those in memory, so that no source can cause a file to be opened.
    pub fn memory_only(self) -> Self {
        Self {
            is_memory_only: true,
            ..self
        }
    }

    /// Asks for a symbol to be passed one way, wherever that is correct.
    pub fn pass(&mut self, name: &str, passing: Passing) {
        self.passing.push((name.to_owned(), passing));
    }

    /// Asks for instantiations of CUDA kernel templates, such as `scale<float, 4>`.
    pub fn with_instantiations(self, instantiations: Vec<String>) -> Self {
        Self {
            instantiations,
            ..self
        }
    }

    /// Says which sources are built, since only one with CUDA takes nvcc's options.
    pub fn for_sources<'s>(self, sources: impl IntoIterator<Item = &'s Source>) -> Self {
        let mut dialects = sources.into_iter().map(Source::dialect);
        Self {
            has_cuda_file: dialects.any(|dialect| dialect == Ok(Dialect::Cuda)),
            ..self
        }
    }

    /// What nvcc's options among these ask for.
    pub fn nvcc(&self) -> NvccOptions {
        let mut own = NvccOptions::default();
        for word in &self.flags {
            // Their values were checked when they were parsed.
            let _ = own.note(word);
        }
        own
    }

    /// Says what will launch the kernels.
    pub fn for_host(self, host: Host) -> Self {
        Self { host, ..self }
    }

    /// What will launch the kernels.
    pub fn host(&self) -> Host {
        self.host
    }

    /// The options that are not the preprocessor's, in order.
    pub fn flags(&self) -> &[String] {
        &self.flags
    }

    /// Replaces the options that are not the preprocessor's.
    pub fn with_flags(self, flags: Vec<String>) -> Self {
        Self { flags, ..self }
    }

    /// Whether any option is one of this library's.
    pub(crate) fn has_own(&self) -> bool {
        self.flags.iter().any(|word| word.starts_with(OWN_PREFIX))
    }

    /// The names given to [`pass`](Self::pass).
    pub fn passed_names(&self) -> impl Iterator<Item = &str> {
        self.passing.iter().map(|(name, _)| name.as_str())
    }

    pub(crate) fn passing(&self, name: &str) -> Option<Passing> {
        self.passing
            .iter()
            .rfind(|(other, _)| other == name)
            .map(|&(_, passing)| passing)
    }

    /// The options that the driver is given.
    pub fn for_driver(&self) -> String {
        let quoted = |word: &String| {
            if word.contains(char::is_whitespace) {
                format!("\"{word}\"")
            } else {
                word.clone()
            }
        };
        let has_cuda = self.has_cuda_file || self.dialect == Dialect::Cuda;
        self.flags
            .iter()
            .filter(|word| !word.starts_with(OWN_PREFIX))
            .filter(|word| !has_cuda || !nvcc::is_option(word))
            .map(quoted)
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// What tells one build of a source from another. Snapshots hold a hash of it, so it must not change.
    pub fn summary(&self) -> String {
        let spell = |option: &MacroOption| match option {
            MacroOption::Define(text) => format!("-D{text}"),
            MacroOption::Undefine(name) => format!("-U{name}"),
        };
        let mut words: Vec<_> = self.macros.iter().map(spell).collect();
        words.push(self.for_driver());
        words.join(" ")
    }

    /// Adds a `-cl-std` that only the translation needs. Pointers with no address space keep their meaning of OpenCL C 1.2.
    pub fn raised(self, standard: &str) -> Result<Self, Diagnostic> {
        Ok(Self {
            is_raised: true,
            ..self.with(standard)?
        })
    }

    /// The version that `-cl-std` asks for.
    pub fn standard(&self) -> Option<Version> {
        let mut last_first = self.flags.iter().rev();
        Version::parse(last_first.find_map(|word| word.strip_prefix("-cl-std="))?)
    }

    /// The version that the source is read as.
    pub fn version(&self) -> Version {
        self.standard().unwrap_or(Version::V1_2)
    }

    /// Whether this option was given.
    pub fn has(&self, option: &str) -> bool {
        self.flags.iter().any(|word| word == option)
    }
}

/// The language that `-x` asks for by this name.
fn dialect_named(name: &str) -> Option<Dialect> {
    match name {
        "c" => Some(Dialect::C),
        "cu" | "cuda" => Some(Dialect::Cuda),
        _ => None,
    }
}

/// Refuses an option that is not the preprocessor's, if it is known to be wrong. The driver judges the rest.
fn check_flag(word: &str) -> Result<(), Diagnostic> {
    let message = if word.to_ascii_lowercase().starts_with("-cl-std=clc++") {
        format!("`{word}`: C++ for OpenCL is not supported, only OpenCL C")
    } else if word.starts_with(OWN_PREFIX) && !OWN_OPTIONS.contains(&word) {
        let known = OWN_OPTIONS.join("`, `");
        format!("unknown build option `{word}`; this library's are `{known}`")
    } else if let Err(wanted) = NvccOptions::default().note(word) {
        format!("the build option `{word}` needs {wanted}")
    } else {
        return Ok(());
    };
    Err(Diagnostic::error(message))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_driver_gets_only_its_own_options() {
        let options = Options::parse("-D A=1 -cl-mad-enable -UB -I dir -w").unwrap();
        assert_eq!(options.for_driver(), "-cl-mad-enable -w");
        assert_eq!(
            options.macros,
            [
                MacroOption::Define("A=1".into()),
                MacroOption::Undefine("B".into())
            ]
        );
    }

    #[test]
    fn malformed_options_name_the_cause() {
        for (text, cause) in [
            ("-D", "needs a value"),
            ("-I \"a", "never closed"),
            ("-w\0", "NUL"),
            ("-cl-std=CLC++", "C++"),
        ] {
            assert!(
                Options::parse(text).unwrap_err().message.contains(cause),
                "{text}"
            );
        }
    }
}
