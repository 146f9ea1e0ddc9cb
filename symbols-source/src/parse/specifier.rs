//! Declaration specifiers: storage classes, qualifiers and the base type (C99 6.7.1 to 6.7.4).

use super::Parser;
use super::attribute::ParsedAttributes;
use super::keyword::Keyword;
use crate::check::Binding;
use crate::layout::{Scalar, Space};
use crate::syntax::{
    At, Declaration, Id, Naming, Qualifiers, Site, Span, Specifier, SpecifierKind, TypeId,
    TypeKind, Types, Variety,
};
use crate::text::diagnostic::Result;
use crate::text::names::n;
use crate::text::token::Kind;

/// What the specifiers of a declaration give to each of its declarators.
#[derive(Clone, Copy)]
pub struct Specifiers {
    pub declaration: Id<Declaration>,
    pub ty: TypeId,
    pub attributes: ParsedAttributes,
    /// What `__device__` or `__constant__` adds, where it is on neither a function nor a variable that is a pointer.
    pub marker: Option<Qualifiers>,
    pub is_kernel: bool,
    /// Whether the type is `__auto_type`.
    pub is_auto: bool,
}

/// The specifiers so far.
#[derive(Default)]
struct Gathered {
    /// A type that one specifier gives whole, such as `float`, a typedef or a struct.
    named: Option<TypeId>,
    /// The signed integer type that `char`, `short`, `int`, `long`, `signed` and `unsigned` come to.
    integer: Option<Scalar>,
    is_signed: bool,
    is_unsigned: bool,
    longs: usize,
    /// The words of a type that only the driver knows, or of its macros.
    unknown: Vec<Span>,
    /// Whether the words make a type that only the driver knows, such as `_Complex float`.
    is_exotic: bool,
    qualifiers: Qualifiers,
    attributes: ParsedAttributes,
    marker: Option<Qualifiers>,
    is_kernel: bool,
    is_auto: bool,
}

impl Gathered {
    fn has_type(&self) -> bool {
        self.named.is_some() || self.integer.is_some() || self.is_exotic
    }

    fn integer_type(&self, types: &mut Types) -> TypeId {
        let integer = self.integer.unwrap_or(Scalar::Int);
        if self.longs > 1 {
            types.plain(TypeKind::LongLong {
                is_unsigned: self.is_unsigned,
            })
        } else if self.is_signed && integer == Scalar::Char {
            types.variety(Types::scalar(integer), Variety::SignedChar)
        } else if self.is_unsigned {
            Types::scalar(integer.unsigned())
        } else {
            Types::scalar(integer)
        }
    }
}

/// The qualifiers that `__device__` stands for, or `__constant__` if `is_constant`.
pub fn marker_qualifiers(is_constant: bool) -> Qualifiers {
    Qualifiers {
        is_const: is_constant,
        ..Qualifiers::in_space(Space::Global)
    }
}

impl Parser<'_> {
    /// Starts a declaration.
    pub(super) fn specifiers(&mut self, site: Site) -> Result<Specifiers> {
        let start = self.at;
        let declaration = self.check.module.declarations.push(Declaration::new(site));
        // A struct's members recurse through this function, so its frame is kept small.
        let mut gathered = Box::<Gathered>::default();
        while self.specifier(declaration, &mut gathered)? {}
        self.check.module.declarations[declaration].specifiers = self.since(start);
        let ty = self.base_type(declaration, &mut gathered);
        let Gathered {
            attributes,
            marker,
            is_kernel,
            is_auto,
            ..
        } = *gathered;
        Ok(Specifiers {
            declaration,
            ty,
            attributes,
            marker,
            is_kernel,
            is_auto,
        })
    }

    fn base_type(&mut self, declaration: Id<Declaration>, gathered: &mut Gathered) -> TypeId {
        let is_opaque = gathered.is_exotic
            || (gathered.named.is_some() && gathered.integer.is_some())
            || (!gathered.has_type() && !gathered.unknown.is_empty());
        let ty = if is_opaque {
            let spelling = self.type_spelling(declaration);
            self.check.module.opaque_type(&spelling)
        } else {
            self.take_unknown_as_attributes(declaration, gathered);
            match gathered.named {
                Some(named) => named,
                None => gathered.integer_type(&mut self.check.module.types),
            }
        };
        self.check.module.types.qualified(ty, gathered.qualifiers)
    }

    /// The specifiers that spell the type, without the qualifiers.
    fn type_spelling(&self, declaration: Id<Declaration>) -> String {
        let Declaration {
            specifiers, others, ..
        } = &self.check.module.declarations[declaration];
        let mut words = Vec::new();
        for at in specifiers.start..specifiers.end {
            let is_other = others.iter().any(|other| other.span.contains(Span::of(at)));
            let is_qualifier = matches!(
                self.keyword(at),
                Some(
                    Keyword::Const
                        | Keyword::Volatile
                        | Keyword::Space(_)
                        | Keyword::Marker { .. }
                        | Keyword::Access(_)
                )
            );
            if !is_other && !is_qualifier {
                words.push(self.text().spelling(at));
            }
        }
        words.join(" ")
    }

    /// Beside a known type, an unknown word can only be a macro of the driver's that stands for an attribute.
    fn take_unknown_as_attributes(
        &mut self,
        declaration: Id<Declaration>,
        gathered: &mut Gathered,
    ) {
        if gathered.unknown.is_empty() {
            return;
        }
        gathered.attributes.add_unknown();
        let others = &mut self.check.module.declarations[declaration].others;
        for &span in &gathered.unknown {
            others.push(Specifier {
                span,
                kind: SpecifierKind::Other,
            });
        }
        others.sort_by_key(|other| other.span.start);
    }

    /// Reads one specifier. Returns false if the next token is not one.
    fn specifier(&mut self, declaration: Id<Declaration>, gathered: &mut Gathered) -> Result<bool> {
        let start = self.at;
        let kind = match self.keyword(start) {
            _ if self.qualifier(&mut gathered.qualifiers) => return Ok(true),
            _ if self.attribute(&mut gathered.attributes)? => SpecifierKind::Other,
            None => return self.named_type(declaration, gathered),
            Some(Keyword::Marker { is_constant }) => {
                self.at += 1;
                gathered.marker =
                    Some(marker_qualifiers(is_constant).and(gathered.marker.unwrap_or_default()));
                self.check.module.declarations[declaration].has_marker = true;
                return Ok(true);
            }
            Some(
                keyword @ (Keyword::Kernel
                | Keyword::KernelExec
                | Keyword::Inert
                | Keyword::Extension),
            ) => {
                gathered.is_kernel |= matches!(keyword, Keyword::Kernel | Keyword::KernelExec);
                self.at = if keyword == Keyword::KernelExec {
                    self.after_macro(start)
                } else {
                    start + 1
                };
                SpecifierKind::Other
            }
            Some(Keyword::Extern) if self.text().token(start + 1).kind == Kind::String => {
                return Err(self.text().fault(
                    start,
                    "`extern \"C\"` is C++, and the source must be OpenCL C; remove it",
                ));
            }
            Some(
                keyword @ (Keyword::Typedef
                | Keyword::Extern
                | Keyword::Static
                | Keyword::ThreadLocal),
            ) => {
                self.at += 1;
                match keyword {
                    Keyword::Typedef => SpecifierKind::Typedef,
                    Keyword::Extern => SpecifierKind::Extern,
                    Keyword::ThreadLocal => SpecifierKind::ThreadLocal,
                    _ => SpecifierKind::Static,
                }
            }
            Some(keyword) if keyword.is_specifier() => {
                self.type_specifier(keyword, declaration, gathered)?;
                return Ok(true);
            }
            Some(_) => return Ok(false),
        };
        let span = self.since(start);
        self.check.module.declarations[declaration]
            .others
            .push(Specifier { span, kind });
        Ok(true)
    }

    fn type_specifier(
        &mut self,
        keyword: Keyword,
        declaration: Id<Declaration>,
        gathered: &mut Gathered,
    ) -> Result<()> {
        // A second type after `struct S { ... }` most likely starts the next declaration.
        if let Some(definition) = self.check.module.declarations[declaration].definition {
            self.at = definition.end;
            return Err(self.expected("`;`"));
        }
        let start = self.at;
        self.at += 1;
        match keyword {
            Keyword::Integer(size) => {
                gathered.integer = size.or(gathered.integer).or(Some(Scalar::Int));
                gathered.longs += usize::from(size == Some(Scalar::Long));
                if gathered.longs == 2 && size.is_some() {
                    self.check.warn(
                        start,
                        "`long long` is reserved in OpenCL C, and has 16 bytes on most drivers; `long` has 64 bits",
                    );
                }
            }
            Keyword::Signed => {
                gathered.is_signed = true;
                gathered.integer.get_or_insert(Scalar::Int);
            }
            Keyword::Unsigned => {
                gathered.is_unsigned = true;
                gathered.integer.get_or_insert(Scalar::Int);
            }
            Keyword::Base => {
                gathered.is_exotic |= gathered.named.is_some();
                gathered.named = self.typedef(start);
            }
            Keyword::Struct | Keyword::Union => {
                gathered.named = Some(self.record(keyword == Keyword::Union, declaration)?)
            }
            Keyword::Enum => gathered.named = Some(self.enumeration(declaration)?),
            Keyword::Typeof => gathered.named = Some(self.type_of(declaration)?),
            Keyword::AutoType => {
                gathered.named = Some(Types::UNKNOWN);
                gathered.is_auto = true;
                self.check.module.declarations[declaration].is_derived = true;
            }
            _ => {
                // `_Atomic`, `_BitInt` and `_ExtInt` have an operand.
                let has_operand =
                    keyword == Keyword::Atomic || self.text().spelling(start).ends_with("Int");
                if has_operand {
                    self.at = self.after_macro(start);
                }
                gathered.is_exotic = true;
            }
        }
        Ok(())
    }

    /// Reads a qualifier, if one is next.
    pub(super) fn qualifier(&mut self, qualifiers: &mut Qualifiers) -> bool {
        match self.keyword(self.at) {
            Some(Keyword::Const) => qualifiers.is_const = true,
            Some(Keyword::Volatile) => qualifiers.is_volatile = true,
            Some(Keyword::Restrict) => qualifiers.is_restrict = true,
            Some(Keyword::Space(space)) => qualifiers.space = Some(space),
            Some(Keyword::Access(access)) => qualifiers.access = Some(access),
            Some(Keyword::Nullability) => {}
            _ => return false,
        }
        self.at += 1;
        true
    }

    /// The type that the word at `at` names, if it names one.
    fn typedef(&mut self, at: At) -> Option<TypeId> {
        let (binding, depth) = self.check.scopes.lookup(self.name(at))?;
        let ty = match binding {
            Binding::Typedef(ty) => ty,
            Binding::HostType(position) => self.check.mention_host_struct(at, position, false),
            _ => return None,
        };
        self.check.mention(at, depth, Naming::Ordinary);
        Some(ty)
    }

    /// Reads a word that is no keyword, unless it is the name that is being declared.
    fn named_type(
        &mut self,
        declaration: Id<Declaration>,
        gathered: &mut Gathered,
    ) -> Result<bool> {
        let start = self.at;
        if !gathered.has_type()
            && let Some(ty) = self.typedef(start)
        {
            gathered.named = Some(ty);
            self.at = start + 1;
            return Ok(true);
        }
        let site = self.check.module.declarations[declaration].site;
        let Some(end) = self.end_of_unknown_specifier(site, gathered) else {
            return Ok(false);
        };
        self.refuse_foreign_word(start)?;
        gathered.unknown.push(Span::new(start, end));
        self.at = end;
        // The typedef in `pipe T` is a part of the pipe's type.
        if self.text().spelling(start) == "pipe" {
            gathered.is_exotic |= self.starts_type(end) && self.keyword(end).is_none();
            if gathered.is_exotic {
                self.at += 1;
            }
        }
        Ok(true)
    }

    /// Decides from what follows whether the next word, if nothing declares it, is a specifier that the driver knows.
    /// Returns the token after that specifier.
    fn end_of_unknown_specifier(&self, site: Site, gathered: &Gathered) -> Option<At> {
        let start = self.at;
        let is_first = !gathered.has_type() && gathered.unknown.is_empty();
        if !self.is_undeclared(start) || !(is_first || self.is_driver_word(start)) {
            return None;
        }
        let is_name_or_specifier = |at| match self.keyword(at) {
            Some(keyword) => keyword.is_specifier() && keyword != Keyword::Attribute,
            None => self.text().token(at).kind == Kind::Word,
        };
        let needs_no_name = matches!(site, Site::Parameter | Site::TypeName);
        match self.name(start + 1) {
            // `__macro(...) name`
            n::LPAREN
                if self.is_driver_word(start) && is_name_or_specifier(self.after_macro(start)) =>
            {
                Some(self.after_macro(start))
            }
            // `U (*name)`
            n::LPAREN if is_first && matches!(self.name(start + 2), n::STAR | n::CARET) => {
                Some(start + 1)
            }
            n::STAR => Some(start + 1),
            _ if is_name_or_specifier(start + 1) || (is_first && needs_no_name) => Some(start + 1),
            _ => None,
        }
    }
}
