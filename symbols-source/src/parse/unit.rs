//! What the parser finds. Every position is an index into [`Unit::tokens`].

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Value;
use crate::diagnostic::Fault;
use crate::layout::{Qualified, Struct, Type};
use crate::names::{Name, Names, n};
use crate::preprocess::Directive;
use crate::token::{Kind, Token, spell};

pub struct Unit {
    pub tokens: Vec<Token>,
    pub names: Names,
    pub directives: Vec<Directive>,
    /// For each bracket, the index of the one that matches it.
    pub(super) partners: Vec<u32>,
    pub functions: Vec<Function>,
    pub variables: Vec<Variable>,
    pub declarations: Vec<Declaration>,
    /// In the order of their tokens.
    pub references: Vec<Reference>,
    /// The types in casts, `sizeof` and the like, by their first token.
    pub type_names: FxHashMap<usize, TypeName>,
    /// What each typedef name last stood for, in any scope.
    pub typedefs: FxHashMap<Name, Type>,
    /// Those at file scope.
    pub struct_definitions: Vec<StructDefinition>,
    /// The types of the Rust symbols that are plain values, by their index in the catalog.
    pub symbol_types: FxHashMap<usize, Type>,
    pub pointer_size_bytes: usize,
    pub has_double_literals: bool,
}

/// All functions of one name. Calls cannot be told apart without types, so overloads are treated as one.
pub struct Function {
    pub name: Name,
    pub is_kernel: bool,
    pub is_overloadable: bool,
    pub is_noinline: bool,
    pub signatures: Vec<Signature>,
}

/// One prototype or definition.
pub struct Signature {
    pub first_token: usize,
    pub name_token: usize,
    /// The `(` of the parameter list. `None` if the list comes from a typedef.
    pub open: Option<usize>,
    /// Indices into [`Unit::variables`].
    pub parameters: Vec<usize>,
    pub body: Option<Range<usize>>,
    /// Whether it is `T *name(...)`, with no further pointer in `T`.
    pub returns_pointer: bool,
}

pub struct Variable {
    /// `None` for an unnamed parameter.
    pub name_token: Option<usize>,
    pub ty: Qualified,
    pub place: Place,
    /// From its `*`s to its attributes. For a parameter, the specifiers too.
    pub declarator: Range<usize>,
    pub initializer: Option<Range<usize>>,
    /// From an `aligned` attribute. `None` if there is one that is not understood.
    pub least_align_bytes: Option<usize>,
    /// What an `extern` declaration is another name for.
    pub redeclares: Option<Target>,
    /// The value of a `const` number, which compilers allow in constant expressions.
    pub value: Option<Value>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Parameter,
    /// Declared by this entry of [`Unit::declarations`].
    Declaration(usize),
}

/// Specifiers and the declarators that share them.
pub struct Declaration {
    pub specifiers: Range<usize>,
    /// The enclosing function. `None` at file scope.
    pub function: Option<usize>,
    pub is_static: bool,
    pub is_extern: bool,
    /// The `,` or `;` after each declarator.
    pub separators: Vec<usize>,
}

pub struct StructDefinition {
    pub record: Arc<Struct>,
    pub tag: Option<Name>,
    /// From `struct` to the attributes after the `}`.
    pub tokens: Range<usize>,
}

pub struct TypeName {
    pub ty: Qualified,
    pub end: usize,
}

#[derive(Clone, Copy)]
pub struct Reference {
    pub token: usize,
    pub target: Target,
    pub context: Context,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// An index into the catalog's symbols.
    Symbol(usize),
    Function(usize),
    Variable(usize),
    /// An enumeration constant, with its value if that is known.
    Constant(Option<i32>),
    /// An index into the environment's structs, named bare or after `struct`.
    HostType {
        index: usize,
        is_tag: bool,
    },
    /// Nothing that the source or Rust declares: a built-in, a macro of the driver's, or a mistake.
    Undeclared,
}

/// What surrounds a reference.
#[derive(Clone, Copy, Default)]
pub struct Context {
    /// The function whose body it is in.
    pub function: Option<usize>,
    /// The innermost call that it is an argument of, or part of one.
    pub argument: Option<Argument>,
    /// In `sizeof`, `typeof` and the like.
    pub is_unevaluated: bool,
    /// In the operands of `asm`, or anywhere else that an object may be changed without an operator to show it.
    pub is_opaque: bool,
    /// In a block literal, `^{ ... }`.
    pub in_block: bool,
}

#[derive(Clone, Copy)]
pub struct Argument {
    /// The token before the call's `(`.
    pub callee: usize,
    pub index: usize,
}

impl Unit {
    /// Past either end, this is the [`Kind::End`] token.
    pub fn token(&self, at: usize) -> Token {
        self.tokens[at.min(self.tokens.len() - 1)]
    }

    pub fn name(&self, at: usize) -> Name {
        self.token(at).name
    }

    pub fn name_before(&self, at: usize) -> Name {
        self.name(at.wrapping_sub(1))
    }

    pub fn text(&self, at: usize) -> &str {
        self.names.text(self.name(at))
    }

    pub fn spell(&self, tokens: Range<usize>) -> String {
        spell(&self.tokens[tokens], &self.names)
    }

    pub fn fault(&self, at: usize, message: impl Into<Box<str>>) -> Fault {
        Fault::new(self.token(at).pos, message)
    }

    pub fn partner(&self, bracket: usize) -> usize {
        self.partners[bracket] as usize
    }

    /// The index after the token at `at`, or after the whole bracketed group that it opens.
    pub fn skip(&self, at: usize) -> usize {
        match self.name(at) {
            n::LPAREN | n::LBRACKET | n::LBRACE => self.partner(at) + 1,
            _ => at + 1,
        }
    }

    /// The comma-separated parts between the bracket `open` and its partner.
    pub fn list(&self, open: usize) -> Vec<Range<usize>> {
        let (close, mut parts, mut start, mut at) = (self.partner(open), Vec::new(), open + 1, open + 1);
        while at < close {
            if self.name(at) == n::COMMA {
                parts.push(start..at);
                start = at + 1;
            }
            at = self.skip(at);
        }
        parts.extend((start < close).then_some(start..close));
        parts
    }

    pub fn references_in(&self, tokens: Range<usize>) -> &[Reference] {
        let before = |token| self.references.partition_point(|reference| reference.token < token);
        &self.references[before(tokens.start)..before(tokens.end)]
    }

    pub fn target(&self, at: usize) -> Option<Target> {
        self.references_in(at..at + 1).first().map(|reference| reference.target)
    }

    /// The type between the parenthesis `open` and its partner, if that is all there is.
    pub fn parenthesized_type(&self, open: usize) -> Option<&Qualified> {
        let name = self.type_names.get(&(open + 1)).filter(|_| self.name(open) == n::LPAREN)?;
        (name.end == self.partner(open)).then_some(&name.ty)
    }

    /// Whether the token at `at` is surely the last of an operand, so that an operator after it is binary and a
    /// `(` after it starts a call.
    pub fn ends_operand(&self, at: usize) -> bool {
        let token = self.token(at);
        match (token.kind, token.name) {
            (Kind::Word, name) => {
                !(n::IF..=n::SIZEOF).contains(&name)
                    && !matches!(self.text(at), "__extension__" | "__real__" | "__imag__")
            }
            (Kind::Number | Kind::Char | Kind::String, _) | (_, n::RBRACKET) => true,
            (_, n::RPAREN) => {
                let open = self.partner(at);
                let may_be_cast = self.type_names.contains_key(&(open + 1))
                    || self.name_before(at) == n::STAR
                    || (at == open + 2 && self.target(open + 1) == Some(Target::Undeclared));
                match self.name_before(open) {
                    n::IF | n::FOR | n::WHILE | n::SWITCH => false,
                    n::SIZEOF => true,
                    _ => {
                        !may_be_cast
                            || (self.token(open.wrapping_sub(1)).kind == Kind::Word && self.ends_operand(open - 1))
                    }
                }
            }
            _ => false,
        }
    }

    /// The tokens without the parentheses that enclose them all.
    pub fn without_parentheses(&self, mut tokens: Range<usize>) -> Range<usize> {
        while self.name(tokens.start) == n::LPAREN && self.skip(tokens.start) == tokens.end && tokens.len() > 2 {
            tokens = tokens.start + 1..tokens.end - 1;
        }
        tokens
    }

    /// The tokens with all the grouping parentheses around them.
    pub fn with_parentheses(&self, mut tokens: Range<usize>) -> Range<usize> {
        while self.name_before(tokens.start) == n::LPAREN
            && self.partner(tokens.start - 1) == tokens.end
            && !matches!(self.name_before(tokens.start - 1), n::IF | n::WHILE | n::SWITCH)
            && !self.ends_operand(tokens.start.wrapping_sub(2))
        {
            tokens = tokens.start - 1..tokens.end + 1;
        }
        tokens
    }
}
