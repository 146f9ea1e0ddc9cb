//! Decides what C++'s grammar leaves to name lookup, by the names that have been skimmed so far.
//!
//! Scopes are ignored. A word counts as a template, a type or a value if anything has declared it as one.

use rustc_hash::FxHashSet;

use super::items::{Item, ItemKind};
use super::tokens::{At, Tokens};
use crate::text::token::Kind as TokenKind;

/// The names that have been skimmed so far, in any scope.
#[derive(Default)]
pub struct SkimmedNames<'a> {
    templates: FxHashSet<&'a str>,
    types: FxHashSet<&'a str>,
    values: FxHashSet<&'a str>,
}

impl<'a> SkimmedNames<'a> {
    pub fn note(&mut self, item: &Item<'a>) {
        if item.template_head.is_some() {
            self.templates.insert(item.name);
        }
        match item.kind {
            ItemKind::Variable | ItemKind::Enumerator(_) | ItemKind::Function => {
                self.values.insert(item.name)
            }
            _ => self.types.insert(item.name),
        };
    }

    /// Whether a `<` after this word is a bracket.
    pub fn is_template(&self, word: &str) -> bool {
        self.templates.contains(word) || word.ends_with("_cast")
    }

    /// Whether the parentheses at `open` start with a name that is a value, as in `T x(count);`, and not with a type.
    pub fn starts_with_named_value(&self, tokens: &Tokens<'_>, open: At) -> bool {
        let first = after_qualifiers(tokens, open + 1);
        let word = tokens.text(first);
        let is_value = self.values.contains(word) && !self.types.contains(word);
        let next = tokens.text(first + 1);
        let is_operand = matches!(next, "+" | "-" | "/" | "%" | "<<" | "|" | "." | "?")
            || (next == "*" && tokens.kind(first + 2) == TokenKind::Number);
        let ends_declarator = matches!(tokens.text(tokens.skip(open)), ";" | ",");
        let is_parameter = tokens.is_name(first + 1);
        tokens.is_name(first) && ends_declarator && !is_parameter && (is_value || is_operand)
    }

    /// The `,` or the `)` after a function's parameter.
    pub fn end_of_parameter(&self, tokens: &Tokens<'_>, mut at: At) -> At {
        loop {
            at = tokens.find(at, &[",", "=", "<"]);
            // In front of a default argument, each `<` is a bracket.
            if tokens.text(at) != "<" {
                return self.end_of_value(tokens, at);
            }
            at = tokens.skip_angles(at).unwrap_or(at + 1);
        }
    }

    /// The `,`, the `;` or the closing bracket after a value.
    pub fn end_of_value(&self, tokens: &Tokens<'_>, mut at: At) -> At {
        loop {
            at = tokens.find(at, &[",", ";", "<"]);
            if tokens.text(at) != "<" {
                return at;
            }
            at = if self.is_template(tokens.text(at - 1)) {
                tokens.skip_angles(at).unwrap_or(at + 1)
            } else {
                at + 1
            };
        }
    }
}

/// Whether the parentheses at `open` start with a literal or an operator, as in `T x(1);`. No parameter can.
pub fn starts_with_value(tokens: &Tokens<'_>, open: At) -> bool {
    let first = after_qualifiers(tokens, open + 1);
    match tokens.text(first) {
        "-" | "+" | "!" | "~" | "(" | "sizeof" | "static_cast" => true,
        "true" | "false" | "nullptr" => true,
        _ => matches!(
            tokens.kind(first),
            TokenKind::Number | TokenKind::String | TokenKind::Char
        ),
    }
}

/// The token after any `a::b::`.
fn after_qualifiers(tokens: &Tokens<'_>, mut at: At) -> At {
    while tokens.is_name(at) && tokens.text(at + 1) == "::" {
        at += 2;
    }
    at
}
