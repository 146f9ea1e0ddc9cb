//! Overload resolution: chooses among functions by C++'s rules.
//!
//! Each declaration that can take the operands becomes a [`Candidate`], with a conversion sequence for each operand. A
//! template first has its arguments deduced, and drops out if those make its signature invalid (SFINAE). The best
//! candidate is no worse than any other for each operand, and better for one.
//!
//! A declaration may also fail because it is outside our subset, or names a type of a skipped header. Dropping it
//! silently could choose the wrong function, so that failure is reported unless the declaration could not have won.

use std::cmp::Ordering;

use super::operand::{Form, Operand};
use super::sequences::{Rank, Sequence, UserConversions};
use super::{Builder, lists, partial_ordering, sequences};
use crate::cuda::failure::{Cause, Failure, Result};
use crate::cuda::read::unit::deduction::Deduction;
use crate::cuda::read::unit::describe::{describe_function, describe_operand};
use crate::cuda::read::unit::functions::Function;
use crate::cuda::read::unit::scopes::ItemId;
use crate::cuda::read::unit::types::{Argument, Type};
use crate::cuda::read::unit::{Unit, bases, classes, functions, signatures, templates};
use crate::cuda::skim::tokens::At;
use crate::syntax::Id;

/// A call to resolve. For a member function other than a constructor, the first operand is the object.
#[derive(Clone, Copy)]
pub struct Call<'c> {
    pub at: At,
    pub operands: &'c [Operand],
    /// The template arguments that are written after the name.
    pub arguments: Option<&'c [Argument]>,
    /// Which conversions of the program's own the operands may go through.
    pub user_conversions: UserConversions,
}

impl<'c> Call<'c> {
    pub fn new(at: At, operands: &'c [Operand]) -> Self {
        Self {
            at,
            operands,
            arguments: None,
            user_conversions: UserConversions::Implicit,
        }
    }
}

pub struct Candidate {
    pub function: Id<Function>,
    /// The conversion of each operand, which is `None` for the object of a static member function.
    pub sequences: Vec<Option<Sequence>>,
}

impl Candidate {
    pub fn worst_rank(&self) -> Rank {
        self.sequences
            .iter()
            .flatten()
            .map(|sequence| sequence.rank)
            .max()
            .unwrap_or(Rank::Exact)
    }
}

/// Returns the best function, or `None` if none can take the operands.
pub fn choose(
    builder: &mut Builder<'_, '_>,
    items: &[ItemId],
    call: Call<'_>,
) -> Result<Option<Candidate>> {
    let mut viable: Vec<Candidate> = Vec::new();
    let mut unread = Vec::new();
    for &id in items {
        if !builder.unit.is_for_device(id) || builder.unit.is_specialization(id) {
            continue;
        }
        match candidate(builder, id, call) {
            Ok(Some(found)) if viable.iter().all(|other| other.function != found.function) => {
                viable.push(found)
            }
            Ok(_) => {}
            // This is SFINAE.
            Err(failure)
                if failure.cause == Cause::Invalid
                    && builder.unit.item(id).template_head.is_some() => {}
            Err(failure) if failure.cause == Cause::Exhausted => return Err(failure),
            Err(failure) => unread.push(failure),
        }
    }
    let unit = &mut *builder.unit;
    let mut best = None;
    for (index, next) in viable.iter().enumerate() {
        if best.is_none_or(|best| is_better(unit, next, &viable[best])) {
            best = Some(index);
        }
    }
    for failure in unread {
        if could_win(unit, &failure, best.map(|best| &viable[best])) {
            return Err(failure);
        }
    }
    let Some(best) = best else { return Ok(None) };
    let Some(rival) = (0..viable.len())
        .find(|&other| other != best && !is_better(unit, &viable[best], &viable[other]))
    else {
        return Ok(Some(viable.swap_remove(best)));
    };
    // C++ calls this ambiguous. nvcc, like g++, takes the function whose worst conversion is better than any other's.
    let least = viable.iter().map(Candidate::worst_rank).min();
    let with_least: Vec<_> = (0..viable.len())
        .filter(|&it| Some(viable[it].worst_rank()) == least)
        .collect();
    if let [only] = with_least[..] {
        return Ok(Some(viable.swap_remove(only)));
    }
    let [a, b] = [best, rival].map(|index| describe_function(unit, viable[index].function));
    Err(Failure::invalid(
        call.at,
        format!("this call is ambiguous: it could be `{a}` or `{b}`"),
    ))
}

/// Whether a function that could not be read might have been chosen over the best of the others.
fn could_win(unit: &Unit<'_>, failure: &Failure, best: Option<&Candidate>) -> bool {
    let Some(best) = best else { return true };
    // No operand has a type that is unknown, so only a user-defined conversion could lead to one.
    if failure.cause == Cause::Unknown {
        return best.worst_rank() == Rank::UserDefined;
    }
    best.worst_rank() != Rank::Exact || unit.item_of(best.function).template_head.is_some()
}

/// The function that a declaration gives for a call, if it is viable.
pub fn candidate(
    builder: &mut Builder<'_, '_>,
    id: ItemId,
    call: Call<'_>,
) -> Result<Option<Candidate>> {
    let unit = &mut *builder.unit;
    let _level = unit.budget.descend(call.at)?;
    unit.budget.spend(1);
    let object_count = usize::from(unit.takes_object(id)).min(call.operands.len());
    let (object, values) = call.operands.split_at(object_count);
    let Some(function) = deduce(unit, id, values, call)? else {
        return Ok(None);
    };
    let own = &unit.functions[function];
    if values.len() > own.defaults.len()
        || own.defaults.iter().skip(values.len()).any(Option::is_none)
    {
        return Ok(None);
    }
    let mut sequences = Vec::new();
    match (object.first(), &own.object) {
        (Some(object), Some(this)) if !matches!(object.form, Form::Absent) => {
            if this.extra_qualifiers(&object.ty).is_none() {
                return Ok(None);
            }
            sequences.push(Some(Sequence::to_object(this.clone())));
        }
        (Some(_), _) => sequences.push(None),
        (None, _) => {}
    }
    for (parameter, value) in own.signature.clone().parameters.iter().zip(values) {
        let Some(sequence) = sequences::find(
            builder,
            value,
            &parameter.ty,
            call.user_conversions,
            call.at,
        )?
        else {
            return Ok(None);
        };
        sequences.push(Some(sequence));
    }
    Ok(Some(Candidate {
        function,
        sequences,
    }))
}

/// The function that a declaration gives once any template arguments have been deduced from `values`.
fn deduce(
    unit: &mut Unit<'_>,
    id: ItemId,
    values: &[Operand],
    call: Call<'_>,
) -> Result<Option<Id<Function>>> {
    let pattern = signatures::pattern(unit, id)?;
    let is_template = unit.item(id).template_head.is_some();
    let has_too_many = values.len() > pattern.parameters.len() && !pattern.is_variadic();
    if has_too_many || (call.arguments.is_some() && !is_template) {
        return Ok(None);
    }
    if is_template {
        open_classes(unit, values, call.at);
    }
    let given = templates::grouped(unit, id, call.arguments.unwrap_or_default())?;
    let mut deduction = Deduction::new(&unit.classes, given);
    if !deduction.calls(&pattern.parameters, values) {
        check_function_packs(unit, id, &pattern.parameters, values, call.at)?;
        return Ok(None);
    }
    // A `std::initializer_list<T>` deduces its `T` from each item of a list in braces.
    for (parameter, value) in pattern.parameters.iter().zip(values) {
        if let Form::List(items) = &value.form
            && let Some(element) = lists::element_type(unit, &parameter.ty)
            && !items
                .iter()
                .all(|item| deduction.call(&element, &item.value))
        {
            return Ok(None);
        }
    }
    let deduced = deduction.found;
    functions::declared_by(unit, id, deduced, call.at).map(Some)
}

/// Refuses a template whose deduction may have failed only because a parameter is like `R (*)(A...)`.
fn check_function_packs(
    unit: &Unit<'_>,
    id: ItemId,
    parameters: &[signatures::Parameter],
    values: &[Operand],
    at: At,
) -> Result<()> {
    let tokens = unit.tokens;
    let open = unit.item(id).parameter_list(tokens);
    let has_inner_pack = (open + 1..tokens.skip(open) - 2)
        .any(|it| tokens.text(it) == "..." && tokens.text(it + 1) == ")");
    let are_functions = |(parameter, value): (&signatures::Parameter, &Operand)| {
        parameter.ty.is_pattern()
            && parameter.ty.layers().any(Type::is_function)
            && value.ty.pointed_function().is_some()
    };
    if has_inner_pack && parameters.iter().zip(values).any(are_functions) {
        return Err(Failure::refused(
            at,
            "deducing a pack from a pointer to a function",
        ));
    }
    Ok(())
}

/// Finds the bases of the classes that the operands are or point to. One that cannot be opened has none.
pub fn open_classes(unit: &mut Unit<'_>, operands: &[Operand], at: At) {
    for operand in operands {
        if let Some(class) = operand.ty.target().unwrap_or(&operand.ty).class() {
            let _ = classes::open(unit, class, at);
        }
    }
}

fn is_better(unit: &mut Unit<'_>, a: &Candidate, b: &Candidate) -> bool {
    let compare =
        |(a, b): (&Option<Sequence>, &Option<Sequence>)| Some(a.as_ref()?.compare(b.as_ref()?));
    let orders: Vec<_> = a
        .sequences
        .iter()
        .zip(&b.sequences)
        .filter_map(compare)
        .collect();
    if orders.iter().any(|order| order.is_ne()) {
        return !orders.contains(&Ordering::Greater);
    }
    let [own, other] = [a, b].map(|it| unit.item_of(it.function));
    let count = a.sequences.len();
    // A class's own function hides one that `using` brings from a base.
    let owners = [a, b].map(|it| unit.owner(unit.functions[it.function].item));
    let [own_signature, other_signature] = [a, b].map(|it| &unit.functions[it.function].signature);
    if let [Some(own_class), Some(other_class)] = owners
        && own_class != other_class
        && own.template_head.is_some() == other.template_head.is_some()
        && own_signature.agrees_with(other_signature)
    {
        return bases::distance(&unit.classes, own_class, other_class).is_some();
    }
    match (own.template_head.is_some(), other.template_head.is_some()) {
        (true, true) => partial_ordering::is_more_specialized(unit, a.function, b.function, count),
        // A program's own definition replaces CUDA's.
        (false, false) => {
            unit.tokens.is_built_in(other.name_at) && !unit.tokens.is_built_in(own.name_at)
        }
        (is_template, _) => !is_template,
    }
}

pub fn no_overload(unit: &Unit<'_>, name: &str, items: &[ItemId], call: Call<'_>) -> Failure {
    if !items.is_empty() && !items.iter().any(|&id| unit.is_for_device(id)) {
        return Failure::invalid(
            call.at,
            format!("`{name}` is a host function; declare it `__device__` to call it here"),
        );
    }
    let objects = usize::from(items.first().is_some_and(|&id| unit.takes_object(id)));
    let types: Vec<_> = call
        .operands
        .iter()
        .skip(objects)
        .map(|operand| describe_operand(unit, operand))
        .collect();
    Failure::invalid(
        call.at,
        format!("no `{name}` takes the arguments `({})`", types.join(", ")),
    )
}
