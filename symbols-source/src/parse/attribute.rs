//! `__attribute__((...))`, `_Alignas(...)`, and the driver's macros that may stand for them.

use super::Parser;
use super::keyword::{Keyword, is_reserved};
use crate::check::{Attributes, integer};
use crate::syntax::{Alignment, At, Exporter, Span, Type, TypeId, TypeKind};
use crate::text::diagnostic::Result;
use crate::text::names::n;

/// What a run of attributes says.
#[derive(Clone, Copy, Default)]
pub struct ParsedAttributes {
    pub values: Attributes,
    change: Change,
}

/// How an attribute makes a different type.
#[derive(Clone, Copy, Default)]
enum Change {
    #[default]
    None,
    /// `ext_vector_type` makes a vector with this many lanes.
    Lanes(u8),
    /// Only the driver knows what the attribute with these tokens makes.
    Unknown(Span),
}

impl ParsedAttributes {
    /// Notes a macro of the driver's, which may be any attribute.
    pub fn add_unknown(&mut self) {
        self.values = Attributes {
            alignment: Alignment::Unknown,
            is_overloadable: true,
            is_present: true,
            ..self.values
        };
    }
}

impl Parser<'_> {
    /// Reads an attribute specifier, if one is next.
    pub(super) fn attribute(&mut self, attributes: &mut ParsedAttributes) -> Result<bool> {
        let keyword = self.keyword(self.at);
        if self.peek() == n::LBRACKET && self.name(self.at + 1) == n::LBRACKET {
            self.at = self.text().skip(self.at);
            attributes.add_unknown();
            return Ok(true);
        }
        if !matches!(keyword, Some(Keyword::Attribute | Keyword::Alignas)) {
            return Ok(false);
        }
        self.at += 1;
        attributes.values.is_present = true;
        if keyword == Some(Keyword::Alignas) {
            self.alignment(attributes)?;
            return Ok(true);
        }
        let start = self.at - 1;
        self.expect(n::LPAREN)?;
        self.expect(n::LPAREN)?;
        while !self.take(n::RPAREN) {
            if !self.take(n::COMMA) {
                self.attribute_entry(attributes, Span::new(start, self.text().skip(start + 1)))?;
            }
        }
        self.expect(n::RPAREN)?;
        Ok(true)
    }

    pub(super) fn attributes(&mut self, attributes: &mut ParsedAttributes) -> Result<()> {
        while self.attribute(attributes)? {}
        Ok(())
    }

    /// Reads what may follow a declarator: attributes, an `asm` label, and the driver's macros.
    pub(super) fn trailing_attributes(&mut self, attributes: &mut ParsedAttributes) -> Result<()> {
        loop {
            self.attributes(attributes)?;
            if self.keyword(self.at) != Some(Keyword::Asm) && !self.is_driver_word(self.at) {
                return Ok(());
            }
            self.driver_macro(attributes)?;
        }
    }

    /// Whether a token is a word that only the driver can have given a meaning.
    pub(super) fn is_driver_word(&self, at: At) -> bool {
        self.is_undeclared(at) && is_reserved(self.text().spelling(at))
    }

    /// The token after a word and any parentheses that follow it.
    pub(super) fn after_macro(&self, at: At) -> At {
        if self.name(at + 1) == n::LPAREN {
            self.text().skip(at + 1)
        } else {
            at + 1
        }
    }

    /// Steps over a macro of the driver's and its arguments.
    pub(super) fn driver_macro(&mut self, attributes: &mut ParsedAttributes) -> Result<()> {
        self.refuse_foreign_word(self.at)?;
        self.at = self.after_macro(self.at);
        attributes.add_unknown();
        Ok(())
    }

    /// Reads one entry of the list in `__attribute__((...))`, all of which is `whole`.
    fn attribute_entry(&mut self, attributes: &mut ParsedAttributes, whole: Span) -> Result<()> {
        let word = self.at;
        let end = self.after_macro(self.at);
        if !self.is_identifier(word) && self.keyword(word).is_none() {
            return Err(self.expected("the name of an attribute"));
        }
        self.at += 1;
        match self.text().spelling(word).trim_matches('_') {
            "aligned" => self.alignment(attributes)?,
            "overloadable" => attributes.values.is_overloadable = true,
            "noinline" | "optnone" => attributes.values.is_noinline = true,
            // The promise to read no memory would not hold for hidden arguments.
            "const" => {
                let text = &mut self.check.module.text;
                text.tokens[word as usize].name = text.names.word("__pure__");
            }
            "packed" => attributes.values.is_packed = true,
            "ext_vector_type" => {
                attributes.change = match self.constant_operand()? {
                    Some(lanes @ (2 | 3 | 4 | 8 | 16)) => Change::Lanes(lanes as u8),
                    _ => Change::Unknown(whole),
                }
            }
            "vector_size" | "address_space" if self.at < end => {
                self.constant_operand()?;
                attributes.change = Change::Unknown(whole);
            }
            "mode" | "matrix_type" | "opencl_global" | "opencl_local" | "opencl_private"
            | "opencl_constant" | "opencl_generic" => attributes.change = Change::Unknown(whole),
            // The operands of others can be words of their own, and are left as they are.
            "reqd_work_group_size"
            | "work_group_size_hint"
            | "opencl_unroll_hint"
            | "intel_reqd_sub_group_size"
            | "cleanup"
                if self.at < end =>
            {
                self.at += 1;
                self.arguments(false)?;
            }
            _ => {}
        }
        self.at = end;
        Ok(())
    }

    /// Reads `(expression)`, and gives its value if the host knows it.
    fn constant_operand(&mut self) -> Result<Option<i128>> {
        self.expect(n::LPAREN)?;
        let operand = self.assignment()?;
        self.expect(n::RPAREN)?;
        Ok(integer(&self.check.module, operand))
    }

    /// Reads the operand of `aligned` or `_Alignas`, if there is one.
    fn alignment(&mut self, attributes: &mut ParsedAttributes) -> Result<()> {
        let bytes = match self.peek() {
            n::LPAREN if self.starts_type(self.at + 1) => {
                let name = self.parenthesized_type()?;
                let module = &self.check.module;
                module
                    .types
                    .layout(module.declarators[name].ty)
                    .map(|layout| layout.align_bytes as i128)
            }
            n::LPAREN => self.constant_operand()?,
            _ => None,
        };
        let alignment = match bytes.and_then(|bytes| u32::try_from(bytes).ok()) {
            Some(0) => Alignment::Natural,
            Some(bytes) if bytes.is_power_of_two() => Alignment::Bytes(bytes),
            _ => Alignment::Unknown,
        };
        attributes.values.alignment = attributes.values.alignment.max(alignment);
        Ok(())
    }

    /// The base type `ty`, as these attributes leave it.
    pub(super) fn changed(&mut self, ty: TypeId, attributes: ParsedAttributes) -> TypeId {
        let module = &mut self.check.module;
        let kind = match (attributes.change, module.types.kind(ty)) {
            (Change::None, _) | (_, TypeKind::Opaque(_)) => return ty,
            (Change::Lanes(lanes), TypeKind::Scalar(scalar)) => TypeKind::Vector(scalar, lanes),
            (Change::Lanes(_), _) => TypeKind::Unknown,
            (Change::Unknown(span), _) => {
                let spelling = format!(
                    "{} {}",
                    Exporter::describe(module, ty),
                    module.text.spell(span)
                );
                TypeKind::Opaque(module.text.names.word(&spelling))
            }
        };
        module.types.intern(Type {
            kind,
            alias: None,
            variety: None,
            ..module.types.get(ty)
        })
    }
}
