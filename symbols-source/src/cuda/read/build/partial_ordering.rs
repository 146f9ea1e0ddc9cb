//! The partial ordering of function templates, which decides between two that take a call's operands equally well.
//!
//! `f(T *)` is more specialised than `f(T)`, since the second's `T` can be deduced from the first's parameter, and not
//! the other way round.

use crate::cuda::read::unit::deduction::Deduction;
use crate::cuda::read::unit::functions::Function;
use crate::cuda::read::unit::types::{Kind, Type};
use crate::cuda::read::unit::{Unit, signatures};
use crate::syntax::Id;

/// The type that a template's signature has for one operand.
#[derive(Clone)]
struct Pattern {
    ty: Type,
    /// Whether the operand is an element of a parameter pack.
    is_pack: bool,
}

/// Whether the template of `own` is more specialised than that of `other`, for a call with this many operands.
pub fn is_more_specialized(
    unit: &mut Unit<'_>,
    own: Id<Function>,
    other: Id<Function>,
    count: usize,
) -> bool {
    if !specializes(unit, own, other, count) {
        return false;
    }
    if !specializes(unit, other, own, count) {
        return true;
    }
    is_variadic(unit, other) && !is_variadic(unit, own)
}

fn is_variadic(unit: &mut Unit<'_>, function: Id<Function>) -> bool {
    let id = unit.functions[function].item;
    signatures::pattern(unit, id).is_ok_and(|pattern| pattern.is_variadic())
}

/// The patterns of a template's first `count` operands.
fn operand_patterns(
    unit: &mut Unit<'_>,
    function: Id<Function>,
    count: usize,
) -> Option<Vec<Pattern>> {
    let id = unit.functions[function].item;
    let mut patterns = Vec::new();
    if unit.takes_object(id) {
        let object = unit.functions[function].object.clone();
        let ty = object.unwrap_or(Kind::Dependent.into());
        patterns.push(Pattern { ty, is_pack: false });
    }
    for parameter in &signatures::pattern(unit, id).ok()?.parameters {
        let ty = parameter.ty.clone();
        let is_pack = !parameter.packs.is_empty();
        let copies = if is_pack { count } else { 1 };
        patterns.extend(std::iter::repeat_n(Pattern { ty, is_pack }, copies));
    }
    patterns.truncate(count);
    Some(patterns)
}

/// Whether the template of `general` takes whatever that of `special` does, for a call with this many operands.
fn specializes(
    unit: &mut Unit<'_>,
    special: Id<Function>,
    general: Id<Function>,
    count: usize,
) -> bool {
    let Some(special) = operand_patterns(unit, special, count) else {
        return false;
    };
    let Some(general) = operand_patterns(unit, general, count) else {
        return false;
    };
    let fresh = || Deduction::new(&unit.classes, Vec::new());
    let mut deduction = fresh();
    for (general, special) in general.iter().zip(&special) {
        if special.is_pack && !general.is_pack {
            return false;
        }
        if !general.ty.is_pattern() && !special.ty.is_pattern() {
            continue;
        }
        let general_value = general.ty.referred().unqualified();
        let special_value = special.ty.referred().unqualified();
        // Each element of a pack is deduced by itself.
        let is_deduced = if general.is_pack {
            fresh().exactly(&general_value, &special_value)
        } else {
            deduction.exactly(&general_value, &special_value)
        };
        let is_alike = fresh().exactly(&special_value, &general_value);
        if !is_deduced || (is_alike && is_looser_reference(&special.ty, &general.ty)) {
            return false;
        }
    }
    true
}

/// Of two references to like types, an rvalue reference is less specialised, and so is one with fewer qualifiers.
fn is_looser_reference(own: &Type, other: &Type) -> bool {
    if !own.is_reference() || !other.is_reference() {
        return false;
    }
    (own.is_rvalue_reference() && !other.is_rvalue_reference())
        || own.referred().extra_qualifiers(other.referred()).is_none()
}
