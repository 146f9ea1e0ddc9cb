//! Writes statements.

use super::writer::Writer;
use super::{declarations, expressions};
use crate::cuda::tree::{Assembly, Expr, Label, Loop, Stmt, StmtKind, Unroll};
use crate::text::names::n;

/// Writes statements in braces.
pub fn block(writer: &mut Writer<'_>, body: &[Stmt]) {
    writer.braced(|writer| {
        for each in body {
            statement(writer, each);
        }
    });
    writer.end_line();
}

fn statement(writer: &mut Writer<'_>, statement: &Stmt) {
    writer.move_to(statement.at);
    match &statement.kind {
        StmtKind::Block(body) => match as_for_loop(body) {
            Some((first, repeat)) => any_loop(writer, Some(first), repeat),
            None => block(writer, body),
        },
        StmtKind::If { .. } => selection(writer, statement),
        StmtKind::Loop(repeat) => any_loop(writer, None, repeat),
        StmtKind::Switch(value, body) => {
            header(writer, "switch", value);
            block(writer, body);
        }
        _ => {
            simple(writer, statement);
            writer.end_statement();
        }
    }
}

/// The first clause and the loop, if a block has just these two and so can be written as one `for`.
fn as_for_loop(block: &[Stmt]) -> Option<(&Stmt, &Loop)> {
    let [first, second] = block else {
        return None;
    };
    match (&first.kind, &second.kind) {
        (StmtKind::Expr(_) | StmtKind::Declare(..), StmtKind::Loop(repeat))
            if !repeat.tests_last =>
        {
            Some((first, repeat))
        }
        _ => None,
    }
}

/// Writes a statement that ends with `;`, up to that.
fn simple(writer: &mut Writer<'_>, statement: &Stmt) {
    match &statement.kind {
        StmtKind::Expr(expr) => expressions::expression(writer, expr),
        StmtKind::Declare(variable, initial) => {
            declarations::variable(writer, variable);
            declarations::initializer(writer, initial.as_ref());
        }
        // C wants a statement after a label, and a declaration is none. So each label gets an empty one.
        StmtKind::Label(own) => label(writer, own),
        StmtKind::Break => writer.word("break"),
        StmtKind::Continue => writer.word("continue"),
        StmtKind::Goto(name) => {
            writer.keyword("goto");
            writer.word(name);
        }
        StmtKind::Return(None) => writer.word("return"),
        StmtKind::Return(Some(value)) => {
            writer.keyword("return");
            expressions::expression(writer, value);
        }
        StmtKind::Assembly(own) => assembly(writer, own),
        _ => {}
    }
}

fn header(writer: &mut Writer<'_>, keyword: &str, value: &Expr) {
    writer.keyword(keyword);
    writer.parenthesized(|writer| expressions::expression(writer, value));
}

fn selection(writer: &mut Writer<'_>, first: &Stmt) {
    let mut arm = first;
    while let StmtKind::If {
        test,
        then,
        otherwise,
    } = &arm.kind
    {
        writer.move_to(arm.at);
        header(writer, "if", test);
        block(writer, then);
        if otherwise.is_empty() {
            return;
        }
        writer.keyword("else");
        match &otherwise[..] {
            [next] if matches!(next.kind, StmtKind::If { .. }) => arm = next,
            _ => return block(writer, otherwise),
        }
    }
}

/// `first` is the statement that a `for` starts with.
fn any_loop(writer: &mut Writer<'_>, first: Option<&Stmt>, repeat: &Loop) {
    match repeat.unroll {
        Some(Unroll::Fully) => writer.pragma("unroll"),
        Some(Unroll::By(count)) => writer.pragma(&format!("unroll {count}")),
        None => {}
    }
    match &repeat.test {
        Some(test) if repeat.tests_last => {
            writer.word("do");
            block(writer, &repeat.body);
            header(writer, "while", test);
            return writer.end_statement();
        }
        Some(test) if first.is_none() && repeat.step.is_none() => header(writer, "while", test),
        _ => {
            writer.keyword("for");
            writer.parenthesized(|writer| clauses(writer, first, repeat));
        }
    }
    block(writer, &repeat.body);
}

fn clauses(writer: &mut Writer<'_>, first: Option<&Stmt>, repeat: &Loop) {
    if let Some(first) = first {
        simple(writer, first);
    }
    for clause in [&repeat.test, &repeat.step] {
        writer.punctuator(n::SEMICOLON);
        if let Some(expr) = clause {
            writer.space();
            expressions::expression(writer, expr);
        }
    }
}

fn label(writer: &mut Writer<'_>, label: &Label) {
    match label {
        Label::Case(value) => {
            writer.keyword("case");
            expressions::constant(writer, *value);
        }
        Label::Default => writer.word("default"),
        Label::Named(name) => writer.word(name),
    }
    writer.punctuator(n::COLON);
    writer.space();
}

fn assembly(writer: &mut Writer<'_>, assembly: &Assembly) {
    writer.keyword("__asm__");
    if assembly.is_volatile {
        writer.word("volatile");
    }
    writer.parenthesized(|writer| {
        writer.string(&assembly.template);
        if !assembly.has_operand_lists {
            return;
        }
        for operands in [&assembly.outputs, &assembly.inputs] {
            writer.infix(n::COLON);
            writer.list(operands, |writer, (constraint, value)| {
                writer.string(constraint);
                writer.parenthesized(|writer| expressions::expression(writer, value));
            });
        }
        if !assembly.clobbers.is_empty() {
            writer.infix(n::COLON);
            writer.list(&assembly.clobbers, |writer, name| writer.string(name));
        }
    });
}
