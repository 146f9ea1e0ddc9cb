//! Declaration specifiers: storage classes, qualifiers and the base type (C99 6.7.1 to 6.7.4).

use super::Parser;
use super::attribute::Said;
use super::keyword::Keyword;
use crate::check::Binding;
use crate::diagnostic::Result;
use crate::layout::{Scalar, Space};
use crate::names::n;
use crate::syntax::{
    At, Declaration, ExprId, ExprKind, Id, Module, Naming, Qualifiers, Site, Span, Specifier,
    SpecifierKind, Type, TypeId, TypeKind, Types, Variety,
};
use crate::token::Kind;

#[derive(Clone, Copy)]
pub struct Specifiers {
    pub declaration: Id<Declaration>,
    pub ty: TypeId,
    pub said: Said,
    /// What `__device__` or `__constant__` adds, where it is on neither a function nor a variable that is a pointer.
    pub marker: Option<Qualifiers>,
    pub is_kernel: bool,
    pub is_auto: bool,
}

/// The specifiers so far.
#[derive(Default)]
struct Gathered {
    named: Option<TypeId>,
    integer: Option<Scalar>,
    is_signed: bool,
    is_unsigned: bool,
    longs: usize,
    /// The words of a type that only the driver knows, or of its macros.
    unknown: Vec<Span>,
    is_exotic: bool,
    qualifiers: Qualifiers,
    said: Said,
    marker: Option<Qualifiers>,
    is_kernel: bool,
    is_auto: bool,
}

impl Gathered {
    fn has_type(&self) -> bool {
        self.named.is_some() || self.integer.is_some() || self.is_exotic
    }
}

pub fn marker_qualifiers(is_constant: bool) -> Qualifiers {
    Qualifiers {
        is_const: is_constant,
        ..Qualifiers::in_space(Space::Global)
    }
}

impl Parser<'_> {
    /// Starts a declaration.
    pub(super) fn specifiers(&mut self, site: Site) -> Result<Specifiers> {
        let (start, (others, definition, declarators)) = (self.at, Default::default());
        let (says_tag, has_marker, is_derived, specifiers) = (false, false, false, Span::default());
        let declaration = Declaration {
            site,
            specifiers,
            others,
            definition,
            says_tag,
            has_marker,
            is_derived,
            drops_space: false,
            declarators,
        };
        let (declaration, mut gathered) = (
            self.check.module.declarations.push(declaration),
            Box::<Gathered>::default(),
        );
        while self.specifier(declaration, &mut gathered)? {}
        self.check.module.declarations[declaration].specifiers = self.since(start);
        let ty = self.base_type(declaration, &mut gathered);
        let Gathered {
            said,
            marker,
            is_kernel,
            is_auto,
            ..
        } = *gathered;
        Ok(Specifiers {
            declaration,
            ty,
            said,
            marker,
            is_kernel,
            is_auto,
        })
    }

    fn base_type(&mut self, declaration: Id<Declaration>, gathered: &mut Gathered) -> TypeId {
        let (module, has_type) = (&mut self.check.module, gathered.has_type());
        let written = &mut module.declarations[declaration];
        let is_exotic =
            gathered.is_exotic || (gathered.named.is_some() && gathered.integer.is_some());
        let ty = if is_exotic || (!has_type && !gathered.unknown.is_empty()) {
            let is_other = |at| {
                written
                    .others
                    .iter()
                    .any(|other| other.span.contains(Span::of(at)))
            };
            let is_qualifier = |at: At| {
                let keyword = self
                    .keywords
                    .get(module.text.name(at).index())
                    .copied()
                    .flatten();
                matches!(
                    keyword,
                    Some(
                        Keyword::Const
                            | Keyword::Volatile
                            | Keyword::Space(_)
                            | Keyword::Marker { .. }
                            | Keyword::Access(_)
                    )
                )
            };
            let words = (written.specifiers.start..written.specifiers.end)
                .filter(|&at| !is_other(at) && !is_qualifier(at));
            let spelling = words
                .map(|at| module.text.spelling(at))
                .collect::<Vec<_>>()
                .join(" ");
            module
                .types
                .plain(TypeKind::Opaque(module.text.names.word(&spelling)))
        } else {
            if !gathered.unknown.is_empty() {
                gathered.said.add_unknown();
                written
                    .others
                    .extend(gathered.unknown.iter().map(|&span| Specifier {
                        span,
                        kind: SpecifierKind::Other,
                    }));
                written.others.sort_by_key(|other| other.span.start);
            }
            let integer = gathered.integer.unwrap_or(Scalar::Int);
            match gathered.named {
                Some(named) => named,
                None if gathered.longs > 1 => module.types.plain(TypeKind::LongLong {
                    is_unsigned: gathered.is_unsigned,
                }),
                None if gathered.is_signed && integer == Scalar::Char => module
                    .types
                    .variety(Types::scalar(integer), Variety::SignedChar),
                None => Types::scalar(if gathered.is_unsigned {
                    integer.unsigned()
                } else {
                    integer
                }),
            }
        };
        module.types.qualified(ty, gathered.qualifiers)
    }

    /// Reads one specifier. Returns false if the next token is not one.
    fn specifier(&mut self, declaration: Id<Declaration>, gathered: &mut Gathered) -> Result<bool> {
        let start = self.at;
        let kind = match self.keyword(start) {
            _ if self.qualifier(&mut gathered.qualifiers) => return Ok(true),
            _ if self.attribute(&mut gathered.said)? => SpecifierKind::Other,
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
                return self
                    .type_specifier(keyword, declaration, gathered)
                    .map(|()| true);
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
                (gathered.is_signed, gathered.integer) =
                    (true, gathered.integer.or(Some(Scalar::Int)))
            }
            Keyword::Unsigned => {
                (gathered.is_unsigned, gathered.integer) =
                    (true, gathered.integer.or(Some(Scalar::Int)))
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
                (gathered.named, gathered.is_auto) = (Some(Types::UNKNOWN), true);
                self.check.module.declarations[declaration].is_derived = true;
            }
            _ => {
                let has_operand =
                    keyword == Keyword::Atomic || self.text().spelling(start).ends_with("Int");
                self.at = if has_operand {
                    self.after_macro(start)
                } else {
                    self.at
                };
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
            (gathered.named, self.at) = (Some(ty), start + 1);
            return Ok(true);
        }
        if !self.is_undeclared(start) {
            return Ok(false);
        }
        let is_first = !gathered.has_type() && gathered.unknown.is_empty();
        let is_before_word = |at| {
            self.text().token(at).kind == Kind::Word
                && self
                    .keyword(at)
                    .is_none_or(|keyword| keyword.is_specifier() && keyword != Keyword::Attribute)
        };
        let needs_no_name = matches!(
            self.check.module.declarations[declaration].site,
            Site::Parameter | Site::TypeName
        );
        let end = match self.name(start + 1) {
            _ if !is_first && !self.is_driver_word(start) => return Ok(false),
            n::LPAREN if self.is_driver_word(start) && is_before_word(self.after_macro(start)) => {
                self.after_macro(start)
            }
            n::LPAREN if is_first && matches!(self.name(start + 2), n::STAR | n::CARET) => {
                start + 1
            }
            n::STAR => start + 1,
            _ if is_before_word(start + 1) || (is_first && needs_no_name) => start + 1,
            _ => return Ok(false),
        };
        self.refusal(start).map_or(Ok(()), Err)?;
        gathered.is_exotic |= self.text().spelling(start) == "pipe"
            && self.starts_type(end)
            && self.keyword(end).is_none();
        self.at = end + At::from(gathered.is_exotic && self.text().spelling(start) == "pipe");
        gathered.unknown.push(Span::new(start, end));
        Ok(true)
    }

    fn type_of(&mut self, declaration: Id<Declaration>) -> Result<TypeId> {
        let start = self.at - 1;
        // Most drivers know only this spelling.
        let text = &mut self.check.module.text;
        text.tokens[start as usize].name = text.names.word("__typeof__");
        self.check.module.declarations[declaration].is_derived = true;
        if self.peek() == n::LPAREN && self.starts_type(self.at + 1) {
            let name = self.parenthesized_type()?;
            return Ok(self.check.module.declarators[name].ty);
        }
        self.enter()?;
        self.expect(n::LPAREN)?;
        let operand = self.unevaluated(Self::expression)?;
        self.expect(n::RPAREN)?;
        self.leave();
        let (span, module) = (self.since(start), &mut self.check.module);
        Ok(match module[operand].ty {
            ty if ty == Types::UNKNOWN => module.types.plain(TypeKind::Opaque(
                module.text.names.word(&module.text.spell(span)),
            )),
            // A variable's space is no part of its type, unless the user has written it there.
            ty if has_implied_space(module, operand) => {
                let own = module.types.get(ty);
                module.declarations[declaration].drops_space = own.qualifiers.space.is_some();
                module.types.intern(Type {
                    qualifiers: Qualifiers {
                        space: None,
                        ..own.qualifiers
                    },
                    ..own
                })
            }
            ty => ty,
        })
    }
}

/// Whether a place has its address space from a symbol, or from a variable that is declared with none.
fn has_implied_space(module: &Module, mut place: ExprId) -> bool {
    let (types, mut is_behind_pointer) = (&module.types, false);
    loop {
        place = match module[place].kind {
            ExprKind::Paren(inner) | ExprKind::AddressOf(inner) | ExprKind::Deref(inner) => inner,
            ExprKind::Member { base, .. } | ExprKind::Index { base, .. } => base,
            ExprKind::Binary(_, a, b) => {
                if types.target(module[a].ty).is_some() {
                    a
                } else {
                    b
                }
            }
            ExprKind::Variable(id, _) => {
                return !is_behind_pointer
                    && types.qualifiers(module.variables[id].ty).space.is_none();
            }
            kind => return matches!(kind, ExprKind::Slot(_) | ExprKind::State { .. }),
        };
        is_behind_pointer |= module[place].is_lvalue && types.is_pointer(module[place].ty);
    }
}
