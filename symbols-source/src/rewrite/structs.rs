//! Defines the Rust structs that a program uses.
//!
//! A struct keeps its own name unless the source also uses that name for something else. If the source defines the
//! same struct itself, as a header shared with C code would, its definition is replaced by ours, so that the two
//! are one type.

use std::fmt::Write;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Rewriter;
use super::spelling::Spelling;
use super::uses::Use;
use crate::catalog::{collect_structs, position_of};
use crate::layout::{Struct, Type};
use crate::names::{Name, n};
use crate::parse::Target;

pub struct HostStructs {
    /// Each after those that it contains.
    used: Vec<Arc<Struct>>,
    tags: Vec<String>,
    /// Whether the tag is also a typedef.
    is_plain: Vec<bool>,
}

impl HostStructs {
    pub(super) fn new(rewriter: &mut Rewriter<'_>, uses: &[Use], prefix: &str) -> Self {
        let (unit, known) = (rewriter.unit, rewriter.environment.structs);
        let mentions = || {
            unit.references.iter().filter_map(|reference| match reference.target {
                Target::HostType { index, is_tag } => Some((reference.token, &known[index], is_tag)),
                _ => None,
            })
        };
        let mut used = Vec::new();
        for slot in uses.iter().map(|used| used.slot).collect::<std::collections::BTreeSet<_>>() {
            collect_structs(&rewriter.slots[slot].ty, &mut used);
        }
        // How many tokens spell each struct's name and mean something else.
        let mut others: FxHashMap<Name, isize> = FxHashMap::default();
        for (token, record, _) in mentions() {
            if *others.entry(unit.name(token)).and_modify(|count| *count -= 1).or_insert(-1) == -1 {
                collect_structs(&Type::Struct(record.clone()), &mut used);
                rewriter.check_unambiguous(token, record);
            }
        }
        let name_of = |record: &Struct| unit.names.find(record.name().unwrap_or_default());
        for name in used.iter().filter_map(|record| name_of(record)) {
            others.entry(name).or_default();
        }
        for token in unit.tokens.iter().filter(|_| !used.is_empty()) {
            others.entry(token.name).and_modify(|count| *count += 1);
        }

        // An `extern` declaration says which of the source's structs is which of Rust's.
        let externs: Vec<_> = unit
            .variables
            .iter()
            .filter_map(|variable| match (variable.redeclares?, variable.ty.ty.innermost()) {
                (Target::Symbol(index), Type::Struct(own)) => Some((own, unit.symbol_types.get(&index)?.innermost())),
                _ => None,
            })
            .collect();
        let mut structs = Self { tags: Vec::new(), is_plain: Vec::new(), used };
        for (index, record) in structs.used.iter().enumerate() {
            let name = record.name().unwrap_or_default();
            let is_plain = name_of(record).is_none_or(|name| others[&name] == 0)
                && structs.used.iter().filter(|other| other.name() == record.name()).count() == 1;
            let ty = Type::Struct(record.clone());
            let twin = unit.struct_definitions.iter().find(|definition| {
                Type::Struct(definition.record.clone()).has_same_members(&ty)
                    && (definition.record.name() == record.name()
                        || unit.text(definition.tokens.end) == name
                        || externs
                            .iter()
                            .any(|(own, rust)| Arc::ptr_eq(own, &definition.record) && rust.is_identical(&ty)))
                    && definition.tokens.clone().filter(|&at| unit.name(at) == n::LBRACE).count() == 1
            });
            let tag = match twin.and_then(|twin| twin.tag) {
                Some(tag) => unit.names.text(tag).to_owned(),
                None if is_plain => name.to_owned(),
                None => format!("{prefix}type{index}_{name}"),
            };
            if let Some(twin) = twin {
                rewriter.edits.replace(twin.tokens.clone(), format!("struct {tag}"));
            }
            structs.tags.push(tag);
            structs.is_plain.push(is_plain);
        }
        for (token, record, is_tag) in mentions() {
            let text = structs.spell(&Type::Struct(record.clone()));
            rewriter
                .edits
                .replace(token..token + 1, if is_tag { text.trim_start_matches("struct ").to_owned() } else { text });
        }
        structs
    }

    /// Writes a type that is not an array.
    pub fn spell(&self, ty: &Type) -> String {
        let Type::Struct(record) = ty else { return ty.to_string() };
        match position_of(record, &self.used) {
            Some(index) if self.is_plain[index] => self.tags[index].clone(),
            Some(index) => format!("struct {}", self.tags[index]),
            None => ty.to_string(),
        }
    }

    /// Writes the definitions, each with a check that the device lays it out as the host does.
    pub fn define(&self, out: &mut String, spelling: &Spelling<'_>) {
        for ((record, tag), &is_plain) in self.used.iter().zip(&self.tags).zip(&self.is_plain) {
            let Some(layout) = record.layout() else { continue };
            let mut checks = vec![format!("sizeof(struct {tag}) == {}", layout.size_bytes)];
            let _ = writeln!(out, "{}struct {tag} {{", if is_plain { "typedef " } else { "" });
            for field in record.fields() {
                let _ = writeln!(out, "  {};", spelling.declare(&field.ty, &field.name));
                checks.push(format!("__builtin_offsetof(struct {tag}, {}) == {}", field.name, field.offset_bytes));
            }
            let typedef = if is_plain { format!(" {tag}") } else { String::new() };
            let _ = writeln!(out, "}} __attribute__((aligned({}))){typedef};", layout.align_bytes);
            super::prelude::assert_layout(out, &spelling.prefix, record.name().unwrap_or_default(), &checks);
        }
    }
}

impl Rewriter<'_> {
    fn check_unambiguous(&mut self, token: usize, record: &Struct) {
        let namesakes = self.environment.structs.iter().filter(|other| other.name() == record.name());
        let origins: Vec<_> = namesakes.filter_map(|other| other.origin).collect();
        if origins.len() > 1 {
            let message = format!(
                "more than one Rust struct is called `{}`: `{}`; rename one, or list the program's symbols and types \
                 with `ProgramBuilder::symbols` and `ProgramBuilder::with_type`",
                self.unit.text(token),
                origins.join("` and `")
            );
            self.error(token, message);
        }
    }
}
