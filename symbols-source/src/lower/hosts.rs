//! Names and defines the Rust structs that a program uses.
//!
//! A struct keeps its own name unless the source also uses that name for something else. The source may define a *twin*: a
//! struct of its own with the same name and layout. That definition is replaced by a mention of ours, so that the two are
//! one type.

use std::fmt::Write;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Lowering;
use super::checks::assertions;
use super::spelling::Spelling;
use crate::layout::{Layout, Struct, StructSet, Type};
use crate::output::emit::Edits;
use crate::output::header::declare_member;
use crate::plan::Input;
use crate::syntax::{Exporter, Item, Module, Span};

pub struct HostNames<'a> {
    used: &'a StructSet,
    /// The name of each struct, by its position among those that are used.
    names: Vec<HostName>,
    /// The source's twins, by the same positions. Their members can be `bool` where Rust's are bytes.
    twins: FxHashMap<usize, Arc<Struct>>,
}

struct HostName {
    tag: String,
    /// Whether the tag is also a typedef.
    is_typedef: bool,
}

impl<'a> HostNames<'a> {
    pub fn new(input: Input<'a>, prefix: &str) -> Self {
        let Input {
            module,
            facts,
            environment,
            ..
        } = input;
        let used = &facts.structs.used;
        let mut names = default_names(module, used, prefix);
        let mut exporter = Exporter::new(module, &environment.structs.structs);
        let mut twins = FxHashMap::default();
        for (&twin, &position) in &facts.structs.twins {
            twins.insert(position, exporter.record(twin));
            if let Some(tag) = module.types.records[twin].tag {
                names[position] = HostName {
                    tag: module.spelling(tag).to_owned(),
                    is_typedef: false,
                };
            }
        }
        Self { used, names, twins }
    }

    /// Writes the struct at this position among those that are used.
    pub fn spell_at(&self, position: usize) -> String {
        let HostName { tag, is_typedef } = &self.names[position];
        if *is_typedef {
            tag.clone()
        } else {
            format!("struct {tag}")
        }
    }

    pub fn tag_of(&self, record: &Arc<Struct>) -> &str {
        self.used
            .position(record)
            .map_or("", |position| &self.names[position].tag)
    }

    /// Writes a type that is not an array.
    pub fn spell(&self, ty: &Type) -> String {
        if let Type::Struct(record) = ty
            && let Some(position) = self.used.position(record)
        {
            self.spell_at(position)
        } else {
            ty.to_string()
        }
    }

    /// Writes the definitions, each with a check that the device lays it out as the host does.
    pub fn define(&self, out: &mut String, spelling: &Spelling<'_>) {
        for (position, record) in self.used.structs.iter().enumerate() {
            // A union is written inside the enum that has it.
            if let Some(layout) = record.layout()
                && !record.is_union()
            {
                self.define_one(position, layout, out, spelling);
            }
        }
    }

    fn define_one(
        &self,
        position: usize,
        layout: Layout,
        out: &mut String,
        spelling: &Spelling<'_>,
    ) {
        let record = &self.used.structs[position];
        let HostName { tag, is_typedef } = &self.names[position];
        let mut checks = vec![format!("sizeof(struct {tag}) == {}", layout.size_bytes)];
        if *is_typedef {
            out.push_str("typedef ");
        }
        let _ = writeln!(out, "struct {tag} {{");
        for (index, field) in record.fields().iter().enumerate() {
            let twins_type = self
                .twins
                .get(&position)
                .map(|twin| &twin.fields()[index].ty);
            let ty = match twins_type {
                Some(ty) if matches!(ty.innermost(), Type::Bool) => ty,
                _ => &field.ty,
            };
            let member = declare_member(&field.name, ty, |ty, name| spelling.declare(ty, name));
            let _ = writeln!(out, "  {member};");
            // A union with no name is where its first member is.
            let name = match ty {
                Type::Struct(union) if field.name.is_empty() => &union.fields()[0].name,
                _ => &field.name,
            };
            let offset_bytes = field.offset_bytes;
            checks.push(format!(
                "__builtin_offsetof(struct {tag}, {name}) == {offset_bytes}"
            ));
        }
        let _ = write!(out, "}} __attribute__((aligned({})))", layout.align_bytes);
        if *is_typedef {
            let _ = write!(out, " {tag}");
        }
        out.push_str(";\n");
        let subject = record.name().unwrap_or_default();
        out.push_str(&assertions(&spelling.prefix, out.len(), subject, &checks));
    }
}

/// The names that the `used` structs have unless they have twins.
fn default_names(module: &Module, used: &StructSet, prefix: &str) -> Vec<HostName> {
    if used.structs.is_empty() {
        return Vec::new();
    }
    let other_uses = count_other_uses(module);
    let mut names = Vec::new();
    for (position, record) in used.structs.iter().enumerate() {
        let name = record.name().unwrap_or_default();
        let word = module.text.names.find(name);
        let is_free =
            word.is_none_or(|word| other_uses[word.index()] == 0) && used.named(name).len() == 1;
        let tag = if is_free {
            name.to_owned()
        } else {
            format!("{prefix}type{position}_{name}")
        };
        names.push(HostName {
            tag,
            is_typedef: is_free,
        });
    }
    names
}

/// For each word, how many tokens spell it and mean something other than a Rust struct.
fn count_other_uses(module: &Module) -> Vec<u32> {
    let text = &module.text;
    let mut counts = vec![0; text.names.words().len()];
    for token in &text.tokens {
        // The index of a literal is beyond those of the words.
        if let Some(count) = counts.get_mut(token.name.index()) {
            *count += 1;
        }
    }
    for mention in &module.host_mentions {
        counts[text.name(mention.at).index()] -= 1;
    }
    counts
}

/// Gives each mention of a Rust struct in an item the name that the struct has in the text.
pub fn replace_mentions(lowering: &Lowering<'_>, item: &Item, edits: &mut Edits) {
    let all = &lowering.input.module.host_mentions;
    let rest = &all[all.partition_point(|it| it.at < item.span.start)..];
    for mention in rest.iter().take_while(|it| it.at < item.span.end) {
        let record = &lowering.input.environment.structs.structs[mention.position];
        let mut name = lowering.spelling.hosts.spell(&Type::Struct(record.clone()));
        if mention.is_tag {
            name = name.trim_start_matches("struct ").to_owned();
        }
        edits.replace(Span::of(mention.at), name);
    }
}

/// Replaces the definitions of twins in an item.
pub fn replace_twins(lowering: &Lowering<'_>, item: &Item, edits: &mut Edits) {
    let Input { module, facts, .. } = lowering.input;
    for (&twin, &position) in &facts.structs.twins {
        if let Some(definition) = module.types.records[twin].definition()
            && item.span.contains(definition.span)
        {
            let tag = &lowering.spelling.hosts.names[position].tag;
            edits.replace(definition.span, format!("struct {tag}"));
        }
    }
}
