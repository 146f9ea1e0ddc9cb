//! Reads CUDA's own header in front of a unit, and adds the [parts](standard::parts) that the unit turns out to need.

use super::Preprocessor;
use super::definition::MacroTable;
use crate::standard::parts::{SWITCH_PREFIX, part_with_function, part_with_template};
use crate::standard::{CUDA, END_OF_CUDA};
use crate::text::diagnostic::Result;
use crate::text::names::n;
use crate::text::sources::Pos;
use crate::text::token::Kind;

/// How things stood at the end of CUDA's own header.
pub struct EndOfCuda {
    /// The index of its last token.
    token: usize,
    macros: MacroTable,
}

impl Preprocessor<'_> {
    pub(super) fn read_cuda(&mut self, pos: Pos) -> Result<EndOfCuda> {
        self.include_named(&format!("<{CUDA}>"), false, pos)?;
        loop {
            let token = self.next_expanded()?;
            self.out.tokens.push(token);
            if token.kind == Kind::End || self.text(token) == END_OF_CUDA {
                break;
            }
        }
        // What `-include` names is looked for as if the main file named it.
        self.open.truncate(1);
        Ok(EndOfCuda {
            token: self.out.tokens.len() - 1,
            macros: self.macros.clone(),
        })
    }

    /// Inserts the parts at the end of CUDA's own header, once the whole unit has been read.
    pub(super) fn add_parts(&mut self, end: EndOfCuda, pos: Pos) -> Result<()> {
        let mut parts = self.parts.take().unwrap_or_default();
        parts.extend(self.parts_named_after(end.token));
        if parts.is_empty() {
            return Ok(());
        }

        self.restore_macros(end.macros);
        let units_tokens = self.out.tokens.split_off(end.token);
        let directives = &mut self.out.directives;
        let units_directives =
            directives.split_off(directives.partition_point(|it| it.before <= end.token));
        for part in parts {
            self.read_part(&part, pos)?;
        }
        let added = self.out.tokens.len() - end.token;
        self.out.tokens.extend(units_tokens);
        for mut directive in units_directives {
            directive.before += added;
            self.out.directives.push(directive);
        }
        Ok(())
    }

    /// Goes back to the macros of CUDA's own header, but keeps the unit's switches.
    fn restore_macros(&mut self, saved: MacroTable) {
        let mut units_macros = std::mem::replace(&mut self.macros, saved);
        let names = &self.out.names;
        let switches = names.words().filter(|word| word.starts_with(SWITCH_PREFIX));
        for name in switches.filter_map(|word| names.find(word)) {
            *self.macros.slot(name) = units_macros.slot(name).clone();
        }
    }

    fn read_part(&mut self, part: &str, pos: Pos) -> Result<()> {
        self.include_named(&format!("<{part}>"), false, pos)?;
        loop {
            let token = self.next_expanded()?;
            if token.kind == Kind::End {
                return Ok(());
            }
            self.out.tokens.push(token);
        }
    }

    /// A variable such as `y0` needs no part, so only a name in front of `(` or `<` counts.
    fn parts_named_after(&self, start: usize) -> Vec<String> {
        let mut parts = Vec::new();
        for pair in self.out.tokens[start..].windows(2) {
            let part = match pair[1].name {
                _ if pair[0].kind != Kind::Word => None,
                n::LPAREN => part_with_function(self.text(pair[0])),
                n::LT => part_with_template(self.text(pair[0])),
                _ => None,
            };
            if let Some(part) = part
                && !parts.contains(&part)
            {
                parts.push(part);
            }
        }
        parts.into_iter().map(str::to_owned).collect()
    }
}
