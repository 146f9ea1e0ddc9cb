//! The grammar of expressions and declarations. Each function reads its construct, and moves the cursor past it.

pub mod assembly;
pub mod attributes;
mod automatic;
pub mod bindings;
pub mod bodies;
mod control;
pub mod declarators;
pub mod expressions;
mod hiding;
pub mod jumps;
pub mod lambdas;
pub mod locals;
pub mod names;
pub mod packs;
pub mod primaries;
pub mod ptx;
pub mod ranges;
mod returns;
pub mod specifiers;
pub mod statements;

use super::build::{Builder, Frame, Mode};
use super::unit::Unit;
use super::unit::scopes::ScopeId;
use crate::cuda::failure::Result;
use crate::cuda::skim::cursor::Cursor;
use crate::cuda::skim::tokens::At;

pub const PARENTHESES: [&str; 2] = ["(", ")"];
pub const BRACKETS: [&str; 2] = ["[", "]"];
pub const BRACES: [&str; 2] = ["{", "}"];
pub const ANGLES: [&str; 2] = ["<", ">"];

pub struct Parser<'u, 'a> {
    pub cursor: Cursor<'a>,
    pub builder: Builder<'u, 'a>,
    /// Whether a `>` ends the expression.
    pub is_in_angles: bool,
    /// A `::` at which a name must end, so that only its qualifier is read. It is 0 if there is none.
    pub name_end: At,
}

/// Reads from a token that is outside any function's body.
pub fn outside<'a, T>(
    unit: &mut Unit<'a>,
    scope: ScopeId,
    at: At,
    read: impl FnOnce(&mut Parser<'_, 'a>) -> Result<T>,
) -> Result<T> {
    let mut frame = Frame::default();
    let mut builder = Builder::new(unit, &mut frame, scope);
    within(&mut builder, scope, at, read)
}

/// Reads from a token for the function that is being built, as a default argument is read for the caller.
pub fn within<'a, T>(
    builder: &mut Builder<'_, 'a>,
    scope: ScopeId,
    at: At,
    read: impl FnOnce(&mut Parser<'_, 'a>) -> Result<T>,
) -> Result<T> {
    let cursor = Cursor::new(builder.unit.tokens, builder.unit.budget, at);
    let builder = Builder {
        scope,
        ..builder.fork()
    };
    Parser {
        cursor,
        builder,
        is_in_angles: false,
        name_end: 0,
    }
    .nested(read)
}

impl<'a> Parser<'_, 'a> {
    /// A parser that can read ahead, while this one stays where it is.
    pub fn lookahead(&mut self) -> Parser<'_, 'a> {
        Parser {
            cursor: self.cursor,
            builder: self.builder.fork(),
            is_in_angles: self.is_in_angles,
            name_end: self.name_end,
        }
    }

    /// Reads a construct that can nest. Any change that `read` makes to the scope or the mode ends with it.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Parser<'_, 'a>) -> Result<T>) -> Result<T> {
        let _level = self.cursor.descend()?;
        let mut inner = self.lookahead();
        let result = read(&mut inner);
        self.cursor.at = inner.cursor.at;
        result
    }

    pub fn in_mode<T>(
        &mut self,
        change: impl FnOnce(&mut Mode),
        read: impl FnOnce(&mut Parser<'_, 'a>) -> Result<T>,
    ) -> Result<T> {
        self.nested(|parser| {
            change(&mut parser.builder.mode);
            read(parser)
        })
    }

    /// Reads in a scope of its own.
    pub fn in_block<T>(
        &mut self,
        read: impl FnOnce(&mut Parser<'_, 'a>) -> Result<T>,
    ) -> Result<T> {
        self.nested(|parser| {
            parser.builder.scope = parser.builder.unit.scopes.inside(parser.builder.scope);
            read(parser)
        })
    }

    /// Reads what is between two brackets.
    pub fn bracketed<T>(
        &mut self,
        [open, close]: [&str; 2],
        read: impl FnOnce(&mut Parser<'_, 'a>) -> Result<T>,
    ) -> Result<T> {
        self.cursor.expect(open)?;
        let inside = self.nested(|parser| {
            parser.is_in_angles = open == "<";
            read(parser)
        })?;
        self.cursor.expect(close)?;
        Ok(inside)
    }

    /// Reads a list in brackets, with commas between its items. An item in front of a `...` is read for each element
    /// of its packs.
    pub fn listed<T>(
        &mut self,
        brackets: [&str; 2],
        mut read: impl FnMut(&mut Parser<'_, 'a>) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.listed_as_written(brackets, |parser| match packs::in_list(parser) {
            Some(expansion) => expansion.read(parser, &mut read),
            None => Ok(vec![read(parser)?]),
        })
    }

    /// Reads such a list without expanding packs. `read` takes all that is between two commas, and gives any number
    /// of items.
    pub fn listed_as_written<T>(
        &mut self,
        brackets: [&str; 2],
        mut read: impl FnMut(&mut Parser<'_, 'a>) -> Result<Vec<T>>,
    ) -> Result<Vec<T>> {
        self.bracketed(brackets, |parser| {
            let mut list = Vec::new();
            while parser.cursor.peek() != brackets[1] {
                list.extend(read(parser)?);
                if !parser.cursor.eat(",") {
                    break;
                }
            }
            Ok(list)
        })
    }
}
