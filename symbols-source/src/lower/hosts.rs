//! Names and defines the Rust structs that a program uses.
//!
//! A struct keeps its own name unless the source also uses that name for something else. The source's own definition
//! of a twin is replaced by a mention of ours, so that the two are one type.

use std::fmt::Write;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::checks::assertions;
use super::spelling::Spelling;
use crate::layout::{Struct, StructSet, Type};
use crate::output::header::declare_member;
use crate::plan::Input;
use crate::syntax::Exporter;

pub struct HostNames<'a> {
    used: &'a StructSet,
    tags: Vec<String>,
    /// Whether the tag is also a typedef.
    is_plain: Vec<bool>,
    /// The source's twins, by position. Their members can be `bool` where Rust's are bytes.
    twins: FxHashMap<usize, Arc<Struct>>,
}

impl<'a> HostNames<'a> {
    pub fn new(
        Input {
            module,
            facts,
            environment,
            ..
        }: Input<'a>,
        prefix: &str,
    ) -> Self {
        let (text, used) = (&module.text, &facts.structs.used);
        // For each word, how many tokens spell it and mean something other than a Rust struct.
        let mut others = vec![
            0_u32;
            if used.structs.is_empty() {
                0
            } else {
                text.names.words().len()
            }
        ];
        if !used.structs.is_empty() {
            text.tokens.iter().for_each(|token| {
                others
                    .get_mut(token.name.index())
                    .into_iter()
                    .for_each(|count| *count += 1)
            });
            module
                .host_mentions
                .iter()
                .for_each(|mention| others[text.name(mention.at).index()] -= 1);
        }
        let mut exporter = Exporter::new(module, &environment.structs.structs);
        let twins = facts
            .structs
            .twins
            .iter()
            .map(|(&twin, &position)| (position, exporter.record(twin)))
            .collect();
        let mut names = Self {
            used,
            twins,
            tags: Vec::new(),
            is_plain: Vec::new(),
        };
        for (position, name) in used
            .structs
            .iter()
            .map(|record| record.name().unwrap_or_default())
            .enumerate()
        {
            let is_plain = text
                .names
                .find(name)
                .is_none_or(|name| others[name.index()] == 0)
                && used.named(name).len() == 1;
            names.tags.push(if is_plain {
                name.to_owned()
            } else {
                format!("{prefix}type{position}_{name}")
            });
            names.is_plain.push(is_plain);
        }
        for (tag, position) in facts
            .structs
            .twins
            .iter()
            .filter_map(|(&twin, &position)| Some((module.types.records[twin].tag?, position)))
        {
            (names.tags[position], names.is_plain[position]) =
                (module.spelling(tag).to_owned(), false);
        }
        names
    }

    /// Writes the struct at this position among those that are used.
    pub fn spell_at(&self, position: usize) -> String {
        format!(
            "{}{}",
            if self.is_plain[position] {
                ""
            } else {
                "struct "
            },
            self.tags[position]
        )
    }

    pub fn tag(&self, position: usize) -> &str {
        &self.tags[position]
    }

    pub fn tag_of(&self, record: &Arc<Struct>) -> &str {
        self.used
            .position(record)
            .map_or("", |position| &self.tags[position])
    }

    /// Writes a type that is not an array.
    pub fn spell(&self, ty: &Type) -> String {
        let position = if let Type::Struct(record) = ty {
            self.used.position(record)
        } else {
            None
        };
        position.map_or_else(|| ty.to_string(), |position| self.spell_at(position))
    }

    /// Writes the definitions, each with a check that the device lays it out as the host does.
    pub fn define(&self, out: &mut String, spelling: &Spelling<'_>) {
        for (position, ((record, tag), &is_plain)) in self
            .used
            .structs
            .iter()
            .zip(&self.tags)
            .zip(&self.is_plain)
            .enumerate()
        {
            let Some(layout) = record.layout().filter(|_| !record.is_union()) else {
                continue;
            };
            let mut checks = vec![format!("sizeof(struct {tag}) == {}", layout.size_bytes)];
            let _ = writeln!(
                out,
                "{}struct {tag} {{",
                if is_plain { "typedef " } else { "" }
            );
            for (index, field) in record.fields().iter().enumerate() {
                let written = self
                    .twins
                    .get(&position)
                    .map(|twin| &twin.fields()[index].ty);
                let ty = written
                    .filter(|ty| matches!(ty.innermost(), Type::Bool))
                    .unwrap_or(&field.ty);
                let _ = writeln!(
                    out,
                    "  {};",
                    declare_member(&field.name, ty, &|ty, name| spelling.declare(ty, name))
                );
                let name = if let (Type::Struct(union), "") = (ty, &*field.name) {
                    &union.fields()[0].name
                } else {
                    &field.name
                };
                checks.push(format!(
                    "__builtin_offsetof(struct {tag}, {name}) == {}",
                    field.offset_bytes
                ));
            }
            let typedef = if is_plain {
                format!(" {tag}")
            } else {
                String::new()
            };
            let _ = writeln!(
                out,
                "}} __attribute__((aligned({}))){typedef};",
                layout.align_bytes
            );
            out.push_str(&assertions(
                &spelling.prefix,
                out.len(),
                record.name().unwrap_or_default(),
                &checks,
            ));
        }
    }
}
