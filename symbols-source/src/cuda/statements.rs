//! Translates statements.

use super::code::{Expr, Mark, grouped, spell};
use super::conversions::Custom;
use super::deduction::deduce_auto;
use super::failure::Result;
use super::initializers::Initializer;
use super::skim::CONSTRUCTOR;
use super::tokens::{At, Tokens};
use super::translator::{Cursor, Translator};
use super::types::Kind;
use crate::syntax::Value;
use crate::token::Kind as TokenKind;

/// The token after the statement that starts at `at`.
pub fn end_of_statement(tokens: &Tokens<'_>, mut at: At) -> At {
    let mut open = Vec::new();
    loop {
        at = tokens.skip_attributes(at);
        at = match [tokens.text(at), tokens.text(at + 1)] {
            [word @ ("if" | "for" | "while" | "switch"), next] => {
                open.push(word);
                tokens.skip(at + 1 + usize::from(next == "constexpr"))
            }
            ["do", _] => {
                open.push("do");
                at + 1
            }
            ["case" | "default", _] | [_, ":"] => tokens.find(at, &[":"]) + 1,
            [first, _] => {
                at = if first == "{" {
                    tokens.skip(at)
                } else {
                    tokens.find(at, &[";"]) + 1
                };
                loop {
                    match open.pop() {
                        Some("if") if tokens.text(at) == "else" => break at + 1,
                        Some("do") => at = tokens.find(at, &[";"]) + 1,
                        Some(_) => {}
                        None => return at,
                    }
                }
            }
        };
    }
}

impl<'a> Translator<'a> {
    /// Reads a block, and returns what is between its braces.
    pub fn statements(&mut self) -> Result<String> {
        let (close, mut text) = (self.tokens.skip(self.cursor.at) - 1, String::new());
        self.expect("{")?;
        while self.cursor.at < close {
            let start = self.cursor.at;
            match self.nested(Self::statement) {
                Ok(statement) => text += &statement,
                Err(_) if self.purpose.guesses_types() => {
                    self.cursor.at = end_of_statement(self.tokens, start).min(close)
                }
                Err(failure) => return Err(failure),
            }
        }
        self.expect("}").map(|()| text)
    }

    /// The body of another statement, in braces.
    fn substatement(&mut self) -> Result<String> {
        let inside = self.in_block(|this| {
            if this.peek() == "{" {
                this.statements()
            } else {
                this.statement()
            }
        })?;
        Ok(format!("{{\n{inside}}}\n"))
    }

    pub fn statement(&mut self) -> Result<String> {
        let start = self.cursor.at;
        self.skip_statement_attributes()?;
        let (at, word) = (self.cursor.at, self.peek());
        let text = match word {
            "{" => self.substatement()?,
            ";" => self.advance().to_owned() + "\n",
            "if" => self.in_block(Self::selection)?,
            "for" => self.in_block(|this| this.for_loop(start))?,
            "while" => self.in_block(|this| {
                this.advance();
                let (declaration, value) = this.bracketed(["(", ")"], Self::condition)?;
                let (test, unroll, body) = (
                    this.truth(value, at)?.into_value(),
                    this.unroll(start),
                    this.substatement()?,
                );
                Ok(match declaration.is_empty() {
                    true => format!("{unroll}while ({test}) {body}"),
                    false => format!("for (;;) {{\n{declaration}if (!({test})) break;\n{body}}}\n"),
                })
            })?,
            "do" => {
                self.advance();
                let (unroll, body) = (self.unroll(start), self.substatement()?);
                let value = self
                    .expect("while")
                    .and_then(|()| self.bracketed(["(", ")"], Self::expression))?;
                self.expect(";")?;
                format!(
                    "{unroll}do {body}while ({});\n",
                    self.truth(value, at)?.into_value()
                )
            }
            "switch" => self.in_block(|this| {
                this.advance();
                let (declarations, value) = this.header()?;
                let value = this.scalar(value, at)?;
                Ok(format!(
                    "{{\n{declarations}switch ({}) {}}}\n",
                    this.read(value, at)?,
                    this.substatement()?
                ))
            })?,
            _ if self.starts_label() => self.labelled()?,
            "break" | "continue" => {
                self.advance();
                self.expect(";")?;
                format!("{word};\n")
            }
            "goto" => {
                self.advance();
                let label = self.unqualified_name()?;
                self.expect(";")?;
                format!("goto {};\n", super::naming::member(label))
            }
            "return" => self.return_statement()?,
            "try" => return Err(self.refuse(at, "`try`")),
            "asm" | "__asm__" | "__asm" => self.assembly()?,
            _ => self.simple_statement()?,
        };
        Ok(Mark::Source.of(at) + &text)
    }

    /// Those of a declaration are left for its specifiers.
    pub fn skip_statement_attributes(&mut self) -> Result<()> {
        let start = self.cursor.at;
        if self.peek() == "[" {
            self.cursor.at = self.tokens.skip_attributes(start);
            if self.starts_declaration()? {
                self.cursor.at = start;
            }
        }
        Ok(())
    }

    fn starts_label(&self) -> bool {
        matches!(self.peek(), "case" | "default")
            || (self.tokens.is_name(self.cursor.at) && self.ahead(1) == ":")
    }

    /// Reads labels, in a loop since there can be many, and the statement that has them.
    fn labelled(&mut self) -> Result<String> {
        let mut text = String::new();
        while self.starts_label() {
            text += &Mark::Source.of(self.cursor.at);
            text += &match self.advance() {
                "case" => {
                    let (value, number) = self.integer()?;
                    format!("case {}", spell(Value::Integer(value, number.scalar())))
                }
                "default" => "default".to_owned(),
                name => super::naming::member(name),
            };
            self.expect(":")?;
            // C wants a statement after a label, and a declaration is none.
            text += ": ;\n";
        }
        if self.peek() != "}" {
            text += &self.nested(Self::statement)?;
        }
        Ok(text)
    }

    /// A declaration, or an expression with its `;`.
    pub fn simple_statement(&mut self) -> Result<String> {
        if self.eat(";") {
            return Ok(String::new());
        }
        if self.starts_declaration()? {
            return self.local_declaration();
        }
        if let Some(open) = self.starts_type()?
            && self.tokens.is_name(open + 1)
            && matches!(
                [0, 2, 3].map(|it| self.tokens.text(open + it)),
                ["(", ")", "=" | ";"]
            )
            && self.peek() != "void"
        {
            return Err(self.refuse(open, "declaring a name in parentheses"));
        }
        let text = self.discarded()?;
        self.expect(";").map(|()| text + ";\n")
    }

    /// An expression whose value is not used.
    pub fn discarded(&mut self) -> Result<String> {
        let (at, value) = (self.cursor.at, self.expression()?);
        if self.frame.is_evaluated && value.constant.is_none() {
            return Err(self.refuse(at, "this in a constant"));
        }
        Ok(value.into_value())
    }

    /// The value that a statement tests, after the declaration that it may be.
    pub fn condition(&mut self) -> Result<(String, Expr)> {
        if !self.starts_declaration()? {
            return Ok((String::new(), self.expression()?));
        }
        let specifiers = self.specifiers(None)?;
        let declarator = self.declarator(specifiers.ty.clone())?;
        let initializer = self.initializer()?;
        self.local_variable(&specifiers, declarator, initializer)
    }

    /// The parentheses of an `if` or a `switch`.
    pub fn header(&mut self) -> Result<(String, Expr)> {
        self.bracketed(["(", ")"], |this| {
            let has_statement = this.tokens.text(this.tokens.find(this.cursor.at, &[";"])) == ";";
            let first = if has_statement {
                this.simple_statement()?
            } else {
                String::new()
            };
            this.condition()
                .map(|(declaration, value)| (first + &declaration, value))
        })
    }

    fn selection(&mut self) -> Result<String> {
        let (mut text, mut depth) = (String::new(), 0);
        // A chain of `else if` is read in a loop, since it can be long.
        loop {
            let at = self.cursor.at;
            self.advance();
            let is_constant = self.eat("constexpr");
            let (declarations, value) =
                self.changed(|cursor| cursor.wants_constant |= is_constant, Self::header)?;
            let test = self.truth(value, at)?;
            if !declarations.is_empty() {
                (text, depth) = (text + "{\n" + &declarations, depth + 1);
            }
            if is_constant {
                let is_true = test
                    .constant
                    .ok_or_else(|| {
                        self.refuse(at, "an `if constexpr` whose condition cannot be worked out")
                    })?
                    .is_true();
                let then = self.branch(is_true)?;
                text += &format!(
                    "{{\n{then}{}}}\n",
                    if self.eat("else") {
                        self.branch(!is_true)?
                    } else {
                        String::new()
                    }
                );
                break;
            }
            text += &format!(
                "{}if ({}) {}",
                Mark::Source.of(at),
                test.into_value(),
                self.substatement()?
            );
            if !self.eat("else") {
                break;
            }
            text += "else ";
            if self.peek() != "if" {
                text += &self.substatement()?;
                break;
            }
            self.cursor.scope = if declarations.is_empty() {
                self.cursor.scope
            } else {
                self.scopes.inside(self.cursor.scope)
            };
        }
        Ok(text + &"}\n".repeat(depth))
    }

    fn branch(&mut self, is_taken: bool) -> Result<String> {
        if !is_taken {
            self.cursor.at = end_of_statement(self.tokens, self.cursor.at);
            return Ok(String::new());
        }
        self.substatement()
    }

    fn for_loop(&mut self, start: At) -> Result<String> {
        let at = self.cursor.at;
        self.advance();
        if self.tokens.text(self.tokens.find(at + 2, &[";"])) != ";" {
            return self.range_loop(start);
        }
        let (first, test, step) = self.bracketed(["(", ")"], |this| {
            let first = this.simple_statement()?;
            if this.starts_declaration()? {
                return Err(
                    this.refuse(this.cursor.at, "a declaration as the condition of a `for`")
                );
            }
            let test = (this.peek() != ";")
                .then(|| this.expression().and_then(|value| this.truth(value, at)))
                .transpose()?;
            this.expect(";")?;
            Ok((
                first,
                test.map(Expr::into_value).unwrap_or_default(),
                (this.peek() != ")").then(|| this.discarded()).transpose()?,
            ))
        })?;
        let (unroll, step, body) = (
            self.unroll(start),
            step.unwrap_or_default(),
            self.substatement()?,
        );
        Ok(match first.trim_end() {
            "" => format!("{unroll}for (; {test}; {step}) {body}"),
            first if !first.contains('\n') => {
                format!("{unroll}for ({first} {test}; {step}) {body}")
            }
            _ => format!("{{\n{first}{unroll}for (; {test}; {step}) {body}}}\n"),
        })
    }

    fn range_loop(&mut self, start: At) -> Result<String> {
        let (specifiers, declarator, range) = self.bracketed(["(", ")"], |this| {
            let specifiers = this.specifiers(None)?;
            let declarator = this.declarator(specifiers.ty.clone())?;
            this.expect(":")
                .and_then(|()| Ok((specifiers, declarator, this.clause()?)))
        })?;
        let Kind::Array(element, Some(length)) = range.ty.kind.clone() else {
            return Err(self.refuse(start, "a range-based `for` over anything but an array"));
        };
        let (first, index) = (self.local_name("range"), self.local_name("index"));
        let (pointer, array) = (
            self.declare(&element.pointer(), &first),
            self.read(range, start)?,
        );
        let each = Initializer::Copy(Expr::lvalue(
            (*element).clone(),
            format!("{first}[{index}]"),
        ));
        let (declaration, unroll) = (
            self.local_variable(&specifiers, declarator, each)?.0,
            self.unroll(start),
        );
        let body = self.substatement()?;
        Ok(format!(
            "{{\n{pointer} = {array};\n{unroll}for (ulong {index} = 0; {index} < {length}; {index}++) {{\n{declaration}{body}}}\n}}\n"
        ))
    }

    /// The mark of the `#pragma unroll` in front of this token. It is only a hint, so one that cannot be read is dropped.
    fn unroll(&mut self, at: At) -> String {
        let Some(&count) = self.tokens.unrolls.get(&at) else {
            return String::new();
        };
        if self.tokens.text(count).is_empty() {
            return Mark::Unroll.of(0);
        }
        let count = self
            .visit(Cursor::new(self.cursor.scope, count), Self::count)
            .ok();
        count
            .filter(|count| (1..1 << 31).contains(count))
            .map(|count| Mark::Unroll.of(count))
            .unwrap_or_default()
    }

    fn return_statement(&mut self) -> Result<String> {
        let at = self.cursor.at;
        self.advance();
        let value = (self.peek() != ";")
            .then(|| self.nested(Self::clause_or_expression))
            .transpose()?;
        let is_name = (at + 1..self.cursor.at)
            .filter(|&it| !matches!(self.tokens.text(it), "(" | ")"))
            .count()
            == 1;
        self.expect(";")?;
        let function = self
            .frame
            .function
            .ok_or_else(|| self.refuse(at, "`return` here"))?;
        let (result, is_constructor) = (
            self.functions[function].result.clone(),
            self.item_of(function).name == CONSTRUCTOR,
        );
        let value = match (value, &self.frame.object) {
            (None, Some(object)) if is_constructor => {
                return Ok(format!("return &{};\n", object.text));
            }
            (None, _) => return Ok("return;\n".to_owned()),
            (Some(value), _) if value.ty.kind == Kind::Void && !value.is_list() => {
                return Ok(format!("{};\nreturn;\n", value.text));
            }
            (Some(value), _) => value,
        };
        let result = if result.is_pattern() {
            deduce_auto(&self.classes, &result, &value)
        } else {
            Some(result)
        };
        let result = result
            .ok_or_else(|| self.invalid(at, "cannot deduce the function's result from this"))?;
        self.functions.list[function].result = result.clone();
        let is_own = value
            .entity
            .as_ref()
            .is_some_and(|it| it.is_automatic && !it.ty.is_reference());
        let value = if is_name && is_own && !result.is_reference() {
            self.returned(value)
        } else {
            value
        };
        Ok(format!(
            "return {};\n",
            self.argument(value, &result, Custom::Implicit, at)?
        ))
    }

    pub fn clause_or_expression(&mut self) -> Result<Expr> {
        if self.peek() == "{" {
            self.clause()
        } else {
            self.expression()
        }
    }

    fn assembly(&mut self) -> Result<String> {
        let at = self.cursor.at;
        self.require_ptx(at, "inline PTX")?;
        self.advance();
        let is_volatile = self.eat("volatile") || self.eat("__volatile__");
        let inside = self.bracketed(["(", ")"], |this| {
            let (mut text, mut colons) = (String::new(), 0);
            while this.peek() != ")" {
                text += &match this.peek() {
                    _ if this.tokens.kind(this.cursor.at) == TokenKind::String => {
                        crate::literal::quote_bytes(&this.string()?)
                    }
                    ":" | "::" => {
                        colons += this.peek().len();
                        " : ".repeat(this.advance().len())
                    }
                    "," => this.advance().to_owned(),
                    _ => match this.bracketed(["(", ")"], Self::expression)? {
                        output if colons == 1 => format!("({})", this.place(output, at)?),
                        // CUDA's pointers are generic addresses, which only those of global memory are here.
                        input if input.ty.target().is_some() && !this.tokens.is_built_in(at) => {
                            format!(
                                "((const volatile global void *){})",
                                grouped(this.read(input, at)?)
                            )
                        }
                        input if this.stored(&input.ty).is_some() => {
                            format!("({})", this.cast(&input.ty.clone(), input.into_value()))
                        }
                        input => format!("({})", this.read(input, at)?),
                    },
                };
            }
            Ok(text)
        })?;
        self.expect(";").map(|()| {
            format!(
                "__asm__ {}({inside});\n",
                if is_volatile { "volatile" } else { "" }
            )
        })
    }
}
