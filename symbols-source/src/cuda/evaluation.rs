//! Runs `constexpr` functions of numbers, by reading their statements with each variable's value known.

use super::code::{Expr, Form};
use super::conversions::Custom;
use super::failure::{Cause, Result};
use super::functions::{Frame, Function};
use super::scopes::{Binding, Found};
use super::statements::end_of_statement;
use super::translator::{Cursor, Translator};
use super::types::Type;
use crate::syntax::{Id, Value};

enum Flow {
    Next,
    Break,
    Continue,
    Return(Expr),
}

impl Translator<'_> {
    /// `None` if the call has to be made on the device.
    pub fn evaluate(
        &mut self,
        function: Id<Function>,
        values: &[Expr],
        result: &Type,
    ) -> Result<Option<Expr>> {
        let is_known = values.iter().all(|value| value.constant.is_some());
        let is_number = self.stored(result.referred()).is_some()
            && (!result.is_reference() || result.referred().is_const);
        let Some((item, scope)) = self.definition(function)?.filter(|_| is_number && is_known)
        else {
            return Ok(None);
        };
        let (signature, scope) = (
            self.signature(&item, scope, false)?,
            self.scopes.inside(scope),
        );
        for (parameter, given) in signature.parameters.iter().zip(values) {
            if parameter.ty.is_reference() && !parameter.ty.referred().is_const {
                return Ok(None);
            }
            if let Some(at) = parameter.name {
                let value = self.cell(&parameter.ty, given.constant);
                self.scopes.bind(
                    scope,
                    self.tokens.text(at),
                    0,
                    Binding::Known(Found::Value(value)),
                );
            }
        }
        let outer = std::mem::replace(
            &mut self.frame,
            Frame {
                is_evaluated: true,
                ..Frame::default()
            },
        );
        let cursor = Cursor {
            wants_constant: true,
            ..Cursor::new(scope, item.body.unwrap_or_default())
        };
        let outcome = self.visit(cursor, |this| match this.run()? {
            Flow::Return(value) => this
                .convert(
                    value,
                    &result.referred().bare(),
                    Custom::Implicit,
                    item.name_at,
                )
                .map(Some),
            _ => Ok(None),
        });
        self.frame = outer;
        match outcome {
            Err(failure) if failure.cause == Cause::Exhausted => Err(failure),
            Err(failure) => {
                self.obstacle.get_or_insert(failure);
                Ok(None)
            }
            Ok(value) => Ok(value.and_then(|value| Some(Expr::known(value.ty, value.constant?)))),
        }
    }

    /// A new variable of the function that is being evaluated.
    pub fn cell(&mut self, ty: &Type, constant: Option<Value>) -> Expr {
        Expr {
            constant,
            ..Expr::automatic(ty, String::new())
        }
        .with(Form::Cell(self.cells.push(constant)))
    }

    fn known(&mut self, value: Expr) -> Result<bool> {
        let at = self.cursor.at;
        Ok(self
            .truth(value, at)?
            .constant
            .ok_or_else(|| self.refuse(at, "this in a constant"))?
            .is_true())
    }

    /// Runs one statement, and moves past it.
    fn run(&mut self) -> Result<Flow> {
        self.skip_statement_attributes()?;
        let (start, word) = (self.cursor.at, self.peek());
        let flow = match word {
            "{" => self.in_block(|this| {
                this.advance();
                while this.peek() != "}" {
                    match this.run()? {
                        Flow::Next => {}
                        flow => return Ok(flow),
                    }
                }
                Ok(Flow::Next)
            })?,
            "if" => self.in_block(|this| {
                this.advance();
                this.eat("constexpr");
                let (_, value) = this.header()?;
                if !this.known(value)? {
                    this.cursor.at = end_of_statement(this.tokens, this.cursor.at);
                    if !this.eat("else") {
                        return Ok(Flow::Next);
                    }
                }
                this.run()
            })?,
            "for" | "while" | "do" => self.in_block(Self::run_loop)?,
            "switch" => return Err(self.refuse(start, "`switch` in a constant")),
            "break" => Flow::Break,
            "continue" => Flow::Continue,
            "return" => {
                self.advance();
                Flow::Return(self.clause_or_expression()?)
            }
            _ => return self.simple_statement().map(|_| Flow::Next),
        };
        self.cursor.at = end_of_statement(self.tokens, start);
        Ok(flow)
    }

    fn run_loop(&mut self) -> Result<Flow> {
        let (start, word) = (self.cursor.at, self.advance());
        let (test, body) = match word {
            "do" => (end_of_statement(self.tokens, start + 1) + 2, start + 1),
            "for" => {
                self.advance();
                self.simple_statement()?;
                (self.cursor.at, self.tokens.skip(start + 1))
            }
            _ => (start + 2, self.tokens.skip(start + 1)),
        };
        for turn in 0_usize.. {
            self.cursor.at = test;
            if (word != "do" || turn > 0)
                && self.peek() != ";"
                && !self.expression().and_then(|value| self.known(value))?
            {
                break;
            }
            let step = self.cursor.at + 1;
            self.cursor.at = body;
            self.spend(16);
            match self.nested(Self::run)? {
                Flow::Break => break,
                Flow::Return(value) => return Ok(Flow::Return(value)),
                _ if word == "for" && self.tokens.text(step) != ")" => {
                    self.cursor.at = step;
                    self.discarded()?;
                }
                _ => {}
            }
        }
        Ok(Flow::Next)
    }
}
