//! Looks up the driver's macros during a pass, and collects the questions that the driver has not answered yet.

use std::collections::BTreeSet;

use super::Preprocessor;
use super::definition::Entry;
use super::driver::{DriverMacros, Question};
use crate::builtins::is_likely_macro;
use crate::text::diagnostic::Result;
use crate::text::lex::lex_fragment;
use crate::text::names::n;
use crate::text::sources::Dialect;
use crate::text::token::{Expansion, Kind, Token};

/// The questions of one pass.
pub struct Questions<'a> {
    known: &'a DriverMacros,
    /// The first question with no answer. The later ones may come of a wrong guess at this one.
    first: Option<Question>,
    /// All the questions with no answer.
    open: BTreeSet<Question>,
}

impl<'a> Questions<'a> {
    pub fn new(known: &'a DriverMacros) -> Self {
        Self {
            known,
            first: None,
            open: BTreeSet::new(),
        }
    }

    /// The driver's expansion. Guesses that there is none if the driver has not been asked yet.
    pub fn ask(&mut self, question: &str) -> Option<&'a str> {
        let answer = self.known.get(question);
        if answer.is_none() {
            self.first.get_or_insert_with(|| question.to_owned());
            self.open.insert(question.to_owned());
        }
        answer?.as_deref()
    }

    pub fn is_guessing(&self) -> bool {
        self.first.is_some()
    }

    /// Takes the questions for the probe, the first one in front. Returns `None` if the pass has not guessed.
    pub fn unanswered(&mut self) -> Option<Vec<Question>> {
        let first = self.first.take()?;
        self.open.remove(&first);
        let mut questions = vec![first];
        questions.extend(std::mem::take(&mut self.open));
        Some(questions)
    }
}

impl Preprocessor<'_> {
    /// Whether only the driver can say if a token is a macro.
    pub(super) fn is_unknown(&mut self, token: Token) -> bool {
        token.kind == Kind::Word
            && self.dialect == Dialect::OpenCl
            && !matches!(
                token.name,
                n::DEFINED | n::VA_ARGS | n::VA_OPT | n::HAS_INCLUDE | n::HAS_INCLUDE_NEXT
            )
            && matches!(self.macros.slot(token.name).entry, Entry::Unknown)
            && self
                .text(token)
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    }

    /// Adds the names in a skipped conditional to the probe, in case it was skipped on a wrong guess.
    pub(super) fn anticipate(&mut self, line: &[Token]) {
        for &token in line {
            if self.questions.is_guessing() && self.is_unknown(token) {
                self.questions.ask(self.out.names.text(token.name));
            }
        }
    }

    /// The driver's expansion of `question`, as tokens in the place of `token`.
    pub(super) fn driver_value(
        &mut self,
        question: &str,
        token: Token,
    ) -> Result<Option<Vec<Token>>> {
        let Some(text) = self.questions.ask(question) else {
            return Ok(None);
        };
        let mut tokens = lex_fragment(text, token.pos, &mut self.out.names)?;
        self.charge(tokens.len(), text.len(), token.pos)?;
        if let Some(first) = tokens.first_mut() {
            first.spacing = token.spacing;
        }
        Ok(Some(tokens))
    }

    /// Replaces the driver's macros that it would have expanded before `#` or `##` got to these tokens.
    pub(super) fn with_driver_values(&mut self, tokens: &[Token]) -> Result<Vec<Token>> {
        let mut replaced = Vec::with_capacity(tokens.len());
        for &token in tokens {
            let may_be_drivers = token.expansion == Expansion::Passed
                && is_likely_macro(self.text(token))
                && self.is_unknown(token);
            if may_be_drivers {
                let name = self.text(token).to_owned();
                if let Some(value) = self.driver_value(&name, token)? {
                    replaced.extend(value);
                    continue;
                }
            }
            replaced.push(token);
        }
        Ok(replaced)
    }
}
