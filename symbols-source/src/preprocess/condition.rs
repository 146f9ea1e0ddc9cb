//! The tests of `#if`, `#ifdef` and their relatives.
//!
//! A line is first reduced to numbers and operators, with `defined`, `__has_include` and the driver's macros replaced
//! by their values, and then evaluated.

use super::Preprocessor;
use super::arithmetic::evaluate;
use super::definition::Entry;

use super::driver::is_operator;
use crate::text::diagnostic::{Fault, Result};
use crate::text::names::n;
use crate::text::sources::{Dialect, Pos};
use crate::text::token::{Kind, Token, spell};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Test {
    Expression,
    Defined,
    NotDefined,
}

impl Preprocessor<'_> {
    pub(super) fn test(&mut self, test: Test, pos: Pos, line: Vec<Token>) -> Result<bool> {
        if test != Test::Expression {
            let name = self.macro_name(pos, &line)?;
            return Ok(self.is_defined(name) == (test == Test::Defined));
        }
        let operands = self.isolated(line, pos, Self::operands)?;
        match evaluate(&operands, &self.out.names, self.dialect) {
            // A wrong guess can make a good line look bad, and later lines may have more to ask.
            Err(_) if self.questions.is_guessing() => Ok(false),
            result => result,
        }
    }

    fn is_defined(&mut self, name: Token) -> bool {
        match self.macros.slot(name.name).entry {
            Entry::Defined(_) | Entry::Dynamic(_) => true,
            Entry::Undefined => false,
            Entry::Unknown if matches!(name.name, n::HAS_INCLUDE | n::HAS_INCLUDE_NEXT) => true,
            Entry::Unknown => {
                self.is_unknown(name)
                    && self.questions.ask(self.out.names.text(name.name)).is_some()
            }
        }
    }

    /// Reduces the line to numbers and operators.
    fn operands(&mut self) -> Result<Vec<Token>> {
        let mut operands = Vec::new();
        loop {
            let token = self.next_expanded()?;
            let truth = match token.name {
                n::EMPTY => {
                    operands.push(token);
                    return Ok(operands);
                }
                n::DEFINED => self.defined_operator(token)?,
                n::HAS_INCLUDE | n::HAS_INCLUDE_NEXT => {
                    let inside = self.parenthesized(token, true)?;
                    let name = self.header_name(&inside, token.pos)?;
                    self.find_header(&name, token.name == n::HAS_INCLUDE_NEXT, token.pos)?
                        .is_some()
                }
                n::TRUE | n::FALSE => token.name == n::TRUE && self.dialect != Dialect::C,
                _ if self.is_unknown(token) => {
                    operands.extend(self.driver_operand(token)?);
                    continue;
                }
                _ => {
                    operands.push(token);
                    continue;
                }
            };
            let name = if truth { n::TRUE } else { n::FALSE };
            operands.push(Token::new(Kind::Word, name, token.pos));
        }
    }

    fn defined_operator(&mut self, operator: Token) -> Result<bool> {
        let has_parens = self.next_is_paren()?;
        if has_parens {
            self.next_raw()?;
        }
        let name = self.next_raw()?;
        if name.kind != Kind::Word || (has_parens && self.next_raw()?.name != n::RPAREN) {
            return Err(Fault::new(
                operator.pos,
                "`defined` takes the name of one macro",
            ));
        }
        Ok(self.is_defined(name))
    }

    /// The value of a name that the source does not define, taking its arguments if it has any.
    fn driver_operand(&mut self, name: Token) -> Result<Vec<Token>> {
        let mut question = self.text(name).to_owned();
        // If the driver has no such macro, the name stays, and so does the `(` that makes it an error.
        let mut call = vec![name];
        if self.next_is_paren()? {
            let inside = self.parenthesized(name, !is_operator(&question))?;
            if let Some(&stray) = inside.iter().find(|token| token.kind == Kind::Other) {
                return Err(self.stray(stray));
            }
            question = format!("{question}({})", spell(&inside, &self.out.names));
            call.push(Token::new(Kind::Punct, n::LPAREN, name.pos));
        }
        Ok(self.driver_value(&question, name)?.unwrap_or(call))
    }

    /// Reads the parentheses after `operator`, and returns the tokens between them.
    fn parenthesized(&mut self, operator: Token, mut expand: bool) -> Result<Vec<Token>> {
        let mut inside = Vec::new();
        let mut depth = 0;
        loop {
            let token = if expand {
                self.next_expanded()?
            } else {
                self.next_raw()?
            };
            match token.name {
                n::LPAREN => depth += 1,
                _ if depth == 0 || token.kind == Kind::End => {
                    return Err(Fault::new(
                        operator.pos,
                        format!("`{}` needs an operand in parentheses", self.text(operator)),
                    ));
                }
                n::RPAREN if depth == 1 => return Ok(inside.split_off(1)),
                n::RPAREN => depth -= 1,
                _ => {}
            }
            // The words of a `<header name>` are not macros.
            if inside.len() == 1 && token.name == n::LT && self.is_reading_line() {
                expand = false;
            }
            inside.push(token);
        }
    }
}
