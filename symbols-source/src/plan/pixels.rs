//! Finds the kind of pixels that each image parameter is used with, so that a launch can refuse another.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::analysis::parent_kind;
use crate::syntax::{Declarator, ExprKind, Id, Module, TypeKind};

/// This function counts as a suffix of its own.
const TYPE_QUERY: &str = "get_image_channel_data_type";

/// For each parameter, what follows `read_image` or `write_image` in the calls that it reaches.
pub struct Suffixes(FxHashMap<Id<Declarator>, BTreeSet<&'static str>>);

impl Suffixes {
    pub fn new(module: &Module) -> Self {
        let mut found = Vec::new();
        // Each helper's parameter, with the parameters of its callers that it is given.
        let mut givers: FxHashMap<Id<Declarator>, Vec<Id<Declarator>>> = FxHashMap::default();
        for (id, expression) in module.expressions.iter() {
            let (ExprKind::Variable(_, image), TypeKind::Image(..)) =
                (expression.kind, module.types.kind(expression.ty))
            else {
                continue;
            };
            let argument = module.outer(id);
            let Some(ExprKind::Call {
                callee,
                arguments,
                function,
            }) = parent_kind(module, argument)
            else {
                continue;
            };
            let position = module.lists[arguments]
                .iter()
                .position(|&other| other == argument);
            if let Some((function, position)) = function.zip(position) {
                if let Some(&parameter) = module.parameters(function).get(position) {
                    givers.entry(parameter).or_default().push(image);
                }
            } else if let Some(suffix) = module
                .driver_name(callee)
                .and_then(|name| suffix(module.spelling(name)))
            {
                found.push((image, suffix));
            }
        }
        let mut suffixes: FxHashMap<_, BTreeSet<_>> = FxHashMap::default();
        while let Some((image, suffix)) = found.pop() {
            if suffixes.entry(image).or_default().insert(suffix) {
                for &giver in givers.get(&image).into_iter().flatten() {
                    found.push((giver, suffix));
                }
            }
        }
        Self(suffixes)
    }

    /// A kernel with several suffixes for a parameter must choose among them as it runs. One that asks for the image's
    /// type has none, since it may then leave any image alone.
    pub fn of(&self, parameter: Id<Declarator>) -> Vec<&'static str> {
        let suffixes = self
            .0
            .get(&parameter)
            .filter(|all| !all.contains(TYPE_QUERY));
        suffixes.into_iter().flatten().copied().collect()
    }
}

fn suffix(function: &str) -> Option<&'static str> {
    if function == TYPE_QUERY {
        return Some(TYPE_QUERY);
    }
    match function
        .strip_prefix("read_image")
        .or(function.strip_prefix("write_image"))?
    {
        "f" | "h" => Some("f"),
        "i" => Some("i"),
        "ui" => Some("ui"),
        _ => None,
    }
}
