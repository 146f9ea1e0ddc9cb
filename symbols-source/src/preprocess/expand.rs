//! Macro expansion (C99 6.10.3).
//!
//! A macro's replacement is pushed as a context, and read before whatever follows the call. The macro is active until
//! that context is used up; a name read while its macro is active is blocked for good. An argument is expanded in a
//! context of its own that reports its end, so that a call in it cannot take tokens from outside.

use std::path::Path;

use super::Preprocessor;
use super::definition::{Dynamic, Entry, Macro};
use super::substitute::Call;
use crate::limits;
use crate::text::diagnostic::{Fault, Result};
use crate::text::literal;
use crate::text::names::{Name, n};
use crate::text::sources::Pos;
use crate::text::token::{Expansion, Kind, Spacing, Token};

/// Tokens that are read before the rest of the input.
pub struct Context {
    tokens: std::vec::IntoIter<Token>,
    origin: Origin,
}

#[derive(Clone, Copy)]
enum Origin {
    /// The replacement of this macro, with the spacing that it leaves for the next token.
    Macro(Name, Spacing),
    /// An argument or a directive's operand, with the position of its end.
    Isolated(Pos),
}

impl Preprocessor<'_> {
    /// The next token, unexpanded.
    pub(super) fn next_raw(&mut self) -> Result<Token> {
        self.read()
    }

    /// [`Self::next_raw`] for the loop that every token goes through. Forcing it inline there keeps the token in
    /// registers.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(&mut self) -> Result<Token> {
        let mut token = loop {
            let Some(context) = self.contexts.last_mut() else {
                break self.next_from_file()?;
            };
            match (context.tokens.next(), context.origin) {
                (Some(token), _) => break token,
                (None, Origin::Isolated(end)) => break Token::end(end),
                (None, Origin::Macro(name, trailing)) => {
                    self.carried = self.carried.max(trailing);
                    self.macros.slot(name).is_active = false;
                    self.contexts.pop();
                }
            }
        };
        token.spacing = token.spacing.max(self.carried);
        self.carried = Spacing::None;
        if token.kind == Kind::Word && self.macros.slot(token.name).is_active {
            token.expansion = Expansion::Blocked;
        }
        Ok(token)
    }

    pub(super) fn next_is_paren(&mut self) -> Result<bool> {
        for context in self.contexts.iter().rev() {
            match (context.tokens.as_slice().first(), context.origin) {
                (Some(token), _) => return Ok(token.name == n::LPAREN),
                (None, Origin::Isolated(_)) => return Ok(false),
                (None, Origin::Macro(..)) => {}
            }
        }
        self.file().lexer.next_is_paren()
    }

    /// Whether the last token came straight from a directive's line, and not from a macro in it.
    pub(super) fn is_reading_line(&self) -> bool {
        self.contexts
            .last()
            .is_some_and(|context| matches!(context.origin, Origin::Isolated(_)))
    }

    /// The next token that is not a macro call.
    pub(super) fn next_expanded(&mut self) -> Result<Token> {
        loop {
            let token = self.read()?;
            if token.kind != Kind::Word || token.expansion == Expansion::Blocked {
                return Ok(token);
            }
            match self.macros.slot(token.name).entry.clone() {
                Entry::Defined(definition)
                    if definition.parameters.is_none() || self.next_is_paren()? =>
                {
                    self.call(token, &definition)?;
                }
                Entry::Dynamic(dynamic) => return self.dynamic(token, dynamic),
                _ => return Ok(token),
            }
        }
    }

    /// Reads a macro's arguments, and pushes its replacement.
    fn call(&mut self, name: Token, definition: &Macro) -> Result<()> {
        let (arguments, end) = match definition.parameters {
            Some(count) => self.arguments(name, count, definition.is_variadic)?,
            None => (Vec::new(), name.pos),
        };
        let replacement = self.substitute(Call::new(definition, arguments, name.pos, end))?;
        self.carried = name.spacing;
        self.macros.slot(name.name).is_active = true;
        self.contexts.push(Context {
            tokens: replacement.tokens.into_iter(),
            origin: Origin::Macro(name.name, replacement.trailing),
        });
        Ok(())
    }

    /// Reads `(a, b, ...)`, and returns the arguments and the position of the `)`.
    fn arguments(
        &mut self,
        name: Token,
        count: usize,
        is_variadic: bool,
    ) -> Result<(Vec<Vec<Token>>, Pos)> {
        let was_in_arguments = std::mem::replace(&mut self.in_arguments, true);
        self.next_raw()?;
        let mut arguments = Vec::with_capacity(count);
        let mut argument = Vec::new();
        let mut depth = 0_usize;
        let end = loop {
            let token = self.next_raw()?;
            match token.name {
                n::EMPTY => {
                    return Err(Fault::new(
                        name.pos,
                        format!("the call of the macro `{}` has no `)`", self.text(name)),
                    ));
                }
                n::RPAREN if depth == 0 => break token.pos,
                n::COMMA if depth == 0 && !(is_variadic && arguments.len() + 1 == count) => {
                    arguments.push(std::mem::take(&mut argument));
                    continue;
                }
                n::LPAREN => depth += 1,
                n::RPAREN => depth -= 1,
                _ => {}
            }
            argument.push(token);
        };
        self.in_arguments = was_in_arguments;
        // `()` is one empty argument, unless the macro takes none.
        if count > 0 || !argument.is_empty() || !arguments.is_empty() {
            arguments.push(argument);
        }
        self.charge(arguments.iter().map(Vec::len).sum(), 0, name.pos)?;
        if arguments.len() != count && !(is_variadic && arguments.len() + 1 == count) {
            let message = wrong_count(self.text(name), count, is_variadic, arguments.len());
            return Err(Fault::new(name.pos, message));
        }
        Ok((arguments, end))
    }

    /// Runs `read` with `tokens` as the only input. It must read them to their end.
    pub(super) fn isolated<T>(
        &mut self,
        tokens: Vec<Token>,
        end: Pos,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if self.argument_depth >= limits::NESTING {
            return Err(Fault::too_deep(end, "macro calls"));
        }
        self.argument_depth += 1;
        let carried = std::mem::replace(&mut self.carried, Spacing::None);
        self.contexts.push(Context {
            tokens: tokens.into_iter(),
            origin: Origin::Isolated(end),
        });
        let result = read(self)?;
        self.contexts.pop();
        self.carried = carried;
        self.argument_depth -= 1;
        Ok(result)
    }

    /// Expands an argument or a directive's operands, which end at `end`.
    pub(super) fn expand_all(&mut self, tokens: Vec<Token>, end: Pos) -> Result<Vec<Token>> {
        let mut expanded = Vec::with_capacity(tokens.len());
        self.isolated(tokens, end, |this| {
            loop {
                let mut token = this.next_expanded()?;
                match (token.kind, token.expansion) {
                    (Kind::End, _) => return Ok(expanded),
                    (Kind::Word, Expansion::Pending) => token.expansion = Expansion::Passed,
                    _ => {}
                }
                expanded.push(token);
            }
        })
    }

    fn dynamic(&mut self, token: Token, dynamic: Dynamic) -> Result<Token> {
        let (kind, text) = match dynamic {
            Dynamic::Line => (
                Kind::Number,
                self.file().presumed_line(token.pos).to_string(),
            ),
            Dynamic::IncludeLevel => (Kind::Number, (self.open.len() - 1).to_string()),
            Dynamic::Counter => {
                self.counter += 1;
                (Kind::Number, (self.counter - 1).to_string())
            }
            Dynamic::File => (Kind::String, literal::quote(&self.file().presumed_name)),
            Dynamic::BaseFile => (Kind::String, literal::quote(&self.open[0].presumed_name)),
            Dynamic::FileName => {
                let name = Path::new(&self.file().presumed_name)
                    .file_name()
                    .unwrap_or_default();
                (Kind::String, literal::quote(&name.to_string_lossy()))
            }
        };
        self.charge(0, text.len(), token.pos)?;
        Ok(Token {
            kind,
            name: self.out.names.literal(&text),
            ..token
        })
    }
}

/// The message for a call that gives `given` arguments to a macro with `count` parameters.
fn wrong_count(name: &str, count: usize, is_variadic: bool, given: usize) -> String {
    let bound = if is_variadic { "at least " } else { "" };
    let wanted = if is_variadic { count - 1 } else { count };
    let plural = if wanted == 1 { "" } else { "s" };
    format!("the macro `{name}` takes {bound}{wanted} argument{plural}, but was given {given}")
}
