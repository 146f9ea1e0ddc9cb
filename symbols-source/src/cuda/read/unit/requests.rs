//! Finds the instantiation of a kernel template that a name such as `app::scale<float, 4>` asks for.
//!
//! The arguments are looked up as they would be beside the kernel, or in the global namespace if the name starts with `::`.
//! Those that a launch deduces can be left out, if host code launches just one such instantiation.

use super::describe::{describe_arguments, describe_function, title};
use super::functions::Function;
use super::scopes::{Found, ItemId, ScopeId, Scopes};
use super::types::Argument;
use super::{Unit, functions, templates};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::parse;
use crate::cuda::read::parse::names;
use crate::cuda::skim::tokens::{At, Tokens};
use crate::cuda::tree::FunctionId;
use crate::syntax::Id;

/// The kernel whose name is at this token.
pub fn kernel(unit: &mut Unit<'_>, at: At) -> Result<FunctionId> {
    let tokens = unit.tokens;
    let (named, after) = read_name(unit, at)?;
    named.declared(unit)?;
    let arguments = named.arguments.as_deref().unwrap_or_default();
    let is_template = |&id: &ItemId| {
        let item = unit.item(id);
        item.flags.is_kernel && item.template_head.is_some() && !unit.is_specialization(id)
    };
    let candidates: Vec<_> = named.functions().into_iter().filter(is_template).collect();
    let mut found = Vec::new();
    let mut first_failure = None;
    for &id in &candidates {
        match functions::declared_by(unit, id, templates::all_given(arguments), at) {
            Ok(function) if !found.contains(&function) => found.push(function),
            Ok(_) => {}
            Err(failure) => first_failure = first_failure.or(Some(failure)),
        }
    }
    let overloads: Vec<_> = found
        .iter()
        .map(|&it| describe_function(unit, it))
        .collect();
    found.retain(|&function| has_parameters(unit, function, after));
    match (&found[..], first_failure) {
        (&[function], _) => functions::reach(unit, function, None, at),
        ([], Some(failure)) if overloads.is_empty() => {
            match launched_with(unit, candidates[0], arguments)[..] {
                [] => Err(failure),
                [only] if only == at => Err(failure),
                [only] => kernel(unit, only),
                ref several => {
                    let names = several.iter().map(|&it| spelling(tokens, it + 1));
                    Err(ambiguity(at, names.collect()))
                }
            }
        }
        _ if overloads.is_empty() => Err(Failure::invalid(
            at,
            format!("`{}` is no kernel template", named.name),
        )),
        _ => Err(ambiguity(at, overloads)),
    }
}

/// Reads the name at `at`, and returns it with the token after it. Only a list of parameters may follow.
fn read_name<'a>(unit: &mut Unit<'a>, at: At) -> Result<(names::Named<'a>, At)> {
    let tokens = unit.tokens;
    let scope = arguments_scope(unit, at);
    parse::outside(unit, Scopes::GLOBAL, at, |parser| {
        let named = match scope {
            Some((scope, last)) => {
                parser.builder.scope = scope;
                parser.cursor.at = last;
                names::name_in(parser, Some(scope))?
            }
            None => names::name(parser)?,
        };
        let after = parser.cursor.at;
        let has_parameters =
            parser.cursor.peek() == "(" && tokens.text(tokens.skip(after)).is_empty();
        if named.found.is_some() && !parser.cursor.peek().is_empty() && !has_parameters {
            return Err(parser.cursor.unexpected("the end of the kernel's name"));
        }
        Ok((named, after))
    })
}

fn ambiguity(at: At, names: Vec<String>) -> Failure {
    Failure::invalid(at, format!("this could be `{}`", names.join("` or `")))
}

/// The namespace in front of the template's own name, and the token of that name.
fn arguments_scope(unit: &mut Unit<'_>, start: At) -> Option<(ScopeId, At)> {
    let tokens = unit.tokens;
    let last = tokens.find(start, &["<", "("]) - 1;
    if tokens.text(start) == "::" || last <= start || tokens.text(last - 1) != "::" {
        return None;
    }
    let qualifier = parse::outside(unit, Scopes::GLOBAL, start, |parser| {
        parser.name_end = last - 1;
        names::name(parser)
    });
    match qualifier.ok()?.found? {
        Found::Namespace(scope) => Some((scope, last)),
        _ => None,
    }
}

/// The rest of a name from this token on, with no spaces but those between words.
fn spelling(tokens: &Tokens<'_>, start: At) -> String {
    let mut text = String::new();
    let is_of_word = |it: char| it.is_alphanumeric() || it == '_';
    for word in (start..)
        .map(|at| tokens.text(at))
        .take_while(|it| !it.is_empty())
    {
        if text.ends_with(',') || (text.ends_with(is_of_word) && word.starts_with(is_of_word)) {
            text.push(' ');
        }
        text += word;
    }
    text
}

/// Whether a function has the parameters that are listed at this token, if any are.
fn has_parameters(unit: &Unit<'_>, function: Id<Function>, open: At) -> bool {
    let listed = spelling(unit.tokens, open).replace(' ', "");
    let own = describe_function(unit, function).split_off(title(unit, function).len());
    listed.is_empty() || listed == own.replace(' ', "")
}

/// The names of the launched instantiations of a template whose arguments start with these and go on.
fn launched_with(unit: &Unit<'_>, template: ItemId, arguments: &[Argument]) -> Vec<At> {
    let path = unit.scopes.path(unit.scopes[template].scope);
    let mut start = format!("::{path}{}", unit.item(template).name);
    start += &describe_arguments(unit, arguments).replace(' ', "");
    // The closing `>` gives way to the further arguments.
    start.pop();
    if !arguments.is_empty() {
        start.push(',');
    }
    let extends = |&at: &At| {
        spelling(unit.tokens, at)
            .replace(' ', "")
            .starts_with(&start)
    };
    unit.tokens
        .launched
        .iter()
        .copied()
        .filter(extends)
        .collect()
}
