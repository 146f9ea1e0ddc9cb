//! What the preprocessor makes of a unit, and what the parser takes.

use crate::text::diagnostic::Fault;
use crate::text::names::Names;
use crate::text::sources::{Dialect, Pos};
use crate::text::token::Token;

/// A `#pragma` or `#undef` that the driver must see.
pub struct Directive {
    /// The index of the token that follows it.
    pub before: usize,
    pub text: String,
    pub pos: Pos,
}

pub struct Preprocessed {
    pub names: Names,
    /// The last token is a [`Token::end`].
    pub tokens: Vec<Token>,
    pub directives: Vec<Directive>,
    pub warnings: Vec<Fault>,
    /// Whether the unit includes one of the standard headers, which may need the library behind them.
    pub needs_library: bool,
    /// Whether the unit is C whose `long long` has been made a `long`.
    pub has_long_long: bool,
    /// The starts of the units, which are filled in once the tokens are a whole program.
    pub units: Vec<UnitStart>,
}

/// Where one of the units of a program starts.
pub struct UnitStart {
    pub token: usize,
    /// The name of the unit's file, without the directory.
    pub name: String,
    pub dialect: Dialect,
}

impl Preprocessed {
    pub fn new(names: Names) -> Self {
        Self {
            names,
            tokens: Vec::new(),
            directives: Vec::new(),
            warnings: Vec::new(),
            needs_library: false,
            has_long_long: false,
            units: Vec::new(),
        }
    }

    /// Adds a directive in front of the next token that is added.
    pub fn push_directive(&mut self, text: String, pos: Pos) {
        self.directives.push(Directive {
            before: self.tokens.len(),
            text,
            pos,
        });
    }
}
