//! Writes expressions, with the parentheses that C's precedence asks for.

use super::declarations;
use super::writer::Writer;
use crate::cuda::tree::{Expr, ExprKind, Kind, Primitive, Storage};
use crate::layout::Scalar;
use crate::syntax::Value;
use crate::text::names::{Name, n};

/// How tightly an expression binds. An operand that binds less tightly than its place asks is put in parentheses.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Comma,
    Assignment,
    Conditional,
    /// A binary operator, with the level that [`Name::precedence`] gives it.
    Binary(u8),
    Unary,
    Postfix,
}

fn precedence(expr: &Expr) -> Precedence {
    match expr.kind {
        ExprKind::Binary(operator) => operator
            .precedence()
            .map_or(Precedence::Comma, Precedence::Binary),
        ExprKind::Assign(_) => Precedence::Assignment,
        ExprKind::Conditional => Precedence::Conditional,
        ExprKind::Prefix(_)
        | ExprKind::Cast
        | ExprKind::Constant(_)
        | ExprKind::Literal
        | ExprKind::Vector => Precedence::Unary,
        _ => Precedence::Postfix,
    }
}

pub fn expression(writer: &mut Writer<'_>, expr: &Expr) {
    operand(writer, expr, Precedence::Comma);
}

/// Writes an expression that stands in a list.
pub fn argument(writer: &mut Writer<'_>, expr: &Expr) {
    operand(writer, expr, Precedence::Assignment);
}

fn operand(writer: &mut Writer<'_>, expr: &Expr, least: Precedence) {
    let outer = writer.at;
    writer.move_to(expr.at);
    if precedence(expr) < least {
        writer.parenthesized(|writer| bare(writer, expr));
    } else {
        bare(writer, expr);
    }
    writer.at = outer;
}

/// Writes an expression with no parentheses around it.
fn bare(writer: &mut Writer<'_>, expr: &Expr) {
    let operands = &expr.operands[..];
    match &expr.kind {
        ExprKind::Constant(value) => constant(writer, *value),
        ExprKind::Text(bytes) => writer.string(bytes),
        ExprKind::Macro(name) => writer.word(name),
        ExprKind::Variable(variable) => writer.word(&variable.name),
        ExprKind::Prefix(operator) => prefix(writer, *operator, expr),
        ExprKind::Postfix(operator) => {
            operand(writer, &operands[0], Precedence::Postfix);
            writer.punctuator(*operator);
        }
        ExprKind::Binary(operator) => binary(writer, *operator, &operands[0], &operands[1]),
        ExprKind::Assign(operator) => {
            operand(writer, &operands[0], Precedence::Unary);
            let symbol = operator.map_or(n::ASSIGN, |operator| writer.assignment_for(operator));
            writer.infix(symbol);
            argument(writer, &operands[1]);
        }
        ExprKind::Conditional => conditional(writer, operands),
        ExprKind::Cast => {
            declarations::type_name(writer, &expr.ty);
            operand(writer, &operands[0], Precedence::Unary);
        }
        ExprKind::Saturate => {
            let scalar = if let Kind::Scalar(scalar) = expr.ty.kind {
                scalar
            } else {
                Scalar::Int
            };
            call(writer, &format!("convert_{}_sat", scalar.name()), operands);
        }
        ExprKind::Member(name) => member(writer, &operands[0], name),
        ExprKind::Index => {
            operand(writer, &operands[0], Precedence::Postfix);
            writer.punctuator(n::LBRACKET);
            expression(writer, &operands[1]);
            writer.punctuator(n::RBRACKET);
        }
        ExprKind::Call(function) => {
            call(writer, &writer.program.functions[*function].name, operands)
        }
        ExprKind::Native(name) => {
            if name.starts_with("atom_") {
                writer.note_wide_atomic();
            }
            call(writer, name, operands);
        }
        ExprKind::Primitive(Primitive::Barrier) => barrier(writer),
        ExprKind::Braces(designator) => braces(writer, designator.as_deref(), operands),
        ExprKind::Literal => {
            declarations::type_name(writer, &expr.ty);
            argument(writer, &operands[0]);
        }
        ExprKind::Vector => {
            declarations::type_name(writer, &expr.ty);
            writer.parenthesized(|writer| writer.list(operands, argument));
        }
        ExprKind::Repeated(range) => repeated(writer, *range, &operands[0]),
        ExprKind::Primitive(_)
        | ExprKind::Statements(_)
        | ExprKind::Temporary(_)
        | ExprKind::Unevaluated => {
            unreachable!("the passes leave only OpenCL C")
        }
    }
}

fn prefix(writer: &mut Writer<'_>, operator: Name, expr: &Expr) {
    let inner = &expr.operands[0];
    // `&*&` tells the checks that the address may not be the end of an array.
    if writer.is_checked && expr.is_reference && may_be_outside_array(inner) {
        writer.punctuator(n::AMP);
        writer.punctuator(n::STAR);
    }
    writer.punctuator(operator);
    operand(writer, inner, Precedence::Unary);
}

fn conditional(writer: &mut Writer<'_>, operands: &[Expr]) {
    operand(writer, &operands[0], Precedence::Binary(0));
    writer.infix(n::QUESTION);
    operand(writer, &operands[1], Precedence::Conditional);
    writer.infix(n::COLON);
    operand(writer, &operands[2], Precedence::Conditional);
}

fn barrier(writer: &mut Writer<'_>) {
    writer.word("barrier");
    writer.parenthesized(|writer| {
        writer.word("CLK_LOCAL_MEM_FENCE");
        writer.infix(n::PIPE);
        writer.word("CLK_GLOBAL_MEM_FENCE");
    });
}

/// Writes GNU's `[first ... last] = value`.
fn repeated(writer: &mut Writer<'_>, [first, last]: [usize; 2], value: &Expr) {
    writer.punctuator(n::LBRACKET);
    writer.number(&first.to_string());
    writer.infix(n::ELLIPSIS);
    writer.number(&last.to_string());
    writer.punctuator(n::RBRACKET);
    declarations::initializer(writer, Some(value));
}

/// Whether an lvalue has a subscript of an array that is not plainly in range.
fn may_be_outside_array(place: &Expr) -> bool {
    match (&place.kind, &place.operands[..]) {
        (ExprKind::Member(_), [whole]) => may_be_outside_array(whole),
        (ExprKind::Index, [array, index]) => match (&array.ty.kind, &index.kind) {
            (&Kind::Array(_, Some(length)), &ExprKind::Constant(Value::Integer(value, _))) => {
                !(0..length as i128).contains(&value) || may_be_outside_array(array)
            }
            _ => array.ty.is_array(),
        },
        _ => false,
    }
}

fn binary(writer: &mut Writer<'_>, operator: Name, left: &Expr, right: &Expr) {
    let Some(level) = operator.precedence() else {
        expression(writer, left);
        writer.comma();
        return argument(writer, right);
    };
    // Few readers know how these rank among the other operators, so their operands get parentheses anyway.
    let is_obscure = matches!(operator, n::SHL | n::SHR | n::AMP | n::CARET | n::PIPE);
    let tighter = if is_obscure {
        Precedence::Unary
    } else {
        Precedence::Binary(level + 1)
    };
    let is_chain = precedence(left) == Precedence::Binary(level);
    let for_left = if is_chain {
        Precedence::Binary(level)
    } else {
        tighter
    };
    operand(writer, left, for_left);
    writer.infix(operator);
    operand(writer, right, tighter);
}

fn member(writer: &mut Writer<'_>, object: &Expr, name: &str) {
    // The later phases compare the source's own struct with Rust's, also where only a member is named.
    if let Some(variable) = object.root()
        && variable.storage == Storage::Static
        && let Some(id) = variable.ty.record()
    {
        writer.note_record(id);
    }
    if let ExprKind::Prefix(n::STAR) = object.kind {
        operand(writer, &object.operands[0], Precedence::Postfix);
        writer.punctuator(n::ARROW);
    } else {
        operand(writer, object, Precedence::Postfix);
        writer.punctuator(n::DOT);
    }
    writer.word(name);
}

fn call(writer: &mut Writer<'_>, name: &str, arguments: &[Expr]) {
    writer.word(name);
    writer.parenthesized(|writer| writer.list(arguments, argument));
}

fn braces(writer: &mut Writer<'_>, designator: Option<&str>, items: &[Expr]) {
    writer.punctuator(n::LBRACE);
    if let Some(name) = designator {
        writer.punctuator(n::DOT);
        writer.word(name);
        writer.infix(n::ASSIGN);
    }
    writer.list(items, argument);
    writer.punctuator(n::RBRACE);
}

/// Writes a literal of the value's promoted type.
pub fn constant(writer: &mut Writer<'_>, value: Value) {
    match value {
        Value::Integer(integer, scalar) => integer_literal(writer, integer, scalar),
        Value::Float(real) => real_literal(writer, real.into(), &format!("{:?}f", real.abs())),
        Value::Double(real) => {
            if real.is_infinite() {
                declarations::type_name(writer, &Scalar::Double.into());
            }
            writer.note_double_literal();
            real_literal(writer, real, &format!("{:?}", real.abs()));
        }
    }
}

fn integer_literal(writer: &mut Writer<'_>, value: i128, scalar: Scalar) {
    // The least number of a type has no literal, since its magnitude does not fit.
    if value == i64::MIN.into() || (scalar == Scalar::Int && value == i32::MIN.into()) {
        return writer.parenthesized(|writer| {
            integer_literal(writer, value + 1, scalar);
            writer.infix(n::MINUS);
            writer.number("1");
        });
    }
    let suffix = match scalar {
        Scalar::UInt => "U",
        Scalar::Long => "L",
        Scalar::ULong => "UL",
        _ => "",
    };
    if value < 0 {
        writer.punctuator(n::MINUS);
    }
    writer.number(&format!("{}{suffix}", value.abs()));
}

fn real_literal(writer: &mut Writer<'_>, value: f64, magnitude: &str) {
    if value.is_sign_negative() {
        writer.punctuator(n::MINUS);
    }
    if value.is_infinite() {
        writer.word("INFINITY");
    } else {
        writer.number(magnitude);
    }
}
