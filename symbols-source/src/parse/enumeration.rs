//! Enum specifiers (C99 6.7.2.2 and 6.7.2.3).

use super::Parser;
use super::attribute::ParsedAttributes;
use crate::check::Tag;
use crate::syntax::{At, Declaration, Enumerators, Id, Naming, TypeId, Variety};
use crate::text::diagnostic::Result;
use crate::text::names::n;

impl Parser<'_> {
    /// Reads what follows `enum`.
    pub(super) fn enumeration(&mut self, declaration: Id<Declaration>) -> Result<TypeId> {
        let start = self.at - 1;
        let mut attributes = ParsedAttributes::default();
        let tag = self.tag(&mut attributes)?;
        let variety = Variety::Enumeration {
            tag: tag.map(|at| self.name(at)),
            body: self.at,
        };
        let underlying = self.underlying_type()?;
        // This is the type if the host cannot tell which integer the driver will choose.
        let spelling = format!("enum {}", tag.map_or("", |at| self.text().spelling(at)));
        let opaque = self.check.module.opaque_type(spelling.trim_end());
        if self.peek() != n::LBRACE {
            return Ok(tag.and_then(|at| self.tagged_type(at)).unwrap_or(opaque));
        }

        let enumerators = self.enumerator_list()?;
        self.attributes(&mut attributes)?;
        let ty = match self
            .check
            .finish_enumeration(&enumerators, underlying, attributes.values)
        {
            Some(integer) => self.check.module.types.variety(integer, variety),
            None => opaque,
        };
        if self.check.enclosing_function.is_none() {
            self.check.module.enumerations.push((ty, enumerators));
        }
        if let Some(at) = tag {
            self.check
                .scopes
                .declare_tag(self.name(at), Tag::Source(ty));
            self.check
                .mention(at, self.check.scopes.depth(), Naming::DefinedTag);
        }
        self.definitions += 1;
        self.check.module.declarations[declaration].definition = Some(self.since(start));
        Ok(ty)
    }

    /// Reads the `: uchar` of `enum E : uchar`, if there is one.
    fn underlying_type(&mut self) -> Result<Option<TypeId>> {
        if self.peek() != n::COLON || !self.starts_type(self.at + 1) {
            return Ok(None);
        }
        self.at += 1;
        let name = self.type_name()?.id;
        Ok(Some(self.type_of_name(name)))
    }

    /// The type that the source has declared with the tag at `at`.
    fn tagged_type(&mut self, at: At) -> Option<TypeId> {
        let (Tag::Source(ty), depth) = self.check.scopes.lookup_tag(self.name(at))? else {
            return None;
        };
        self.check.mention(at, depth, Naming::Tag);
        Some(ty)
    }

    fn enumerator_list(&mut self) -> Result<Enumerators> {
        let mut enumerators = Enumerators::new();
        self.enter()?;
        self.at += 1;
        while !self.take(n::RBRACE) {
            let at = self.member_name()?;
            self.attributes(&mut ParsedAttributes::default())?;
            let given = if self.take(n::ASSIGN) {
                Some(self.assignment()?)
            } else {
                None
            };
            let previous = enumerators.last().map(|&(_, id)| id);
            let id = self.check.enumerator(self.name(at), given, previous);
            self.check
                .mention(at, self.check.scopes.depth(), Naming::Enumerator(id));
            enumerators.push((self.name(at), id));
            if !self.take(n::COMMA) && self.peek() != n::RBRACE {
                return Err(self.expected("`,` or `}`"));
            }
        }
        self.leave();
        Ok(enumerators)
    }
}
