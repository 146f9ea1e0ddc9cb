//! What `symbols list` prints.

use std::sync::Arc;

use symbols_runtime::__command;
use symbols_source::layout::{Struct, Type};

use crate::build::Built;

pub fn list(built: &Built) -> String {
    let Built {
        program, kernels, ..
    } = built;
    let mut lines = Vec::new();
    let mut records = Records::default();
    for (name, kernel) in kernels {
        let parameters = __command::parameters(program, name);
        let texts: Vec<_> = parameters.iter().map(|it| it.text.as_str()).collect();
        lines.push(format!("kernel {}({})", kernel.name(), texts.join(", ")));
        let uses = kernel.symbol_uses().iter();
        lines.extend(uses.map(|used| format!("    {used}")));
        for parameter in parameters.iter() {
            records.add(&parameter.ty.ty);
        }
    }
    for slot in __command::slots(program) {
        let mut line = format!("symbol {}: {}", slot.name, slot.ty);
        if let Some(size_bytes) = slot.ty.size_bytes() {
            line += &format!(", {}", bytes(size_bytes));
        }
        if slot.is_constant {
            line += ", constant";
        }
        lines.push(line);
        records.add(&slot.ty);
    }
    for record in &records.0 {
        describe(record, &mut lines);
    }
    lines.into_iter().map(|line| line + "\n").collect()
}

fn bytes(count: usize) -> String {
    format!("{count} byte{}", if count == 1 { "" } else { "s" })
}

/// The structs and unions that the host has to do with, each once.
#[derive(Default)]
struct Records(Vec<Arc<Struct>>);

impl Records {
    fn add(&mut self, ty: &Type) {
        match ty.innermost() {
            Type::Pointer(target, _) => self.add(&target.ty),
            whole @ Type::Struct(record) => {
                let is_same =
                    |other: &Arc<Struct>| whole.is_identical(&Type::Struct(other.clone()));
                if !self.0.iter().any(is_same) {
                    self.0.push(record.clone());
                    self.add_members(record);
                }
            }
            _ => {}
        }
    }

    fn add_members(&mut self, record: &Struct) {
        for field in record.fields() {
            match field.ty.innermost() {
                Type::Struct(inner) if inner.name().is_none() => self.add_members(inner),
                _ => self.add(&field.ty),
            }
        }
    }
}

fn describe(record: &Arc<Struct>, lines: &mut Vec<String>) {
    let Some(layout) = Type::Struct(record.clone()).layout() else {
        return;
    };
    lines.push(format!(
        "{} {}: {}, aligned to {}",
        keyword(record),
        record.name().unwrap_or("with no name"),
        bytes(layout.size_bytes),
        layout.align_bytes
    ));
    describe_members(record, 0, "", lines);
}

fn keyword(record: &Struct) -> &'static str {
    if record.is_union() { "union" } else { "struct" }
}

/// Adds a line for each member. The members of a struct that has no name are shown below it, indented.
fn describe_members(record: &Struct, start_bytes: usize, indent: &str, lines: &mut Vec<String>) {
    for field in record.fields() {
        let offset_bytes = start_bytes + field.offset_bytes;
        let name = &field.name;
        match field.ty.innermost() {
            Type::Struct(inner) if inner.name().is_none() => {
                let ty = field.ty.to_string().replacen("struct", keyword(inner), 1);
                lines.push(
                    format!("{offset_bytes:>8}  {indent}{ty} {name}")
                        .trim_end()
                        .into(),
                );
                describe_members(inner, offset_bytes, &format!("{indent}    "), lines);
            }
            _ => lines.push(format!("{offset_bytes:>8}  {indent}{} {name}", field.ty)),
        }
    }
}
