//! Chooses among `overloadable` functions, by the rules that Clang takes from C++. In doubt it chooses none.

use super::constant::is_null;
use super::operators::promoted;
use crate::builtins::is_builtin_function;
use crate::layout::{ImageAccess, Scalar, Space};
use crate::syntax::{
    ExprId, Family, Function, Id, Module, Record, TypeId, TypeKind, Types, Variety,
};

#[derive(Clone, Copy)]
pub struct Argument {
    pub value: ExprId,
    /// The address space that it points to, if it is a pointer and that is known yet.
    pub space: Option<Space>,
}

impl Argument {
    pub fn as_written(module: &Module, value: ExprId) -> Self {
        let types = &module.types;
        let ty = module[value].ty;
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
    /// The pointer's target gains a qualifier, or the generic address space.
    Qualified,
    Promotion,
    Conversion,
    /// A number fills a vector.
    Widening,
    /// A conversion that C only warns of.
    Loose,
    /// Only the driver can tell.
    Unsure,
    Refused,
}

/// `can_infer` says whether a parameter with no address space can take any.
fn rank(module: &Module, argument: Argument, parameter: TypeId, can_infer: bool) -> Rank {
    let types = &module.types;
    let given = module[argument.value].ty;
    let is_number = |ty| {
        promoted(types, types.bare(ty)) != Types::UNKNOWN
            && !matches!(types.kind(ty), TypeKind::Vector(..))
    };
    let access = |ty| types.qualifiers(ty).access.unwrap_or(ImageAccess::ReadOnly);
    let is_enumeration = |ty| matches!(types.get(ty).variety, Some(Variety::Enumeration { .. }));
    let is_rusts = |record: Id<Record>| types.records[record].host().is_some();
    match (types.kind(given), types.kind(parameter)) {
        _ if types.is_unknown(given) || types.is_unknown(parameter) => Rank::Unsure,
        (_, TypeKind::Pointer(_)) if is_null(module, argument.value) => Rank::Conversion,
        (TypeKind::Pointer(from) | TypeKind::Array(from, _), TypeKind::Pointer(to)) => {
            rank_pointer(module, argument, from, to, can_infer)
        }
        (TypeKind::Image(_, from), TypeKind::Image(_, to)) if from != to => Rank::Refused,
        (TypeKind::Image(..), TypeKind::Image(..)) if access(given) == access(parameter) => {
            Rank::Exact
        }
        (TypeKind::Image(..), TypeKind::Image(..)) => Rank::Unsure,
        _ if types.bare(given) == types.bare(parameter) => Rank::Exact,
        (a, b) if a == b && (is_enumeration(given) || is_enumeration(parameter)) => Rank::Unsure,
        (TypeKind::Record(a), TypeKind::Record(b)) if is_rusts(a) || is_rusts(b) => Rank::Unsure,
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

/// Ranks an argument that points to a `from` for a parameter that points to a `to`.
fn rank_pointer(
    module: &Module,
    argument: Argument,
    from: TypeId,
    to: TypeId,
    can_infer: bool,
) -> Rank {
    let types = &module.types;
    let given = module[argument.value].ty;
    let has = types.qualifiers(if types.is_array(given) { given } else { from });
    let wants = types.qualifiers(to);
    let wanted_space = wants.space.unwrap_or(module.language.default_space);
    let is_same_space = argument.space.is_none_or(|space| space == wanted_space)
        || (can_infer && wants.space.is_none());
    let converts_to_generic =
        wanted_space == Space::Generic && argument.space != Some(Space::Constant);
    if !is_same_space && !converts_to_generic {
        return Rank::Refused;
    }
    if (has.is_const && !wants.is_const) || (has.is_volatile && !wants.is_volatile) {
        return Rank::Loose;
    }
    if types.bare(from) != types.bare(to) {
        return match types.kind(to) {
            TypeKind::Void => Rank::Conversion,
            _ => Rank::Loose,
        };
    }
    if is_same_space && has.is_const == wants.is_const && has.is_volatile == wants.is_volatile {
        Rank::Exact
    } else {
        Rank::Qualified
    }
}

/// A function that can take the arguments.
struct Viable {
    function: Id<Function>,
    /// The rank of each argument.
    ranks: Vec<Rank>,
}

impl Viable {
    /// Whether it suits no argument worse than `other` does, and one better.
    fn beats(&self, other: &Self) -> bool {
        self.ranks != other.ranks && self.ranks.iter().zip(&other.ranks).all(|(a, b)| a <= b)
    }
}

/// The function of `family` that a call with these arguments means, if the host is sure.
pub fn resolve(
    module: &Module,
    family: Id<Family>,
    arguments: &[Argument],
) -> Option<Id<Function>> {
    let family = &module.families[family];
    if !family.is_overloadable {
        return family.functions.first().copied();
    }
    let mut candidates = Vec::new();
    for &function in &family.functions {
        if let Some(prototype) = module.prototype(function)
            && prototype.parameters.len() == arguments.len()
        {
            candidates.push((function, &prototype.parameters));
        }
    }
    // The driver's own overloads compete too, and only an exact match is sure to beat them.
    let worst = if is_builtin_function(module.spelling(family.name)) {
        Rank::Qualified
    } else {
        Rank::Unsure
    };
    let is_undecided = candidates
        .iter()
        .any(|(_, parameters)| depends_on_inference(module, arguments, parameters));
    for can_infer in [false, true] {
        let mut viable = Vec::new();
        for &(function, parameters) in &candidates {
            let pairs = arguments.iter().zip(parameters);
            let ranks: Vec<_> = pairs
                .map(|(&argument, &ty)| rank(module, argument, ty, can_infer))
                .collect();
            if ranks.iter().all(|&rank| rank <= worst) {
                viable.push(Viable { function, ranks });
            }
        }
        match &viable[..] {
            [] => {}
            [only] => return Some(only.function),
            _ if is_undecided => return None,
            _ => return best(&viable),
        }
    }
    None
}

/// Whether a parameter asks for an address space where that of the argument is not known yet.
fn depends_on_inference(module: &Module, arguments: &[Argument], parameters: &[TypeId]) -> bool {
    let types = &module.types;
    arguments
        .iter()
        .zip(parameters)
        .any(|(argument, &parameter)| {
            let is_open =
                argument.space.is_none() && types.target(module[argument.value].ty).is_some();
            let wanted_space = types
                .target(parameter)
                .and_then(|to| types.qualifiers(to).space);
            is_open && wanted_space.is_some()
        })
}

/// The function that beats all the others, if every rank is sure.
fn best(viable: &[Viable]) -> Option<Id<Function>> {
    if viable.iter().any(|it| it.ranks.contains(&Rank::Unsure)) {
        return None;
    }
    let is_best = |one: &&Viable| {
        viable
            .iter()
            .all(|other| other.function == one.function || one.beats(other))
    };
    viable.iter().find(is_best).map(|it| it.function)
}
