//! Writes types, and the declarations of variables, records and functions.

use std::collections::btree_map::Entry;

use super::writer::Writer;
use super::{expressions, statements};
use crate::cuda::tree::{
    Expr, Function, Global, Kind, Linkage, Member, Placement, Record, RecordBody, Type, Variable,
};
use crate::layout::{Dimensions, Space};
use crate::text::names::n;

/// Writes a type around whatever `name` writes. C spells a pointer's star before the name and an array's length after it.
fn declarator(writer: &mut Writer<'_>, ty: &Type, name: impl FnOnce(&mut Writer<'_>)) {
    before_name(writer, ty);
    name(writer);
    after_name(writer, ty);
}

fn before_name(writer: &mut Writer<'_>, ty: &Type) {
    match &ty.kind {
        Kind::Array(element, _) => before_name(writer, element),
        Kind::Pointer(target) => {
            before_name(writer, target);
            space_after_base(writer, target);
            if target.is_array() {
                writer.punctuator(n::LPAREN);
            }
            writer.punctuator(n::STAR);
            qualifiers(writer, ty);
        }
        _ => {
            qualifiers(writer, ty);
            base(writer, ty);
        }
    }
}

fn after_name(writer: &mut Writer<'_>, ty: &Type) {
    match &ty.kind {
        Kind::Array(element, length) => {
            writer.punctuator(n::LBRACKET);
            if let Some(length) = length {
                writer.number(&length.to_string());
            }
            writer.punctuator(n::RBRACKET);
            after_name(writer, element);
        }
        Kind::Pointer(target) => {
            if target.is_array() {
                writer.punctuator(n::RPAREN);
            }
            after_name(writer, target);
        }
        _ => {}
    }
}

/// A name or a star follows another star with no space.
fn space_after_base(writer: &mut Writer<'_>, ty: &Type) {
    if !ty.innermost().is_pointer() {
        writer.space();
    }
}

fn qualifiers(writer: &mut Writer<'_>, ty: &Type) {
    if let Some(space) = ty.space {
        writer.keyword(if space == Space::Local {
            "local"
        } else {
            "global"
        });
    }
    if ty.is_const {
        writer.keyword("const");
    }
    if ty.is_volatile {
        writer.keyword("volatile");
    }
}

fn base(writer: &mut Writer<'_>, ty: &Type) {
    match &ty.kind {
        Kind::Bool => writer.word("bool"),
        Kind::Scalar(scalar) => type_word(writer, scalar.name()),
        Kind::Named(name) => type_word(writer, name),
        Kind::Record(id) => {
            writer.note_record(*id);
            tag(writer, &writer.program.records[*id]);
        }
        Kind::Image(dimensions, access) => {
            if (*dimensions, *access) == (Dimensions::Three, "write_only") {
                writer.extensions.insert("cl_khr_3d_image_writes");
            }
            writer.keyword(access);
            writer.word(dimensions.name());
        }
        Kind::Sampler => writer.word("sampler_t"),
        Kind::Void | Kind::Handle | Kind::Pointer(_) | Kind::Array(..) => writer.word("void"),
    }
}

fn type_word(writer: &mut Writer<'_>, name: &str) {
    if matches!(name, "double" | "double2") {
        writer.note_double();
    }
    writer.word(name);
}

fn record_keyword(writer: &mut Writer<'_>, record: &Record) {
    writer.keyword(if record.is_union { "union" } else { "struct" });
}

fn tag(writer: &mut Writer<'_>, record: &Record) {
    record_keyword(writer, record);
    writer.word(&record.name);
}

/// Writes a type in parentheses, as a cast has it.
pub fn type_name(writer: &mut Writer<'_>, ty: &Type) {
    writer.parenthesized(|writer| declarator(writer, ty, |_| {}));
}

/// Writes a declaration up to its initialiser.
pub fn variable(writer: &mut Writer<'_>, variable: &Variable) {
    writer.move_to(variable.at);
    declarator(writer, &variable.ty, |writer| {
        space_after_base(writer, &variable.ty);
        if variable.is_restrict {
            writer.keyword("restrict");
        }
        writer.word(&variable.name);
    });
    attributes(
        writer,
        Placement {
            align_bytes: variable.align_bytes,
            is_packed: false,
        },
    );
}

pub fn initializer(writer: &mut Writer<'_>, initial: Option<&Expr>) {
    if let Some(initial) = initial {
        writer.infix(n::ASSIGN);
        expressions::argument(writer, initial);
    }
}

fn attribute(writer: &mut Writer<'_>, name: &str, operands: &[usize]) {
    writer.space();
    writer.word("__attribute__");
    writer.parenthesized(|writer| {
        writer.parenthesized(|writer| {
            writer.word(name);
            if !operands.is_empty() {
                writer.parenthesized(|writer| {
                    writer.list(operands, |writer, operand| {
                        writer.number(&operand.to_string())
                    })
                });
            }
        });
    });
}

fn attributes(writer: &mut Writer<'_>, placement: Placement) {
    if let Some(bytes) = placement.align_bytes {
        attribute(writer, "aligned", &[bytes]);
    }
    if placement.is_packed {
        attribute(writer, "packed", &[]);
    }
}

pub fn global(writer: &mut Writer<'_>, global: &Global) {
    writer.move_to(global.variable.at);
    for keyword in [global.linkage, global.marker].into_iter().flatten() {
        writer.keyword(keyword);
    }
    variable(writer, &global.variable);
    initializer(writer, global.initial.as_ref());
    writer.end_statement();
}

pub fn function(writer: &mut Writer<'_>, function: &Function) {
    writer.move_to(function.at);
    match function.linkage {
        Linkage::Kernel => writer.keyword("kernel"),
        Linkage::External => {}
        Linkage::Internal => writer.keyword("static"),
        Linkage::Overloaded => {
            writer.keyword("static");
            attribute(writer, "overloadable", &[]);
            writer.space();
        }
    }
    if function.is_opaque {
        attribute(writer, "optnone", &[]);
        writer.space();
    }
    if let Some(most) = function.most_threads {
        attribute(writer, "amdgpu_flat_work_group_size", &[1, most]);
        writer.space();
    }
    declarator(writer, &function.result, |writer| {
        space_after_base(writer, &function.result);
        writer.word(&function.name);
        writer.parenthesized(|writer| {
            if function.parameters.is_empty() {
                writer.word("void");
            }
            writer.list(&function.parameters, |writer, parameter| {
                variable(writer, parameter)
            });
        });
    });
    match &function.body {
        Some(body) => statements::block(writer, body),
        None => writer.end_statement(),
    }
}

/// Declares the records that the text has named and all that they lead to, and then defines them.
pub fn records(writer: &mut Writer<'_>) {
    let program = writer.program;
    let mut waiting = Vec::from_iter(writer.records.clone());
    while let Some((id, at)) = waiting.pop() {
        for member in program.records[id].members() {
            let Some(inner) = member.ty.record() else {
                continue;
            };
            // An anonymous member is defined where it stands.
            if member.name.is_none() {
                waiting.push((inner, at));
            } else if let Entry::Vacant(entry) = writer.records.entry(inner) {
                entry.insert(at);
                waiting.push((inner, at));
            }
        }
    }
    let needed = writer.records.clone();
    for &id in needed.keys() {
        tag(writer, &program.records[id]);
        writer.end_statement();
    }
    for id in program
        .defined_records
        .iter()
        .filter(|id| needed.contains_key(id))
    {
        writer.reached_by = Some(needed[id]);
        definition(writer, &program.records[*id]);
    }
}

fn definition(writer: &mut Writer<'_>, record: &Record) {
    let Some(body) = &record.body else { return };
    writer.move_to(body.at);
    if let Some(bytes) = body.pack_bytes {
        writer.pragma(&format!("pack({bytes})"));
    }
    tag(writer, record);
    record_body(writer, body);
    writer.end_statement();
    if body.pack_bytes.is_some() {
        writer.pragma("pack()");
    }
}

fn record_body(writer: &mut Writer<'_>, body: &RecordBody) {
    writer.braced(|writer| {
        for each in &body.members {
            member(writer, each);
        }
    });
    attributes(writer, body.placement);
}

fn member(writer: &mut Writer<'_>, member: &Member) {
    if let Some(name) = &member.name {
        variable(
            writer,
            &Variable::automatic(name.as_str(), member.ty.clone()),
        );
    } else if let Some(id) = member.ty.record() {
        let record = &writer.program.records[id];
        record_keyword(writer, record);
        if let Some(body) = &record.body {
            record_body(writer, body);
        }
    }
    attributes(writer, member.placement);
    writer.end_statement();
}
