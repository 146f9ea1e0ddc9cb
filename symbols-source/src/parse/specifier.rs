//! Declaration specifiers: storage classes, qualifiers and the base type (C99 6.7.1 to 6.7.4).

use std::ops::Range;

use super::attribute::Attributes;
use super::scope::Binding;
use super::{Context, Parser, Target};
use crate::diagnostic::Result;
use crate::layout::{ImageAccess, Qualified, Scalar, Space, Type};
use crate::names::n;
use crate::token::Kind;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keyword {
    Typedef,
    Extern,
    Static,
    Kernel,
    /// `kernel_exec(size, type)`, which every driver defines as `kernel` with attributes.
    KernelExec,
    /// A specifier that changes nothing that is tracked here.
    Inert,
    Const,
    Space(Space),
    Access(ImageAccess),
    /// A word of a type such as `unsigned long int`.
    Integer(Option<Scalar>),
    Unsigned,
    Struct,
    Union,
    Enum,
    Typeof,
    Atomic,
    Attribute,
    Alignas,
    // The rest start no declaration.
    Extension,
    Asm,
    /// An operator whose operand is not evaluated.
    Sizeof,
    Offsetof,
    /// An operator that gives one of its operands, as an lvalue.
    Choice,
    Statement,
}

impl Keyword {
    pub fn named(word: &str) -> Option<Self> {
        Some(match word {
            "typedef" => Self::Typedef,
            "extern" => Self::Extern,
            "static" => Self::Static,
            "kernel" | "__kernel" => Self::Kernel,
            "kernel_exec" | "__kernel_exec" => Self::KernelExec,
            "auto" | "register" | "inline" | "__inline" | "__inline__" | "_Noreturn" | "volatile" | "__volatile"
            | "__volatile__" | "restrict" | "__restrict" | "__restrict__" | "_Nonnull" | "_Nullable" => Self::Inert,
            "const" | "__const" | "__const__" => Self::Const,
            "global" | "__global" => Self::Space(Space::Global),
            "constant" | "__constant" => Self::Space(Space::Constant),
            "local" | "__local" => Self::Space(Space::Local),
            "private" | "__private" => Self::Space(Space::Private),
            "generic" | "__generic" => Self::Space(Space::Generic),
            "read_only" | "__read_only" => Self::Access(ImageAccess::ReadOnly),
            "write_only" | "__write_only" => Self::Access(ImageAccess::WriteOnly),
            "read_write" | "__read_write" => Self::Access(ImageAccess::ReadWrite),
            "char" => Self::Integer(Some(Scalar::Char)),
            "short" => Self::Integer(Some(Scalar::Short)),
            "long" => Self::Integer(Some(Scalar::Long)),
            "int" | "signed" | "__signed" | "__signed__" => Self::Integer(None),
            "unsigned" => Self::Unsigned,
            "struct" => Self::Struct,
            "union" => Self::Union,
            "enum" => Self::Enum,
            "typeof" | "__typeof" | "__typeof__" => Self::Typeof,
            "_Atomic" => Self::Atomic,
            "__attribute" | "__attribute__" => Self::Attribute,
            "_Alignas" => Self::Alignas,
            "__extension__" => Self::Extension,
            "asm" | "__asm" | "__asm__" => Self::Asm,
            "sizeof" | "vec_step" | "_Alignof" | "__alignof" | "__alignof__" => Self::Sizeof,
            "__builtin_offsetof" => Self::Offsetof,
            "_Generic" | "__builtin_choose_expr" => Self::Choice,
            "if" | "else" | "for" | "while" | "do" | "switch" | "case" | "default" | "goto" | "return" | "break"
            | "continue" | "__label__" | "_Static_assert" => Self::Statement,
            _ => return None,
        })
    }

    fn is_specifier(self) -> bool {
        !matches!(self, Self::Extension | Self::Asm | Self::Sizeof | Self::Offsetof | Self::Choice | Self::Statement)
    }
}

pub struct Specifiers {
    pub tokens: Range<usize>,
    pub ty: Qualified,
    pub is_typedef: bool,
    pub is_extern: bool,
    pub is_static: bool,
    pub is_kernel: bool,
    pub attributes: Attributes,
}

/// The words of the base type so far.
#[derive(Default)]
struct BaseType {
    named: Option<Qualified>,
    integer: Option<Scalar>,
    is_unsigned: bool,
    longs: usize,
    /// A word that nothing declares: a type of the driver's, or one of its macros.
    unknown: Option<usize>,
}

impl Parser {
    fn is_type_name(&self, at: usize) -> bool {
        matches!(self.scopes.lookup(self.unit.name(at)), Some(Binding::Typedef(_) | Binding::HostType(..)))
    }

    fn is_unknown_word(&self, at: usize) -> bool {
        let token = self.unit.token(at);
        token.kind == Kind::Word && self.keyword(at).is_none() && self.scopes.lookup(token.name).is_none()
    }

    pub(super) fn starts_type(&self, at: usize) -> bool {
        self.keyword(at).map_or_else(|| self.is_type_name(at), Keyword::is_specifier)
    }

    /// Like `starts_type`, but also guesses at `vendor_t x` and `vendor_t *x = ...`.
    pub(super) fn starts_declaration(&self) -> bool {
        if !self.is_unknown_word(self.at) {
            return self.starts_type(self.at);
        }
        let word = (self.at + 1..).find(|&at| self.unit.name(at) != n::STAR).unwrap_or(self.at);
        let is_word = self.unit.token(word).kind == Kind::Word;
        is_word
            && (word == self.at + 1 || self.unit.name(word + 1) == n::ASSIGN || self.unit.text(self.at).ends_with("_t"))
    }

    pub(super) fn specifiers(&mut self) -> Result<Specifiers> {
        let mut found = Specifiers {
            tokens: self.at..self.at,
            ty: Type::Void.into(),
            is_typedef: false,
            is_extern: false,
            is_static: false,
            is_kernel: false,
            attributes: Attributes::default(),
        };
        let mut base = BaseType::default();
        while self.specifier(&mut found, &mut base)? {}
        let named = match (base.named, base.integer, base.unknown) {
            _ if base.longs > 1 => Type::Opaque("long long".into()).into(),
            (Some(named), ..) => named,
            (None, None, Some(word)) => Type::Opaque(self.unit.text(word).into()).into(),
            (None, integer, _) => {
                let integer = integer.unwrap_or(Scalar::Int);
                Type::Scalar(if base.is_unsigned { integer.unsigned() } else { integer }).into()
            }
        };
        found.ty = Qualified {
            ty: named.ty,
            space: found.ty.space.or(named.space),
            access: found.ty.access.or(named.access),
            is_const: found.ty.is_const || named.is_const,
        };
        found.tokens.end = self.at;
        Ok(found)
    }

    /// Reads one specifier. Returns false if the next token is not one.
    fn specifier(&mut self, found: &mut Specifiers, base: &mut BaseType) -> Result<bool> {
        if self.qualifier(&mut found.ty, &mut found.attributes)? {
            return Ok(true);
        }
        let Some(keyword) = self.keyword(self.at) else { return Ok(self.named_type(base)) };
        if !keyword.is_specifier() && keyword != Keyword::Extension {
            return Ok(false);
        }
        self.at += 1;
        let has_operand = self.peek().name == n::LPAREN;
        match keyword {
            Keyword::Typedef => found.is_typedef = true,
            Keyword::Extern => found.is_extern = true,
            Keyword::Static => found.is_static = true,
            Keyword::Kernel | Keyword::KernelExec => {
                found.is_kernel = true;
                if keyword == Keyword::KernelExec && has_operand {
                    self.bracketed(Self::scan_all)?;
                }
            }
            Keyword::Integer(size) => {
                base.integer = size.or(base.integer).or(Some(Scalar::Int));
                base.longs += usize::from(size == Some(Scalar::Long));
            }
            Keyword::Unsigned => (base.is_unsigned, base.integer) = (true, base.integer.or(Some(Scalar::Int))),
            Keyword::Struct | Keyword::Union => base.named = Some(self.record(keyword == Keyword::Union)?.into()),
            Keyword::Enum => base.named = Some(self.enumeration()?.into()),
            Keyword::Typeof | Keyword::Atomic if has_operand => base.named = Some(self.type_of()?),
            _ => {}
        }
        Ok(true)
    }

    /// Reads a qualifier or attribute, if one is next.
    pub(super) fn qualifier(&mut self, ty: &mut Qualified, attributes: &mut Attributes) -> Result<bool> {
        match self.keyword(self.at) {
            Some(Keyword::Const) => ty.is_const = true,
            Some(Keyword::Space(space)) => ty.space = Some(space),
            Some(Keyword::Access(access)) => ty.access = Some(access),
            Some(Keyword::Inert) => {}
            _ => return self.attribute(attributes),
        }
        self.at += 1;
        Ok(true)
    }

    fn named_type(&mut self, base: &mut BaseType) -> bool {
        let has_type = base.named.is_some() || base.integer.is_some();
        let next = self.unit.token(self.at + 1);
        let before_word =
            next.kind == Kind::Word && !matches!(self.keyword(self.at + 1), Some(Keyword::Attribute | Keyword::Asm));
        match self.scopes.lookup(self.peek().name).cloned() {
            Some(Binding::Typedef(ty)) if !has_type => base.named = Some(ty),
            Some(Binding::HostType(index, record)) if !has_type => {
                self.refer(self.at, Target::HostType { index, is_tag: false });
                base.named = Some(Type::Struct(record).into());
            }
            _ if self.is_unknown_word(self.at) && (before_word || (next.name == n::STAR && !has_type)) => {
                base.unknown = Some(self.at);
            }
            _ => return false,
        }
        self.at += 1;
        true
    }

    fn type_of(&mut self) -> Result<Qualified> {
        let (open, outer) = (self.at, self.context);
        self.context = Context { is_unevaluated: true, ..outer };
        self.bracketed(Self::scan_all)?;
        self.context = outer;
        let of_variable = match self.unit.target(open + 1) {
            Some(Target::Variable(id)) if self.at == open + 3 => Some(&self.unit.variables[id].ty),
            _ => None,
        };
        let opaque = || Type::Opaque("typeof".into()).into();
        Ok(self.unit.parenthesized_type(open).or(of_variable).cloned().unwrap_or_else(opaque))
    }
}
