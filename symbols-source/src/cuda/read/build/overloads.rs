//! Chooses among functions by C++'s rules.

use std::cmp::Ordering;

use super::operand::{Form, Operand};
use super::routes::{Custom, Rank, Route};
use super::{Builder, lists, routes};
use crate::cuda::failure::{Cause, Failure, Result};
use crate::cuda::read::unit::deduction::Deduction;
use crate::cuda::read::unit::describe::{describe_function, describe_operand};
use crate::cuda::read::unit::functions::Function;
use crate::cuda::read::unit::scopes::{Found, ItemId, ScopeId, Scopes};
use crate::cuda::read::unit::types::{Argument, Kind, Type};
use crate::cuda::read::unit::{Unit, bases, classes, functions, lookup, signatures, templates};
use crate::cuda::skim::items::What;
use crate::cuda::skim::tokens::At;
use crate::syntax::Id;

/// A call to resolve. For a member function other than a constructor, the first operand is the object.
#[derive(Clone, Copy)]
pub struct Call<'c> {
    pub at: At,
    pub operands: &'c [Operand],
    /// Those that are written after a template's name.
    pub arguments: Option<&'c [Argument]>,
    /// Which conversions of the program's own the operands may go through.
    pub custom: Custom,
}

impl<'c> Call<'c> {
    pub fn new(at: At, operands: &'c [Operand]) -> Self {
        Self {
            at,
            operands,
            arguments: None,
            custom: Custom::Implicit,
        }
    }
}

pub struct Candidate {
    pub function: Id<Function>,
    /// For each operand. `None` for the object of a static member function.
    pub routes: Vec<Option<Route>>,
}

impl Candidate {
    pub fn worst_rank(&self) -> Rank {
        self.routes
            .iter()
            .flatten()
            .map(|route| route.rank)
            .max()
            .unwrap_or(Rank::Exact)
    }
}

/// `None` if no function can take the operands.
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
                if failure.cause == Cause::Invalid && builder.unit.item(id).head.is_some() => {}
            Err(failure) if failure.cause == Cause::Exhausted => return Err(failure),
            Err(failure) => unread.push(failure),
        }
    }
    let unit = &mut *builder.unit;
    let best = (0..viable.len()).reduce(|best, next| {
        if is_better(unit, &viable[next], &viable[best]) {
            next
        } else {
            best
        }
    });
    if let Some(failure) = unread
        .into_iter()
        .find(|failure| could_win(unit, failure, best.map(|best| &viable[best])))
    {
        return Err(failure);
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
    // No operand has a type that is unknown, so only a custom conversion could lead to one.
    if failure.cause == Cause::Unknown {
        return best.worst_rank() == Rank::Custom;
    }
    best.worst_rank() != Rank::Exact || unit.item_of(best.function).head.is_some()
}

pub fn candidate(
    builder: &mut Builder<'_, '_>,
    id: ItemId,
    call: Call<'_>,
) -> Result<Option<Candidate>> {
    let unit = &mut *builder.unit;
    let _level = unit.budget.descend(call.at)?;
    unit.budget.spend(1);
    let (object, values) = call
        .operands
        .split_at(usize::from(unit.takes_object(id)).min(call.operands.len()));
    let pattern = signatures::pattern(unit, id)?;
    if (values.len() > pattern.parameters.len() && !pattern.is_variadic())
        || (unit.item(id).head.is_none() && call.arguments.is_some())
    {
        return Ok(None);
    }
    if unit.item(id).head.is_some() {
        open_classes(unit, values, call.at);
    }
    let given = templates::grouped(unit, id, call.arguments.unwrap_or_default())?;
    let mut deduction = Deduction::new(&unit.classes, given);
    if !deduction.calls(&pattern.parameters, values) {
        check_function_packs(unit, id, &pattern.parameters, values, call.at)?;
        return Ok(None);
    }
    for (parameter, value) in pattern.parameters.iter().zip(values) {
        if let (Some(element), Form::List(items)) =
            (lists::element_type(unit, &parameter.ty), &value.form)
            && !items
                .iter()
                .all(|item| deduction.call(&element, &item.value))
        {
            return Ok(None);
        }
    }
    let deduced = deduction.found;
    let function = functions::declared_by(unit, id, deduced, call.at)?;
    let own = &unit.functions[function];
    if values.len() > own.defaults.len()
        || own.defaults.iter().skip(values.len()).any(Option::is_none)
    {
        return Ok(None);
    }
    let mut routes = Vec::new();
    match (object.first(), &own.object) {
        (Some(object), Some(this)) if !matches!(object.form, Form::Absent) => {
            if this.excess(&object.ty).is_none() {
                return Ok(None);
            }
            routes.push(Some(Route::to_object(this.clone())));
        }
        (Some(_), _) => routes.push(None),
        (None, _) => {}
    }
    for (parameter, value) in own.signature.clone().parameters.iter().zip(values) {
        let Some(route) = routes::find(builder, value, &parameter.ty, call.custom, call.at)? else {
            return Ok(None);
        };
        routes.push(Some(route));
    }
    Ok(Some(Candidate { function, routes }))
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
    let compare = |(a, b): (&Option<Route>, &Option<Route>)| Some(a.as_ref()?.compare(b.as_ref()?));
    let orders: Vec<_> = a.routes.iter().zip(&b.routes).filter_map(compare).collect();
    if orders.iter().any(|order| order.is_ne()) {
        return !orders.contains(&Ordering::Greater);
    }
    let [own, other] = [a, b].map(|it| unit.item_of(it.function));
    let count = a.routes.len();
    // A class's own function hides one that `using` brings from a base.
    let owners = [a, b].map(|it| unit.owner(unit.functions[it.function].item));
    let [own_signature, other_signature] = [a, b].map(|it| &unit.functions[it.function].signature);
    if let [Some(own_class), Some(other_class)] = owners
        && own_class != other_class
        && own.head.is_some() == other.head.is_some()
        && own_signature.agrees_with(other_signature)
    {
        return bases::distance(&unit.classes, own_class, other_class).is_some();
    }
    match (own.head.is_some(), other.head.is_some()) {
        (true, true) => {
            let is_variadic = |unit: &mut Unit<'_>, function| {
                let id = unit.functions[function].item;
                signatures::pattern(unit, id).is_ok_and(|pattern| pattern.is_variadic())
            };
            specializes(unit, a.function, b.function, count)
                && (!specializes(unit, b.function, a.function, count)
                    || (is_variadic(unit, b.function) && !is_variadic(unit, a.function)))
        }
        // A program's own definition replaces CUDA's.
        (false, false) => {
            unit.tokens.is_built_in(other.name_at) && !unit.tokens.is_built_in(own.name_at)
        }
        (is_template, _) => !is_template,
    }
}

/// The patterns of a template's first `count` operands, each with whether it is a pack's.
fn operand_patterns(
    unit: &mut Unit<'_>,
    function: Id<Function>,
    count: usize,
) -> Option<Vec<(Type, bool)>> {
    let id = unit.functions[function].item;
    let mut types = Vec::new();
    if unit.takes_object(id) {
        let object = unit.functions[function].object.clone();
        types.push((object.unwrap_or(Kind::Dependent.into()), false));
    }
    for parameter in &signatures::pattern(unit, id).ok()?.parameters {
        let is_pack = !parameter.packs.is_empty();
        let copies = if is_pack { count } else { 1 };
        types.extend(std::iter::repeat_n((parameter.ty.clone(), is_pack), copies));
    }
    types.truncate(count);
    Some(types)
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
    let mut deduction = Deduction::new(&unit.classes, Vec::new());
    general
        .iter()
        .zip(&special)
        .all(|((general, is_general_pack), (special, is_special_pack))| {
            if *is_special_pack && !is_general_pack {
                return false;
            }
            if !general.is_pattern() && !special.is_pattern() {
                return true;
            }
            // Each element of a pack is deduced by itself.
            let mut alone = Deduction::new(&unit.classes, Vec::new());
            let deduction = if *is_general_pack {
                &mut alone
            } else {
                &mut deduction
            };
            let [bare_general, bare_special] = [general, special].map(|ty| ty.referred().bare());
            let is_alike =
                Deduction::new(&unit.classes, Vec::new()).exactly(&bare_special, &bare_general);
            deduction.exactly(&bare_general, &bare_special)
                && !(is_alike && is_looser_reference(special, general))
        })
}

fn is_looser_reference(own: &Type, other: &Type) -> bool {
    match (&own.kind, &other.kind) {
        (
            Kind::Reference {
                is_rvalue: true, ..
            },
            Kind::Reference {
                is_rvalue: false, ..
            },
        ) => true,
        (Kind::Reference { target: own, .. }, Kind::Reference { target: other, .. }) => {
            own.excess(other).is_none()
        }
        _ => false,
    }
}

/// Argument-dependent lookup: the functions of this name that the operands' types bring with them.
pub fn associated(
    builder: &mut Builder<'_, '_>,
    name: &str,
    operands: &[Operand],
    at: At,
) -> Vec<ItemId> {
    let unit = &mut *builder.unit;
    // A template is instantiated after all that the unit declares.
    let is_late = builder
        .frame
        .function
        .is_some_and(|function| functions::is_instance(unit, function));
    let before = if is_late { At::MAX } else { at };
    let mut found = Vec::new();
    for home in associated_scopes(unit, operands, at) {
        found.extend(
            unit.scopes
                .functions(home, name, before)
                .into_iter()
                .filter(|&id| unit.owner(id).is_none()),
        );
        for id in unit.scopes.items(home, name) {
            let item = unit.item(id);
            if item.what == What::Using
                && item.name_at < before
                && let Ok(Found::Functions(more)) = lookup::resolve(unit, id)
            {
                found.extend(more);
            }
        }
    }
    found
}

/// The classes and the namespaces of the operands' types, and of those types' template arguments.
fn associated_scopes(unit: &mut Unit<'_>, operands: &[Operand], at: At) -> Vec<ScopeId> {
    let mut types: Vec<_> = operands.iter().map(|operand| operand.ty.clone()).collect();
    let mut seen = Vec::new();
    let mut homes = Vec::new();
    while let Some(ty) = types.pop() {
        let scope = match ty.layers().last().map(|it| &it.kind) {
            Some(&Kind::Class(class)) if !seen.contains(&class) => {
                seen.push(class);
                let arguments = unit.classes[class]
                    .origin
                    .iter()
                    .flat_map(|(_, arguments)| arguments);
                let arguments = Argument::flattened(&arguments.cloned().collect::<Vec<_>>());
                types.extend(arguments.iter().filter_map(Argument::as_type).cloned());
                // Its friends are entered when it is opened.
                let _ = classes::open(unit, class, at);
                let bases = unit.classes[class].bases.iter();
                types.extend(bases.map(|base| Type::from(Kind::Class(base.class))));
                unit.classes[class].scope
            }
            Some(&Kind::Enum(id)) => unit.enums[id].scope,
            _ => continue,
        };
        let scopes = &unit.scopes;
        let outer_class = scopes
            .outwards(scope)
            .skip(1)
            .find(|&it| scopes[it].class.is_some());
        let namespace = scopes
            .outwards(scope)
            .find(|&it| scopes[it].is_namespace && !scopes[it].is_inline);
        let global = (namespace == Some(Scopes::BUILT_IN)).then_some(Scopes::GLOBAL);
        for home in [Some(scope), outer_class, namespace, global]
            .into_iter()
            .flatten()
            .flat_map(|it| scopes.with_inline(it))
        {
            if !homes.contains(&home) {
                homes.push(home);
            }
        }
    }
    homes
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
