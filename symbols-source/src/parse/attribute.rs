//! `__attribute__((...))` and `_Alignas(...)`.

use super::Parser;
use super::specifier::Keyword;
use crate::diagnostic::Result;
use crate::names::n;

#[derive(Clone, Copy)]
pub struct Attributes {
    pub is_overloadable: bool,
    pub is_noinline: bool,
    pub is_packed: bool,
    /// Whether it makes a different type, as `ext_vector_type` does.
    pub changes_type: bool,
    /// `None` if an alignment is asked for that the host cannot work out.
    pub least_align_bytes: Option<usize>,
}

impl Default for Attributes {
    fn default() -> Self {
        Self {
            is_overloadable: false,
            is_noinline: false,
            is_packed: false,
            changes_type: false,
            least_align_bytes: Some(1),
        }
    }
}

impl Parser {
    /// Reads an attribute specifier, if one is next.
    pub(super) fn attribute(&mut self, found: &mut Attributes) -> Result<bool> {
        let keyword = self.keyword(self.at);
        if !matches!(keyword, Some(Keyword::Attribute | Keyword::Alignas)) {
            return Ok(false);
        }
        self.at += 1;
        let open = self.at;
        if self.peek().name != n::LPAREN {
            return Ok(true);
        }
        if keyword == Some(Keyword::Alignas) {
            self.alignment(found)?;
        } else if self.unit.name(open + 1) == n::LPAREN {
            for entry in self.unit.list(open + 1).into_iter().filter(|entry| !entry.is_empty()) {
                self.at = entry.start + 1;
                self.attribute_entry(entry.start, found)?;
            }
        }
        self.at = self.unit.skip(open);
        Ok(true)
    }

    pub(super) fn attributes(&mut self, found: &mut Attributes) -> Result<()> {
        while self.attribute(found)? {}
        Ok(())
    }

    fn attribute_entry(&mut self, name: usize, found: &mut Attributes) -> Result<()> {
        match self.unit.text(name).trim_matches('_') {
            "aligned" => return self.alignment(found),
            "overloadable" => found.is_overloadable = true,
            "noinline" | "optnone" => found.is_noinline = true,
            "packed" => found.is_packed = true,
            "vector_size" | "ext_vector_type" | "address_space" => found.changes_type = true,
            // The operands of these are words of their own, not expressions.
            "mode" => {
                found.changes_type = true;
                return Ok(());
            }
            "endian" | "format" => return Ok(()),
            _ => {}
        }
        if self.peek().name == n::LPAREN {
            self.bracketed(Self::scan_all)?;
        }
        Ok(())
    }

    fn alignment(&mut self, found: &mut Attributes) -> Result<()> {
        let open = self.at;
        let mut align_bytes = None;
        if self.peek().name == n::LPAREN {
            self.bracketed(Self::scan_all)?;
            align_bytes = match self.unit.parenthesized_type(open) {
                Some(ty) => ty.ty.layout().map(|layout| layout.align_bytes),
                None => self.unit.length(open..self.at).filter(|bytes| bytes.is_power_of_two()),
            };
        }
        found.least_align_bytes = found.least_align_bytes.zip(align_bytes).map(|(a, b)| a.max(b));
        Ok(())
    }
}
