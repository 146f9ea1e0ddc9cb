//! Macro definitions and the table that holds them.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::diagnostic::{Fault, Result};
use crate::names::{Name, Names, n};
use crate::token::{Kind, Spacing, Token};

/// One token of a replacement list.
#[derive(Clone, Copy)]
pub struct Piece {
    pub token: Token,
    pub parameter: Option<usize>,
}

pub struct Macro {
    /// The number of parameters, `...` included. `None` for an object-like macro.
    pub parameters: Option<usize>,
    pub is_variadic: bool,
    pub body: Vec<Piece>,
}

/// Macros whose value depends on where they are used.
#[derive(Clone, Copy)]
pub enum Dynamic {
    Line,
    File,
    FileName,
    BaseFile,
    IncludeLevel,
    Counter,
}

#[derive(Clone, Default)]
pub enum Entry {
    /// The source has not defined or undefined it, so only the driver knows.
    #[default]
    Unknown,
    Undefined,
    Defined(Rc<Macro>),
    Dynamic(Dynamic),
}

#[derive(Clone, Default)]
pub struct Slot {
    pub entry: Entry,
    /// Whether its replacement is being read, in which it does not expand again.
    pub is_active: bool,
}

#[derive(Clone)]
pub struct MacroTable(Vec<Slot>);

impl MacroTable {
    pub fn new(names: &mut Names) -> Self {
        let mut table = Self(Vec::new());
        for (name, dynamic) in [
            ("__LINE__", Dynamic::Line),
            ("__FILE__", Dynamic::File),
            ("__FILE_NAME__", Dynamic::FileName),
            ("__BASE_FILE__", Dynamic::BaseFile),
            ("__INCLUDE_LEVEL__", Dynamic::IncludeLevel),
            ("__COUNTER__", Dynamic::Counter),
        ] {
            table.slot(names.word(name)).entry = Entry::Dynamic(dynamic);
        }
        table
    }

    #[inline]
    pub fn slot(&mut self, name: Name) -> &mut Slot {
        if self.0.len() <= name.index() {
            self.0.resize(name.index() + 1, Slot::default());
        }
        &mut self.0[name.index()]
    }
}

impl Macro {
    /// Parses what follows the name in a `#define`.
    pub fn parse(name: Token, mut rest: &[Token]) -> Result<Self> {
        let mut parameters = FxHashMap::default();
        let is_function = rest
            .first()
            .is_some_and(|first| first.name == n::LPAREN && first.spacing == Spacing::None);
        let mut is_variadic = false;
        if is_function {
            let close = rest.iter().position(|token| token.name == n::RPAREN);
            let close = close
                .ok_or_else(|| Fault::new(name.pos, "the macro's parameter list has no `)`"))?;
            for parameter in rest[1..close]
                .split(|token| token.name == n::COMMA)
                .filter(|_| close > 1)
            {
                let (parameter_name, is_last) = match parameter {
                    _ if is_variadic => {
                        return Err(Fault::new(
                            name.pos,
                            "`...` must be the macro's last parameter",
                        ));
                    }
                    [word] if word.kind == Kind::Word => (word.name, false),
                    [dots] if dots.name == n::ELLIPSIS => (n::VA_ARGS, true),
                    [word, dots] if word.kind == Kind::Word && dots.name == n::ELLIPSIS => {
                        (word.name, true)
                    }
                    _ => {
                        return Err(Fault::new(
                            parameter.first().unwrap_or(&name).pos,
                            "expected a parameter name",
                        ));
                    }
                };
                is_variadic = is_last;
                if parameters
                    .insert(parameter_name, parameters.len())
                    .is_some()
                {
                    return Err(Fault::new(
                        parameter[0].pos,
                        "the macro has two parameters with this name",
                    ));
                }
            }
            rest = &rest[close + 1..];
        }
        let mut body: Vec<_> = rest
            .iter()
            .map(|&token| Piece {
                token,
                parameter: parameters.get(&token.name).copied(),
            })
            .collect();
        if let Some(first) = body.first_mut() {
            first.token.spacing = Spacing::None;
        }
        let definition = Self {
            parameters: is_function.then_some(parameters.len()),
            is_variadic,
            body,
        };
        definition.check_operators()?;
        Ok(definition)
    }

    fn check_operators(&self) -> Result<()> {
        if let Some(end) = [self.body.first(), self.body.last()]
            .into_iter()
            .flatten()
            .find(|end| end.token.name == n::PASTE)
        {
            return Err(Fault::new(
                end.token.pos,
                "`##` cannot be at either end of a macro",
            ));
        }
        let mut optional_end = 0;
        for (index, Piece { token, .. }) in self.body.iter().enumerate() {
            let is_operand = |next: &Piece| next.parameter.is_some() || self.is_optional(next);
            if token.name == n::HASH
                && self.parameters.is_some()
                && !self.body.get(index + 1).is_some_and(is_operand)
            {
                return Err(Fault::new(
                    token.pos,
                    "`#` must be followed by a parameter of the macro",
                ));
            }
            if self.is_optional(&self.body[index]) {
                let length = optional_length(&self.body[index..]).filter(|_| index >= optional_end);
                let message = "`__VA_OPT__` needs a list in parentheses, and cannot be nested";
                optional_end = index + length.ok_or_else(|| Fault::new(token.pos, message))?;
            }
        }
        Ok(())
    }

    pub fn is_optional(&self, piece: &Piece) -> bool {
        self.is_variadic && piece.token.name == n::VA_OPT
    }

    pub fn is_same(&self, other: &Self, names: &Names) -> bool {
        let is_same_piece = |(a, b): (&Piece, &Piece)| {
            a.parameter == b.parameter
                && (a.parameter.is_some() || names.text(a.token.name) == names.text(b.token.name))
        };
        (self.parameters, self.is_variadic, self.body.len())
            == (other.parameters, other.is_variadic, other.body.len())
            && self.body.iter().zip(&other.body).all(is_same_piece)
    }
}

/// The length of the `__VA_OPT__(...)` that `pieces` starts with.
pub fn optional_length(pieces: &[Piece]) -> Option<usize> {
    let mut depth = 0;
    for (index, piece) in pieces.iter().enumerate().skip(1) {
        match piece.token.name {
            n::LPAREN => depth += 1,
            _ if depth == 0 => return None,
            n::RPAREN if depth == 1 => return Some(index + 1),
            n::RPAREN => depth -= 1,
            _ => {}
        }
    }
    None
}
