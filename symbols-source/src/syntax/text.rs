//! The preprocessed tokens that the tree points into.

use crate::preprocess::{Directive, UnitStart};
use crate::text::diagnostic::Fault;
use crate::text::names::{Name, Names, n};
use crate::text::sources::{Dialect, Pos};
use crate::text::token::{Token, spell};

/// The index of a token.
pub type At = u32;

/// The tokens from `start` up to `end`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: At,
    pub end: At,
}

impl Span {
    pub fn new(start: At, end: At) -> Self {
        Self { start, end }
    }

    pub fn of(at: At) -> Self {
        Self::new(at, at + 1)
    }

    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }

    pub fn contains(self, inner: Self) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }
}

pub struct Text {
    /// The last token marks the end of the source.
    pub tokens: Vec<Token>,
    pub names: Names,
    pub directives: Vec<Directive>,
    /// For each bracket, the one that matches it.
    pub partners: Vec<At>,
    /// Where each unit starts. This is empty until the units have been joined into a whole program.
    pub units: Vec<UnitStart>,
}

impl Text {
    /// Past the end, this is the last token.
    #[inline]
    pub fn token(&self, at: At) -> Token {
        self.tokens[(at as usize).min(self.tokens.len() - 1)]
    }

    /// The token's interned spelling. Punctuation has one too.
    #[inline]
    pub fn name(&self, at: At) -> Name {
        self.token(at).name
    }

    pub fn pos(&self, at: At) -> Pos {
        self.token(at).pos
    }

    #[inline]
    pub fn spelling(&self, at: At) -> &str {
        self.names.text(self.name(at))
    }

    pub fn spell(&self, span: Span) -> String {
        spell(
            &self.tokens[span.start as usize..span.end as usize],
            &self.names,
        )
    }

    /// A diagnostic that points to this token.
    pub fn fault(&self, at: At, message: impl Into<Box<str>>) -> Fault {
        Fault::new(self.pos(at), message)
    }

    /// The unit that a token is in, if the text is a whole program.
    pub fn unit(&self, at: At) -> Option<&UnitStart> {
        let begun = self.units.partition_point(|unit| unit.token <= at as usize);
        self.units[..begun].last()
    }

    /// Whether a token is known to be in a unit of this language.
    pub fn is_in_dialect(&self, at: At, dialect: Dialect) -> bool {
        self.unit(at).is_some_and(|unit| unit.dialect == dialect)
    }

    pub fn partner(&self, bracket: At) -> At {
        self.partners[bracket as usize]
    }

    /// The tokens between the bracket `open` and its partner. A nested group counts as its opening bracket.
    pub fn directly_inside(&self, open: At) -> impl Iterator<Item = At> {
        let close = self.partner(open);
        std::iter::successors(Some(open + 1), |&at| Some(self.skip(at)))
            .take_while(move |&at| at < close)
    }

    /// The token after the one at `at`, or after the whole bracketed group that it opens.
    pub fn skip(&self, at: At) -> At {
        match self.name(at) {
            n::LPAREN | n::LBRACKET | n::LBRACE => self.partner(at) + 1,
            _ => at + 1,
        }
    }
}
