//! Declares Rust's symbols and types for an editor, which does not translate the source.
//!
//! OpenCL C 2.0 has variables at file scope and pointers with no address space, so it reads nearly all that the translator
//! does. It has no images or samplers there, so `header.h` puts other types in their place.

use std::fmt::Write;

use rustc_hash::FxHashSet;

use crate::interface::catalog::{Catalog, Slot, Storage};
use crate::layout::{StructSet, Type, declare_enumerator};

/// A member of one of Rust's structs, without its `;`. One with no name is a union of an enum's variants.
pub(crate) fn declare_member(
    name: &str,
    ty: &Type,
    declare: impl Fn(&Type, &str) -> String,
) -> String {
    match ty {
        Type::Struct(union) if name.is_empty() => {
            let mut members = String::new();
            for field in union.fields() {
                let _ = write!(members, "{}; ", declare(&field.ty, &field.name));
            }
            format!("union {{ {members}}}")
        }
        _ => declare(ty, name),
    }
}

fn declare(ty: &Type, declarator: &str) -> String {
    let pointer_to = |target: &Type| match target {
        Type::Array(_, Some(_)) => format!(
            "__global __typeof__({}) *{declarator}",
            declare(target, "").trim_end()
        ),
        _ => declare(target, &format!("__global *{declarator}")),
    };
    match ty {
        Type::Pointer(target, _) => pointer_to(&target.ty.resolved()),
        Type::Array(element, None) => pointer_to(element),
        Type::Array(element, Some(length)) => declare(element, &format!("{declarator}[{length}]")),
        _ => format!("{ty} {declarator}"),
    }
}

/// Declares `name` as the object that holds `slots`. Their names all start with that object's path, which takes `path_bytes`.
///
/// For example, the slots `STATE.count` and `STATE.data` give `struct { int count; __global float *data; } STATE`.
fn declare_slots(slots: &[Slot], path_bytes: usize, name: &str) -> String {
    let first = &slots[0];
    let rest_of_path = &first.name[path_bytes..];
    if rest_of_path.starts_with('.') {
        return format!(
            "struct {{ {}}} {name}",
            declare_fields(slots, path_bytes + 1)
        );
    }
    if !rest_of_path.is_empty() {
        let array = format!("{name}[{}]", slots.len());
        return declare_slots(&slots[..1], first.name.len(), &array);
    }
    let is_object = matches!(first.storage, Storage::Image { .. } | Storage::Sampler);
    if first.is_constant && !is_object {
        format!("const {}", declare(&first.ty, name))
    } else {
        declare(&first.ty, name)
    }
}

/// Declares the fields of a state struct. In each slot's name, that of its field starts at `start_bytes`.
fn declare_fields(slots: &[Slot], start_bytes: usize) -> String {
    fn field(slot: &Slot, start_bytes: usize) -> &str {
        let rest = &slot.name[start_bytes..];
        rest.split(['.', '[']).next().unwrap_or_default()
    }
    let mut fields = String::new();
    for group in slots.chunk_by(|a, b| field(a, start_bytes) == field(b, start_bytes)) {
        let name = field(&group[0], start_bytes);
        fields += &declare_slots(group, start_bytes + name.len(), name);
        fields += "; ";
    }
    fields
}

/// The header for all the catalog's symbols, their types, and `types`. Of several that share a name, it has the first.
pub fn header(catalog: &Catalog, types: &[Type]) -> String {
    let mut set = StructSet::default();
    for ty in catalog.slots.iter().map(|slot| &slot.ty).chain(types) {
        set.add(ty);
    }
    let mut header = Header {
        text: include_str!("header.h").to_owned(),
        names: FxHashSet::default(),
    };
    header.add_enums(&set);
    header.add_structs(&set);
    header.add_symbols(catalog);
    header.text
}

struct Header {
    text: String,
    /// The names that the text has declared so far.
    names: FxHashSet<String>,
}

impl Header {
    /// Takes a name for a declaration. Returns false if an earlier one has it.
    fn claim(&mut self, name: &str) -> bool {
        self.names.insert(name.to_owned())
    }

    fn add_enums(&mut self, set: &StructSet) {
        for named in &set.enums {
            if self.claim(&named.name) {
                let scalar = named.scalar.name();
                let _ = writeln!(self.text, "\n/// `{}`", named.origin);
                let _ = writeln!(self.text, "typedef {scalar} {};", named.name);
            }
            for (name, value) in named.constants() {
                if self.claim(&name) {
                    self.text += &declare_enumerator(&name, value);
                }
            }
        }
    }

    /// Writes all the typedefs before any definition, so that structs can point to each other.
    fn add_structs(&mut self, set: &StructSet) {
        let mut records = Vec::new();
        for record in &set.structs {
            if let Some(name) = record.name()
                && !record.is_union()
                && self.claim(name)
            {
                records.push((name, record));
            }
        }
        self.text.push('\n');
        for (name, record) in &records {
            let _ = write!(self.text, "typedef struct {name} {name}");
            for short in record.names().skip(1) {
                if set.named(short).len() == 1 && self.claim(short) {
                    let _ = write!(self.text, ", {short}");
                }
            }
            self.text += ";\n";
        }
        for (name, record) in records {
            let origin = record.origin().unwrap_or_default();
            let align_bytes = record.layout().map_or(1, |it| it.align_bytes);
            let _ = writeln!(
                self.text,
                "\n/// `{origin}`\nstruct __attribute__((aligned({align_bytes}))) {name} {{"
            );
            for field in record.fields() {
                let member = declare_member(&field.name, &field.ty, declare);
                let _ = writeln!(self.text, "  {member};");
            }
            self.text += "};\n";
        }
    }

    fn add_symbols(&mut self, catalog: &Catalog) {
        for symbol in &catalog.symbols {
            if symbol.slots.is_empty() || !self.claim(&symbol.name) {
                continue;
            }
            let slots = &catalog.slots[symbol.slots.clone()];
            let declaration = declare_slots(slots, symbol.name.len(), &symbol.name);
            // A file's name can have a line break.
            let origin = symbol.origin.replace(char::is_control, " ");
            let _ = writeln!(self.text, "\n/// {origin}\nextern {declaration};");
        }
    }
}
