//! Writes types and functions in C++'s syntax, for messages and for names.

use super::Unit;
use super::functions::Function;
use super::types::{Argument, Kind, Number, Type};
use crate::cuda::read::build::operand::Operand;
use crate::cuda::skim::items::{CONVERSION, DESTRUCTOR};
use crate::syntax::Id;
use crate::text::names::as_written;

/// A list of template arguments that is longer is cut short, since templates can double it at each level.
const MOST_ARGUMENT_BYTES: usize = 200;

pub fn describe(unit: &Unit<'_>, ty: &Type) -> String {
    let mut qualifiers = String::new();
    if ty.is_const {
        qualifiers += "const ";
    }
    if ty.is_volatile {
        qualifiers += "volatile ";
    }
    let name = match &ty.kind {
        Kind::Pointer(target) => {
            return format!("{}* {qualifiers}", describe(unit, target))
                .trim_end()
                .to_owned();
        }
        Kind::Reference { target, is_rvalue } => {
            return describe(unit, target) + if *is_rvalue { "&&" } else { "&" };
        }
        Kind::Array(..) => return describe(unit, ty.innermost()) + &lengths(ty),
        Kind::Function(own) => {
            let parameters: Vec<_> = own.parameters.iter().map(|it| describe(unit, it)).collect();
            return format!("{}({})", describe(unit, &own.result), parameters.join(", "));
        }
        Kind::Void => "void",
        Kind::Number(number) => number.name(),
        Kind::Null => "nullptr_t",
        Kind::Enum(id) => &unit.enums[*id].name,
        Kind::Class(class) => &unit.classes[*class].name,
        Kind::Handle { is_surface: false } => "cudaTextureObject_t",
        Kind::Handle { is_surface: true } => "cudaSurfaceObject_t",
        _ => "auto",
    };
    qualifiers + name
}

/// The dimensions of an array, such as `[2][3]`.
fn lengths(ty: &Type) -> String {
    match &ty.kind {
        Kind::Array(element, Some(length)) => format!("[{length}]{}", lengths(element)),
        Kind::Array(element, None) => format!("[]{}", lengths(element)),
        _ => String::new(),
    }
}

pub fn describe_operand(unit: &Unit<'_>, operand: &Operand) -> String {
    if operand.is_list() {
        "{...}".to_owned()
    } else {
        describe(unit, &operand.ty)
    }
}

/// A list of template arguments, such as `<float, 4>`.
pub fn describe_arguments(unit: &Unit<'_>, arguments: &[Argument]) -> String {
    let one = |argument: &Argument| match argument {
        Argument::Type(ty) => describe(unit, ty),
        Argument::Typed(value, ty)
            if unit.stored_number(ty).is_some() && ty.number() != Some(Number::Int) =>
        {
            format!("({}){value}", describe(unit, ty))
        }
        Argument::Value(value) | Argument::Typed(value, _) => unit
            .function_pointers
            .name_of(*value)
            .unwrap_or_else(|| value.to_string()),
        Argument::Address(variable) => format!("&{}", as_written(variable)),
        Argument::Pack(_) | Argument::Expansion(..) => "...".to_owned(),
    };
    let each: Vec<_> = Argument::flattened(arguments).iter().map(one).collect();
    let text = each.join(", ");
    if text.len() > MOST_ARGUMENT_BYTES {
        "<...>".to_owned()
    } else {
        format!("<{text}>")
    }
}

/// A function's name with no scope or arguments, such as `f`, `operator[]` or `operator float`.
pub fn bare_name(unit: &Unit<'_>, function: Id<Function>) -> String {
    let tokens = unit.tokens;
    let item = unit.item_of(function);
    match tokens.text(item.name_at) {
        "operator" if item.name == CONVERSION => {
            let words = (item.name_at..item.parameter_list(tokens)).map(|at| tokens.text(at));
            Vec::from_iter(words).join(" ")
        }
        "operator" => format!("operator{}", item.name),
        name => name.to_owned(),
    }
}

/// A function's qualified name, such as `a::f<float>`.
pub fn title(unit: &Unit<'_>, function: Id<Function>) -> String {
    let own = &unit.functions[function];
    let item = unit.item_of(function);
    if item.flags.is_lambda {
        return "lambda".to_owned();
    }
    let tilde = if item.name == DESTRUCTOR { "~" } else { "" };
    let mut title = unit.scopes.path(own.scope).to_owned() + tilde + &bare_name(unit, function);
    if item.template_head.is_some() {
        title += &describe_arguments(unit, &own.arguments);
    }
    title
}

/// A function's qualified name with its parameters' types, such as `a::f<float>(float*)`.
pub fn describe_function(unit: &Unit<'_>, function: Id<Function>) -> String {
    let signature = &unit.functions[function].signature;
    let types: Vec<_> = signature
        .parameters
        .iter()
        .map(|it| describe(unit, &it.ty.unqualified()))
        .collect();
    let qualifier = if signature.is_const { " const" } else { "" };
    format!("{}({}){qualifier}", title(unit, function), types.join(", "))
}
