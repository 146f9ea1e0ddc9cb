//! A place among the tokens, which moves forward as they are read.

use super::items;
use super::tokens::{At, Tokens};
use crate::cuda::budget::{Budget, Level};
use crate::cuda::failure::{Cause, Failure, Result};
use crate::text::literal;
use crate::text::token::Kind as TokenKind;

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub tokens: &'a Tokens<'a>,
    budget: &'a Budget,
    pub at: At,
}

impl<'a> Cursor<'a> {
    pub fn new(tokens: &'a Tokens<'a>, budget: &'a Budget, at: At) -> Self {
        Self { tokens, budget, at }
    }

    /// The next token's text, which is empty at the end.
    pub fn peek(&self) -> &'a str {
        self.tokens.text(self.at)
    }

    pub fn ahead(&self, count: usize) -> &'a str {
        self.tokens.text(self.at + count)
    }

    pub fn advance(&mut self) -> &'a str {
        let text = self.peek();
        if !text.is_empty() {
            self.at += 1;
        }
        self.budget.spend(1);
        text
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek() == text;
        if is_next {
            self.advance();
        }
        is_next
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) {
            Ok(())
        } else {
            Err(self.unexpected(&format!("`{text}`")))
        }
    }

    pub fn unexpected(&self, wanted: &str) -> Failure {
        let found = match self.peek() {
            "" => "the end".to_owned(),
            text => format!("`{text}`"),
        };
        // It may be valid C++ that is not understood here, so SFINAE must not hide it.
        Failure::new(
            self.at,
            Cause::Refused,
            format!("expected {wanted}, and found {found}"),
        )
    }

    pub fn descend(&self) -> Result<Level<'a>> {
        self.budget.descend(self.at)
    }

    pub fn skip_attributes(&mut self) {
        self.at = self.tokens.skip_attributes(self.at);
    }

    pub fn starts_name(&self) -> bool {
        self.tokens.is_name(self.at)
            || matches!(self.peek(), "::" | "operator")
            || self.starts_typed_qualifier()
    }

    /// Whether a name such as `decltype(x)::value` starts here.
    pub fn starts_typed_qualifier(&self) -> bool {
        self.peek() == "decltype" && self.tokens.text(self.tokens.skip(self.at + 1)) == "::"
    }

    /// Reads an identifier, or the name of an operator.
    pub fn unqualified_name(&mut self) -> Result<&'a str> {
        if self.peek() == "operator" {
            let (name, after) = items::operator_name(self.tokens, self.at);
            self.at = after;
            return Ok(name);
        }
        if self.tokens.is_name(self.at) {
            Ok(self.advance())
        } else {
            Err(self.unexpected("a name"))
        }
    }

    /// Reads the string literals that follow, and returns their bytes.
    pub fn string(&mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while self.tokens.kind(self.at) == TokenKind::String {
            let at = self.at;
            let text = self.advance().trim_start_matches("u8");
            let more = raw_string(text).or_else(|| literal::string(text));
            bytes.extend(more.ok_or_else(|| Failure::refused(at, "a wide string"))?);
        }
        Ok(bytes)
    }
}

/// The bytes of a literal such as `R"x(text)x"`.
fn raw_string(text: &str) -> Option<Vec<u8>> {
    let (_, rest) = text.strip_prefix("R\"")?.split_once('(')?;
    let (inside, _) = rest.rsplit_once(')')?;
    Some(inside.into())
}
