//! Shows the type of each expression, so that tests can compare it with a real compiler's.

use crate::pipeline::read::Reader;
use crate::pipeline::request::Request;
use crate::preprocess::Driver;
use crate::syntax::{Exporter, ExprKind, Length, Module, TypeId, TypeKind};
use crate::text::diagnostic::Diagnostic;

/// An expression and its type.
#[derive(Clone, Debug)]
pub struct ExpressionType {
    /// The offset of its first token in the source, in bytes.
    pub first_bytes: usize,
    /// The offset of its last token.
    pub last_bytes: usize,
    /// Its type from the outside in, without its own qualifiers: `pointer to global const array of 3 float4`. An enumeration is
    /// its integer type. `None` if only the driver knows it.
    pub ty: Option<String>,
}

/// The expressions of a source that has no macros or includes of its own, but for the names of functions.
pub fn expression_types(
    request: &Request<'_>,
    driver: &mut dyn Driver,
) -> Result<Vec<ExpressionType>, Vec<Diagnostic>> {
    let structs = request.structs();
    let environment = request
        .environment(&structs, driver)
        .map_err(|error| vec![error])?;
    let mut reader = Reader::new(request.headers, driver);
    let units = reader.units(request, &environment)?;
    let module = reader.program(units, request.options, &environment)?;
    let mut types = Vec::new();
    for (id, expression) in module.expressions.iter() {
        let is_function = matches!(module[module.inner(id)].kind, ExprKind::Function(_));
        if is_function || module.builtin(id).is_some() {
            continue;
        }
        types.push(ExpressionType {
            first_bytes: module.text.pos(expression.span.start).0 as usize,
            last_bytes: module.text.pos(expression.span.end - 1).0 as usize,
            ty: describe(&module, expression.ty),
        });
    }
    Ok(types)
}

fn describe(module: &Module, ty: TypeId) -> Option<String> {
    Some(match module.types.kind(ty) {
        TypeKind::Unknown | TypeKind::Opaque(_) | TypeKind::Array(_, Length::Unknown(_)) => {
            return None;
        }
        TypeKind::Pointer(target) => {
            let qualifiers = module.types.qualifiers(target);
            let space = qualifiers.space.unwrap_or(module.language.default_space);
            let constant = if qualifiers.is_const { "const " } else { "" };
            let volatile = if qualifiers.is_volatile {
                "volatile "
            } else {
                ""
            };
            format!(
                "pointer to {} {constant}{volatile}{}",
                space.name(),
                describe(module, target)?
            )
        }
        TypeKind::Array(element, Length::Known(length)) => {
            format!("array of {length} {}", describe(module, element)?)
        }
        TypeKind::Array(element, _) => format!("array of {}", describe(module, element)?),
        TypeKind::Record(_) => format!("record {}", Exporter::describe(module, ty)),
        TypeKind::LongLong { is_unsigned: true } => "unsigned long long".to_owned(),
        TypeKind::Image(_, name) => module.spelling(name).to_owned(),
        _ => Exporter::describe(module, ty),
    })
}
