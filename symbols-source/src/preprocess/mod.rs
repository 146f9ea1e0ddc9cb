//! A C99 preprocessor that shares the work with the driver's.
//!
//! The user's macros, includes and conditionals are carried out here, so that the parser sees every declaration and
//! call. The driver's own macros stay in the code for the driver to expand. Where their values decide something (a
//! conditional, `#` or `##`), they come from [`DriverMacros`]; if an answer is missing, the pass guesses, notes the
//! question, and is run again once the driver has been asked.
//!
//! ```text
//! #define TWICE(v) (2 * (v))
//! #ifdef cl_khr_fp64               float f(void) { return (2 * (M_PI)); }
//! float f(void) { return TWICE(M_PI); }
//! #endif
//! ```

mod arithmetic;
mod budget;
mod condition;
mod definition;
mod directive;
mod driver;
mod expand;
mod files;
mod group;
mod include;
mod open_file;
mod output;
mod parts;
mod pragma;
mod questions;
mod substitute;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::driver::{Driver, DriverMacros, PROBE_KERNEL, Probe, Question, ask};
pub use self::files::{Files, normalize};
pub use self::output::{Directive, Preprocessed, UnitStart};

use self::budget::Budget;
use self::definition::{Entry, MacroTable};
use self::expand::Context;
use self::group::GroupEnd;
use self::open_file::OpenFile;
use self::questions::Questions;
use crate::limits;
use crate::settings::options::Options;
use crate::settings::stage::Stage;
use crate::standard::PREDEFINED;
use crate::text::diagnostic::{Fault, Result};
use crate::text::names::{Name, Names, n};
use crate::text::sources::{Dialect, File};
use crate::text::token::{Kind, Spacing, Token};

/// The tokens between reports of progress.
const REPORT_TOKENS: usize = 1 << 15;

pub enum Outcome {
    Done(Preprocessed),
    Failed(Vec<Fault>),
    /// The pass had to guess. The first question is certain to matter; the others may.
    Ask(Vec<Question>, Names),
}

/// Makes one pass over a unit. `names` are those of the units before this one.
pub fn preprocess(
    main: &Rc<File>,
    dialect: Dialect,
    mut names: Names,
    files: &mut Files,
    options: &Options,
    driver: &dyn Driver,
) -> Outcome {
    let mut preprocessor = Preprocessor {
        macros: MacroTable::new(&mut names),
        out: Preprocessed::new(names),
        dialect,
        files,
        options,
        driver,
        questions: Questions::new(driver.macros()),
        open: Vec::new(),
        contexts: Vec::new(),
        carried: Spacing::None,
        argument_depth: 0,
        in_arguments: false,
        budget: Budget::default(),
        once: FxHashSet::default(),
        group_ends: FxHashMap::default(),
        pushed: FxHashMap::default(),
        parts: Some(Vec::new()),
        counter: 0,
        errors: Vec::new(),
    };
    if let Err(fault) = preprocessor.run(main) {
        preprocessor.errors.push(fault);
    }
    match preprocessor.questions.unanswered() {
        Some(questions) => Outcome::Ask(questions, preprocessor.out.names),
        None if preprocessor.errors.is_empty() => Outcome::Done(preprocessor.out),
        None => Outcome::Failed(preprocessor.errors),
    }
}

struct Preprocessor<'a> {
    out: Preprocessed,
    /// The unit's language. Only OpenCL C has the driver's macros.
    dialect: Dialect,
    files: &'a mut Files,
    options: &'a Options,
    driver: &'a dyn Driver,
    questions: Questions<'a>,
    macros: MacroTable,
    /// The include stack. The main file is never popped.
    open: Vec<OpenFile>,
    /// Token lists that are read before the file is.
    contexts: Vec<Context>,
    /// The spacing of a macro call, which goes to the next token read.
    carried: Spacing,
    /// How many arguments are being expanded, one inside another.
    argument_depth: usize,
    /// Whether a macro's arguments are being read from the file.
    in_arguments: bool,
    budget: Budget,
    /// The starts of the files that said `#pragma once`.
    once: FxHashSet<u32>,
    /// The groups that have been skipped, by their start, so that a guarded header is scanned only once more.
    group_ends: FxHashMap<u32, GroupEnd>,
    /// The definitions that `#pragma push_macro` has saved.
    pushed: FxHashMap<Name, Vec<Entry>>,
    /// The parts of CUDA's library that have been included, which wait for the unit's end. `None` after that.
    parts: Option<Vec<String>>,
    /// The next value of `__COUNTER__`.
    counter: usize,
    errors: Vec<Fault>,
}

impl Preprocessor<'_> {
    fn run(&mut self, main: &Rc<File>) -> Result<()> {
        self.enter(main.clone(), None, main.start)?;
        if self.dialect != Dialect::Cuda {
            return self.read_unit(main);
        }
        // The options' macros must not change this header.
        let end = self.read_cuda(main.start)?;
        self.read_unit(main)?;
        self.add_parts(end, main.start)
    }

    fn read_unit(&mut self, main: &Rc<File>) -> Result<()> {
        self.apply_options()?;
        if self.dialect == Dialect::C {
            self.include_named(&format!("<{PREDEFINED}>"), false, main.start)?;
        }
        let mut next_report = REPORT_TOKENS;
        loop {
            let token = self.next_expanded()?;
            match token.kind {
                Kind::Word if token.name == n::PRAGMA_OPERATOR => self.pragma_operator(token)?,
                Kind::Other => self.error(self.stray(token))?,
                Kind::Punct if matches!(token.name, n::HASH | n::PASTE) => {
                    self.error(self.stray(token))?
                }
                Kind::End => {
                    self.out.tokens.push(token);
                    return Ok(());
                }
                _ => self.out.tokens.push(token),
            }
            // A number that comes straight from the file may start a large table, which the lexer reads in bulk.
            if token.kind == Kind::Number
                && self.dialect != Dialect::Cuda
                && self.contexts.is_empty()
                && self.carried == Spacing::None
            {
                let last = self.open.len() - 1;
                self.open[last].lexer.read_table(
                    &mut self.out.names,
                    &mut self.out.tokens,
                    REPORT_TOKENS,
                );
            }
            if self.out.tokens.len() >= next_report {
                next_report = self.out.tokens.len() + REPORT_TOKENS;
                self.report_progress();
            }
        }
    }

    /// The largest open file stands for the whole unit.
    fn report_progress(&self) {
        let largest = self.open.iter().max_by_key(|file| file.size_bytes());
        let fraction = largest.map_or(0.0, OpenFile::progress);
        self.driver.progress(Stage::Preprocessing, fraction);
    }

    /// The error for a token that cannot be part of a program.
    fn stray(&self, token: Token) -> Fault {
        let message = match self.text(token) {
            "\0" => "the source contains a NUL character; if it is UTF-16, save it with a byte order mark or as UTF-8"
                .into(),
            text if text.contains(['"', '\'']) => "this quote is never closed".into(),
            text => format!("stray `{}` in the source", text.escape_debug()),
        };
        Fault::new(token.pos, message)
    }

    fn text(&self, token: Token) -> &str {
        self.out.names.text(token.name)
    }

    /// Notes an error that preprocessing can go on after. Fails once there are too many.
    fn error(&mut self, fault: Fault) -> Result<()> {
        if self.errors.len() + 1 >= limits::ERRORS {
            return Err(fault);
        }
        self.errors.push(fault);
        Ok(())
    }

    fn warn(&mut self, fault: Fault) -> Result<()> {
        if self.options.has(Options::NO_WARNINGS) {
            return Ok(());
        }
        if self.options.has(Options::WARNINGS_AS_ERRORS) {
            return self.error(fault);
        }
        if self.out.warnings.len() < limits::WARNINGS {
            self.out.warnings.push(fault);
        }
        Ok(())
    }
}
