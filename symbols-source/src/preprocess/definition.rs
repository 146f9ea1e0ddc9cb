//! Macro definitions and the table that holds them.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::text::diagnostic::{Fault, Result};
use crate::text::names::{Name, Names, n};
use crate::text::token::{Kind, Spacing, Token};

/// One token of a replacement list.
#[derive(Clone, Copy)]
pub struct Piece {
    pub token: Token,
    /// The index of the parameter that the token names.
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

/// A slot for each word, by [`Name::index`].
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

#[derive(Default)]
struct ParameterList {
    indices: FxHashMap<Name, usize>,
    is_variadic: bool,
}

impl ParameterList {
    /// Parses the tokens between the parentheses that follow the macro's `name`.
    fn parse(name: Token, tokens: &[Token]) -> Result<Self> {
        let mut list = Self::default();
        if tokens.is_empty() {
            return Ok(list);
        }
        for parameter in tokens.split(|token| token.name == n::COMMA) {
            if list.is_variadic {
                return Err(Fault::new(
                    name.pos,
                    "`...` must be the macro's last parameter",
                ));
            }
            let parameter_name = match parameter {
                [word] if word.kind == Kind::Word => word.name,
                [dots] if dots.name == n::ELLIPSIS => n::VA_ARGS,
                [word, dots] if word.kind == Kind::Word && dots.name == n::ELLIPSIS => word.name,
                _ => {
                    let pos = parameter.first().unwrap_or(&name).pos;
                    return Err(Fault::new(pos, "expected a parameter name"));
                }
            };
            list.is_variadic = parameter
                .last()
                .is_some_and(|last| last.name == n::ELLIPSIS);
            let index = list.indices.len();
            if list.indices.insert(parameter_name, index).is_some() {
                return Err(Fault::new(
                    parameter[0].pos,
                    "the macro has two parameters with this name",
                ));
            }
        }
        Ok(list)
    }
}

impl Macro {
    /// Parses what follows the name in a `#define`.
    pub fn parse(name: Token, mut rest: &[Token]) -> Result<Self> {
        let mut parameters = ParameterList::default();
        let is_function = rest
            .first()
            .is_some_and(|first| first.name == n::LPAREN && first.spacing == Spacing::None);
        if is_function {
            let Some(close) = rest.iter().position(|token| token.name == n::RPAREN) else {
                return Err(Fault::new(
                    name.pos,
                    "the macro's parameter list has no `)`",
                ));
            };
            parameters = ParameterList::parse(name, &rest[1..close])?;
            rest = &rest[close + 1..];
        }
        let mut body: Vec<_> = rest
            .iter()
            .map(|&token| Piece {
                token,
                parameter: parameters.indices.get(&token.name).copied(),
            })
            .collect();
        if let Some(first) = body.first_mut() {
            first.token.spacing = Spacing::None;
        }
        let definition = Self {
            parameters: is_function.then_some(parameters.indices.len()),
            is_variadic: parameters.is_variadic,
            body,
        };
        definition.check_operators()?;
        Ok(definition)
    }

    /// Checks that each `##`, `#` and `__VA_OPT__` has its operands.
    fn check_operators(&self) -> Result<()> {
        let mut ends = [self.body.first(), self.body.last()].into_iter().flatten();
        if let Some(end) = ends.find(|end| end.token.name == n::PASTE) {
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
                match optional_length(&self.body[index..]) {
                    Some(length) if index >= optional_end => optional_end = index + length,
                    _ => {
                        let message =
                            "`__VA_OPT__` needs a list in parentheses, and cannot be nested";
                        return Err(Fault::new(token.pos, message));
                    }
                }
            }
        }
        Ok(())
    }

    /// Whether a piece is the operator `__VA_OPT__`.
    pub fn is_optional(&self, piece: &Piece) -> bool {
        self.is_variadic && piece.token.name == n::VA_OPT
    }

    /// Whether one can be redefined as the other. The names of the parameters may differ.
    pub fn is_same(&self, other: &Self, names: &Names) -> bool {
        let is_same_piece = |(a, b): (&Piece, &Piece)| {
            a.parameter == b.parameter
                && (a.parameter.is_some() || names.text(a.token.name) == names.text(b.token.name))
        };
        self.parameters == other.parameters
            && self.is_variadic == other.is_variadic
            && self.body.len() == other.body.len()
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
