//! Chooses among `overloadable` functions, by the rules that Clang takes from C++. In doubt it chooses none.

use super::constant::is_null;
use super::operators::promoted;
use crate::builtins::is_builtin_function;
use crate::layout::{ImageAccess, Scalar, Space};
use crate::syntax::{ExprId, Family, Function, Id, Module, TypeId, TypeKind, Types, Variety};

#[derive(Clone, Copy)]
pub struct Argument {
    pub value: ExprId,
    /// What it points to, if it is a pointer and that is known yet.
    pub space: Option<Space>,
}

impl Argument {
    pub fn as_written(module: &Module, value: ExprId) -> Self {
        let (types, ty) = (&module.types, module[value].ty);
        let qualified = if types.is_array(ty) {
            Some(ty)
        } else {
            types.target(ty)
        };
        Self {
            value,
            space: qualified.and_then(|ty| types.qualifiers(ty).space),
        }
    }
}

/// How well an argument suits a parameter, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Exact,
    Qualified,
    Promotion,
    Conversion,
    Widening,
    /// A conversion that C only warns of.
    Loose,
    Unsure,
    Refused,
}

/// `can_infer` says whether a parameter with no address space can take any.
fn rank(module: &Module, argument: Argument, parameter: TypeId, can_infer: bool) -> Rank {
    let (types, given) = (&module.types, module[argument.value].ty);
    let is_number = |ty| {
        promoted(types, types.bare(ty)) != Types::UNKNOWN
            && !matches!(types.kind(ty), TypeKind::Vector(..))
    };
    match (types.kind(given), types.kind(parameter)) {
        _ if types.is_unknown(given) || types.is_unknown(parameter) => Rank::Unsure,
        (_, TypeKind::Pointer(_)) if is_null(module, argument.value) => Rank::Conversion,
        (TypeKind::Pointer(from) | TypeKind::Array(from, _), TypeKind::Pointer(to)) => {
            let (has, wants) = (
                types.qualifiers(if types.is_array(given) { given } else { from }),
                types.qualifiers(to),
            );
            let wanted = wants.space.unwrap_or(module.language.default_space);
            let is_same_space = argument.space.is_none_or(|space| space == wanted)
                || (can_infer && wants.space.is_none());
            match () {
                () if !is_same_space
                    && (wanted != Space::Generic || argument.space == Some(Space::Constant)) =>
                {
                    Rank::Refused
                }
                () if (has.is_const && !wants.is_const)
                    || (has.is_volatile && !wants.is_volatile) =>
                {
                    Rank::Loose
                }
                () if types.bare(from) != types.bare(to) && types.kind(to) == TypeKind::Void => {
                    Rank::Conversion
                }
                () if types.bare(from) != types.bare(to) => Rank::Loose,
                () if is_same_space
                    && (has.is_const, has.is_volatile) == (wants.is_const, wants.is_volatile) =>
                {
                    Rank::Exact
                }
                () => Rank::Qualified,
            }
        }
        (TypeKind::Image(_, from), TypeKind::Image(_, to)) => {
            let access = |ty| types.qualifiers(ty).access.unwrap_or(ImageAccess::ReadOnly);
            match () {
                () if from != to => Rank::Refused,
                () if access(given) == access(parameter) => Rank::Exact,
                () => Rank::Unsure,
            }
        }
        _ if types.bare(given) == types.bare(parameter) => Rank::Exact,
        _ if [given, parameter]
            .iter()
            .any(|&ty| matches!(types.get(ty).variety, Some(Variety::Enumeration { .. })))
            && types.kind(given) == types.kind(parameter) =>
        {
            Rank::Unsure
        }
        (TypeKind::Record(a), TypeKind::Record(b))
            if types.records[a]
                .host()
                .or(types.records[b].host())
                .is_some() =>
        {
            Rank::Unsure
        }
        (TypeKind::Scalar(Scalar::Float), TypeKind::Scalar(Scalar::Double)) => Rank::Promotion,
        (TypeKind::Scalar(Scalar::Half), _) | (_, TypeKind::Sampler | TypeKind::Block(_)) => {
            Rank::Unsure
        }
        _ if is_number(given) && promoted(types, types.bare(given)) == types.bare(parameter) => {
            Rank::Promotion
        }
        _ if is_number(given) && is_number(parameter) => Rank::Conversion,
        (_, TypeKind::Vector(..)) if is_number(given) => Rank::Widening,
        (TypeKind::Pointer(_) | TypeKind::Array(..), TypeKind::Bool) => Rank::Loose,
        _ => Rank::Refused,
    }
}

/// The function of `family` that a call with these arguments means, if the host is sure.
pub fn resolve(
    module: &Module,
    family: Id<Family>,
    arguments: &[Argument],
) -> Option<Id<Function>> {
    let (types, family) = (&module.types, &module.families[family]);
    if !family.is_overloadable {
        return family.functions.first().copied();
    }
    let candidates = family
        .functions
        .iter()
        .filter_map(|&id| Some((id, &module.prototype(id)?.parameters)));
    let candidates: Vec<_> = candidates
        .filter(|(_, parameters)| parameters.len() == arguments.len())
        .collect();
    // The driver's own overloads compete too, and only an exact match is sure to beat them.
    let worst = if is_builtin_function(module.spelling(family.name)) {
        Rank::Qualified
    } else {
        Rank::Unsure
    };
    let is_open = |argument: &Argument| {
        argument.space.is_none() && types.target(module[argument.value].ty).is_some()
    };
    let names_space = |&parameter: &TypeId| {
        types
            .target(parameter)
            .is_some_and(|to| types.qualifiers(to).space.is_some())
    };
    let depends_on_inference = candidates.iter().any(|(_, parameters)| {
        arguments
            .iter()
            .zip(*parameters)
            .any(|(argument, parameter)| is_open(argument) && names_space(parameter))
    });
    for can_infer in [false, true] {
        let ranks = |parameters: &[TypeId]| -> Vec<_> {
            arguments
                .iter()
                .zip(parameters)
                .map(|(&argument, &ty)| rank(module, argument, ty, can_infer))
                .collect()
        };
        let ranked = candidates
            .iter()
            .map(|&(id, parameters)| (id, ranks(parameters)));
        let viable: Vec<_> = ranked
            .filter(|(_, ranks)| ranks.iter().all(|&rank| rank <= worst))
            .collect();
        match &viable[..] {
            [] => continue,
            [(only, _)] => return Some(*only),
            _ if depends_on_inference
                || viable
                    .iter()
                    .any(|(_, ranks)| ranks.contains(&Rank::Unsure)) =>
            {
                return None;
            }
            _ => {}
        }
        let beats = |a: &[Rank], b: &[Rank]| a != b && a.iter().zip(b).all(|(a, b)| a <= b);
        let is_best = |(id, ranks): &&(_, Vec<_>)| {
            viable
                .iter()
                .all(|(other, theirs)| other == id || beats(ranks, theirs))
        };
        return viable.iter().find(is_best).map(|&(id, _)| id);
    }
    None
}
