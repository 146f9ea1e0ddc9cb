//! Kernel signatures, in a form that does not depend on whether Rust's structs were known.

use std::collections::BTreeMap;

use crate::layout::{Space, Type};
use crate::names::n;
use crate::parse::{Unit, Variable};
use crate::plan::Parameter;
use crate::token::Kind;

/// A kernel as the host sees it.
pub struct Signature {
    /// The kernel's name.
    pub name: String,
    /// Each with the name of the struct that it holds or points to, if that is one that Rust could declare.
    pub parameters: Vec<(Parameter, Option<String>)>,
}

pub fn of_kernels(unit: &Unit) -> Vec<Signature> {
    let typedefs = typedefs_of_tags(unit);
    let parameter = |&id: &usize| {
        let variable = &unit.variables[id];
        let parameter = Parameter {
            name: variable.name_token.map(|at| unit.text(at).to_owned()),
            text: unit.spell(variable.declarator.clone()),
            ty: variable.ty.clone(),
            is_constant_memory: matches!(&variable.ty.ty, Type::Pointer(to, _) if to.space == Some(Space::Constant)),
        };
        (parameter, struct_name(unit, variable, &typedefs))
    };
    let kernels = unit.functions.iter().filter(|function| function.is_kernel);
    kernels
        .filter_map(|function| {
            let definition = function.signatures.iter().find(|signature| signature.body.is_some())?;
            let parameters = definition.parameters.iter().map(parameter).collect();
            Some(Signature { name: unit.names.text(function.name).to_owned(), parameters })
        })
        .collect()
}

/// The first `Name` in `typedef struct tag { ... } Name;` or `typedef struct tag Name;`, for each tag.
fn typedefs_of_tags(unit: &Unit) -> BTreeMap<&str, &str> {
    let mut typedefs = BTreeMap::new();
    for declaration in unit.declarations.iter().filter(|declaration| declaration.function.is_none()) {
        let (specifiers, name) = (declaration.specifiers.clone(), declaration.specifiers.end);
        let find = |word| specifiers.clone().find(|&at| unit.text(at) == word);
        let (Some(_), Some(keyword)) = (find("typedef"), find("struct")) else { continue };
        let mut tag = keyword + 1;
        while unit.text(tag).starts_with("__attribute") {
            tag = unit.skip(tag + 1);
        }
        if unit.token(name).kind == Kind::Word && unit.name(name + 1) != n::LBRACKET {
            typedefs.entry(unit.text(tag)).or_insert(unit.text(name));
        }
    }
    typedefs
}

fn struct_name(unit: &Unit, variable: &Variable, typedefs: &BTreeMap<&str, &str>) -> Option<String> {
    let name = match element(&variable.ty.ty) {
        Type::Struct(record) if !record.is_union => {
            let tag = record.name()?;
            let says_tag = variable.declarator.clone().any(|at| unit.text(at) == "struct");
            typedefs.get(tag).copied().filter(|_| !says_tag).unwrap_or(tag)
        }
        Type::Opaque(name) if !name.contains(' ') && crate::reserved(name).is_none() => name,
        _ => return None,
    };
    Some(name.to_owned())
}

fn element(ty: &Type) -> &Type {
    if let Type::Pointer(target, _) = ty { target.ty.innermost() } else { ty }
}

/// Such as `scale(global float *data, float factor)`, with typedefs resolved.
pub fn spell_signature<'a>(name: &str, parameters: impl IntoIterator<Item = &'a Parameter>) -> String {
    let spell = |Parameter { name, ty, .. }: &Parameter| {
        let (name, element) = (name.as_deref().unwrap_or_default(), element(&ty.ty));
        match &ty.ty {
            Type::Pointer(target, _) if target.space == Some(Space::Local) => format!("local {element} *{name}"),
            Type::Pointer(target, _) if target.space == Some(Space::Constant) => format!("constant {element} *{name}"),
            Type::Pointer(..) => format!("global {element} *{name}"),
            _ => format!("{element} {name}"),
        }
    };
    format!("{name}({})", parameters.into_iter().map(spell).collect::<Vec<_>>().join(", "))
}

/// Whether two results of [`spell_signature`] take the same arguments. A buffer suits `global` and `constant` alike.
pub fn signatures_agree(a: &str, b: &str) -> bool {
    let words = |text| str::split(text, [' ', '(']).map(|word| if word == "constant" { "global" } else { word });
    words(a).eq(words(b))
}
