//! The printer's output.

use crate::preprocess::Directive;
use crate::text::sources::Pos;
use crate::text::token::Token;

/// A unit in OpenCL C.
#[derive(Default)]
pub struct Printed {
    pub tokens: Vec<Token>,
    pub directives: Vec<Directive>,
    /// Where the type `double` is first named.
    pub first_double: Option<Pos>,
    /// Where a number of that type is first written.
    pub first_double_literal: Option<Pos>,
    /// Where an atomic of 64 bits is first called.
    pub first_wide_atomic: Option<Pos>,
}

impl Printed {
    pub fn append(&mut self, more: Self) {
        for mut directive in more.directives {
            directive.before += self.tokens.len();
            self.directives.push(directive);
        }
        self.tokens.extend(more.tokens);
        self.first_double = self.first_double.or(more.first_double);
        self.first_double_literal = self.first_double_literal.or(more.first_double_literal);
        self.first_wide_atomic = self.first_wide_atomic.or(more.first_wide_atomic);
    }
}
