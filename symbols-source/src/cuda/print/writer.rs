//! Makes tokens, with the spacing that keeps the text readable, and notes what they need.

use std::collections::{BTreeMap, BTreeSet};

use super::printed::Printed;
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{Program, Record, UnitTree};
use crate::preprocess::Directive;
use crate::syntax::Id;
use crate::text::literal;
use crate::text::names::{Name, Names, n};
use crate::text::sources::Pos;
use crate::text::token::{Kind as TokenKind, Spacing, Token};

pub struct Writer<'a> {
    pub program: &'a Program,
    unit: &'a UnitTree,
    names: &'a mut Names,
    out: Printed,
    /// The token of the source that is being written.
    pub at: At,
    /// The user's token that leads to the function or the record that is being written.
    pub reached_by: Option<At>,
    /// What separates the next token from the last.
    spacing: Spacing,
    /// The records that the text names, each with the token that first does.
    pub records: BTreeMap<Id<Record>, At>,
    pub extensions: BTreeSet<&'static str>,
    /// Whether the build has `-symbols-check`.
    pub is_checked: bool,
}

impl<'a> Writer<'a> {
    pub fn new(program: &'a Program, unit: &'a UnitTree, names: &'a mut Names) -> Self {
        Self {
            program,
            unit,
            names,
            out: Printed::default(),
            at: 0,
            reached_by: None,
            spacing: Spacing::Line,
            records: BTreeMap::new(),
            extensions: BTreeSet::new(),
            is_checked: false,
        }
    }

    /// Hands over what has been written so far.
    pub fn take(&mut self) -> Printed {
        std::mem::take(&mut self.out)
    }

    /// What follows comes from this token, unless it is 0.
    pub fn move_to(&mut self, at: At) {
        if at != 0 {
            self.at = at;
        }
    }

    fn pos(&self) -> Pos {
        self.unit.positions[self.at]
    }

    /// The token to name in an error about what is being written. It is the user's, if any of those leads here.
    fn blamed(&self) -> At {
        let is_built_in = self.at < self.unit.own_start;
        match self.reached_by {
            Some(users) if is_built_in => users,
            _ => self.at,
        }
    }

    fn blamed_pos(&self) -> Option<Pos> {
        Some(self.unit.positions[self.blamed()])
    }

    fn push(&mut self, kind: TokenKind, name: Name) {
        let spacing = std::mem::replace(&mut self.spacing, Spacing::None);
        self.out
            .tokens
            .push(Token::new(kind, name, self.pos()).spaced(spacing));
    }

    pub fn space(&mut self) {
        self.spacing = self.spacing.max(Spacing::Space);
    }

    pub fn end_line(&mut self) {
        self.spacing = Spacing::Line;
    }

    pub fn word(&mut self, text: &str) {
        let name = self.names.word(text);
        self.push(TokenKind::Word, name);
    }

    /// Writes a word, and a space after it.
    pub fn keyword(&mut self, text: &str) {
        self.word(text);
        self.space();
    }

    pub fn punctuator(&mut self, name: Name) {
        self.push(TokenKind::Punct, name);
    }

    /// Writes a punctuator with a space on each side.
    pub fn infix(&mut self, name: Name) {
        self.space();
        self.punctuator(name);
        self.space();
    }

    pub fn comma(&mut self) {
        self.punctuator(n::COMMA);
        self.space();
    }

    pub fn end_statement(&mut self) {
        self.punctuator(n::SEMICOLON);
        self.end_line();
    }

    /// The compound assignment that applies this operator, such as `+=` for `+`.
    pub fn assignment_for(&mut self, operator: Name) -> Name {
        let text = format!("{}=", self.names.text(operator));
        self.names.word(&text)
    }

    /// `text` has no sign.
    pub fn number(&mut self, text: &str) {
        let name = self.names.literal(text);
        self.push(TokenKind::Number, name);
    }

    pub fn string(&mut self, bytes: &[u8]) {
        let name = self.names.literal(&literal::quote_bytes(bytes));
        self.push(TokenKind::String, name);
    }

    pub fn pragma(&mut self, text: &str) {
        let directive = Directive {
            before: self.out.tokens.len(),
            text: format!("#pragma {text}"),
            pos: self.pos(),
        };
        self.out.directives.push(directive);
    }

    pub fn parenthesized(&mut self, write: impl FnOnce(&mut Self)) {
        self.punctuator(n::LPAREN);
        write(self);
        self.punctuator(n::RPAREN);
    }

    /// Writes braces, with what is between them on lines of its own.
    pub fn braced(&mut self, write: impl FnOnce(&mut Self)) {
        self.space();
        self.punctuator(n::LBRACE);
        self.end_line();
        write(self);
        self.punctuator(n::RBRACE);
    }

    /// Writes each item, with commas between them.
    pub fn list<T>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, &T)) {
        for (position, item) in items.iter().enumerate() {
            if position > 0 {
                self.comma();
            }
            write(self, item);
        }
    }

    pub fn note_record(&mut self, id: Id<Record>) {
        let at = self.blamed();
        self.records.entry(id).or_insert(at);
    }

    pub fn note_wide_atomic(&mut self) {
        self.extensions.insert("cl_khr_int64_base_atomics");
        self.out.first_wide_atomic = self.out.first_wide_atomic.or(self.blamed_pos());
    }

    pub fn note_double(&mut self) {
        self.out.first_double = self.out.first_double.or(self.blamed_pos());
    }

    pub fn note_double_literal(&mut self) {
        self.out.first_double_literal = self.out.first_double_literal.or(self.blamed_pos());
    }
}
