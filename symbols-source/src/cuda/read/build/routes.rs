//! Implicit conversion sequences, here called routes: whether there is one, and how good it is.

use std::cmp::Ordering;

use super::initializers::Initializer;
use super::operand::{Form, ListItem, Operand};
use super::overloads::{Call, Candidate};
use super::{Builder, function_pointers, initializers, lists, overloads, upcasts};
use crate::cuda::failure::{Cause, Failure, Result, absent_if};
use crate::cuda::read::unit::functions::Function;
use crate::cuda::read::unit::scopes::ItemId;
use crate::cuda::read::unit::types::{Kind, Number, Type};
use crate::cuda::read::unit::{Unit, bases, classes, signatures};
use crate::cuda::skim::items::CONVERSION;
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::Expr;
use crate::syntax::Id;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Exact,
    Promotion,
    Conversion,
    /// It goes through a constructor or a conversion function.
    Custom,
}

/// Which constructors and conversion functions may be used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Custom {
    None,
    Implicit,
    Explicit,
}

#[derive(Clone)]
pub struct Route {
    pub rank: Rank,
    /// Its last standard conversion.
    standard: Standard,
    /// A custom route has none if it is ambiguous.
    pub through: Option<Id<Function>>,
    reference: Option<Bound>,
    /// Whether it makes a `std::initializer_list`, which is better than any other route.
    makes_list: bool,
}

/// How good a standard conversion is. Less is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Standard {
    rank: Rank,
    /// What tells two of one rank apart, such as the number of qualifiers that a pointer gains.
    cost: u8,
}

impl Standard {
    const EXACT: Self = Self::of(Rank::Exact);
    /// It is worse than any other of its rank.
    const POINTER_TO_BOOL: Self = Self {
        rank: Rank::Conversion,
        cost: u8::MAX,
    };

    /// A nearer base is better than a farther one, and `void` is the farthest.
    fn to_base(levels: usize, qualifiers: u8) -> Self {
        Self {
            rank: Rank::Conversion,
            cost: 3 * levels.min(80) as u8 + qualifiers,
        }
    }

    const fn of(rank: Rank) -> Self {
        Self { rank, cost: 0 }
    }
}

/// A reference that a route binds.
#[derive(Clone)]
struct Bound {
    target: Type,
    /// `None` for the object of a member function, which is neither kind. A function prefers an lvalue reference, so for
    /// one this is the other way round.
    is_rvalue: Option<bool>,
}

impl Bound {
    /// An rvalue reference is better than an lvalue reference, and then fewer qualifiers are better than more.
    fn compare(&self, other: &Self) -> Ordering {
        let by_kind = other
            .is_rvalue
            .zip(self.is_rvalue)
            .map_or(Ordering::Equal, |(theirs, own)| theirs.cmp(&own));
        if self.target.bare() != other.target.bare() && self.is_rvalue.or(other.is_rvalue).is_some()
        {
            return by_kind;
        }
        let has_theirs = self.target.excess(&other.target).is_some();
        let they_have_ours = other.target.excess(&self.target).is_some();
        by_kind.then(has_theirs.cmp(&they_have_ours))
    }
}

impl Route {
    fn plain(standard: Standard) -> Self {
        Self {
            rank: standard.rank,
            standard,
            through: None,
            reference: None,
            makes_list: false,
        }
    }

    /// That of the object of a member function. Those of a class and of its bases rank alike.
    pub fn to_object(ty: Type) -> Self {
        Self {
            reference: Some(Bound {
                target: ty,
                is_rvalue: None,
            }),
            ..Self::plain(Standard::EXACT)
        }
    }

    /// The better one is less.
    pub fn compare(&self, other: &Self) -> Ordering {
        if self.makes_list != other.makes_list {
            return other.makes_list.cmp(&self.makes_list);
        }
        if self.rank != other.rank || self.through != other.through {
            return self.rank.cmp(&other.rank);
        }
        let by_binding = match (&self.reference, &other.reference) {
            (Some(own), Some(theirs)) => own.compare(theirs),
            _ => Ordering::Equal,
        };
        self.standard.cmp(&other.standard).then(by_binding)
    }
}

/// How many qualifiers a pointer gains, if that is all that changes.
fn qualification(from: &Type, to: &Type) -> Option<u8> {
    let gained = to.excess(from)?;
    match (&from.kind, &to.kind) {
        (Kind::Pointer(from), Kind::Pointer(inner)) => {
            let more = qualification(from, inner)?;
            (more == 0 || to.is_const).then_some(gained + more)
        }
        _ => (from.bare() == to.bare()).then_some(gained),
    }
}

fn standard(unit: &mut Unit<'_>, operand: &Operand, to: &Type) -> Option<Standard> {
    let from = operand.ty.decayed();
    Some(match (&from.kind, &to.kind) {
        _ if from == to.bare() => Standard::EXACT,
        (_, Kind::Pointer(_) | Kind::Null) if operand.is_null() => Standard::of(Rank::Conversion),
        (Kind::Pointer(_), Kind::Number(Number::Bool)) => Standard::POINTER_TO_BOOL,
        (Kind::Class(_), Kind::Class(_)) => {
            Standard::to_base(upcasts::distance(unit, &from, to)?, 0)
        }
        (Kind::Pointer(from), Kind::Pointer(to)) => match qualification(from, to) {
            Some(gained) => Standard {
                rank: Rank::Exact,
                cost: gained,
            },
            None if to.kind == Kind::Void => Standard::to_base(usize::MAX, to.excess(from)?),
            None if matches!(operand.form, Form::Text(_)) && from.bare() == **to => {
                Standard::of(Rank::Conversion)
            }
            None => Standard::to_base(upcasts::distance(unit, from, to)?, to.excess(from)?),
        },
        (kind, &Kind::Number(to)) => {
            let is_fixed_enum = matches!(kind, Kind::Enum(id) if unit.enums[*id].is_fixed);
            match unit.arithmetic(&from)? {
                Number::Float if to == Number::Double => Standard::of(Rank::Promotion),
                stored if stored == to && is_fixed_enum => Standard::of(Rank::Promotion),
                stored if stored.promoted() == to => Standard {
                    rank: Rank::Promotion,
                    cost: is_fixed_enum.into(),
                },
                _ => Standard::of(Rank::Conversion),
            }
        }
        _ => return None,
    })
}

/// How the operand would initialise a parameter of the type `to`.
pub fn find(
    builder: &mut Builder<'_, '_>,
    operand: &Operand,
    to: &Type,
    custom: Custom,
    at: At,
) -> Result<Option<Route>> {
    if let Kind::Reference { is_rvalue, .. } = to.kind {
        return to_reference(builder, operand, to, is_rvalue, custom, at);
    }
    if let Form::List(items) = &operand.form {
        return from_list(builder, items, to, custom, at);
    }
    if function_pointers::converted(builder, operand, to, at)?.is_some() {
        return Ok(Some(Route::plain(Standard::EXACT)));
    }
    match standard(builder.unit, operand, to) {
        Some(standard) => Ok(Some(Route::plain(standard))),
        None => through_function(builder, operand, to, custom, at),
    }
}

fn to_reference(
    builder: &mut Builder<'_, '_>,
    operand: &Operand,
    to: &Type,
    is_rvalue: bool,
    custom: Custom,
    at: At,
) -> Result<Option<Route>> {
    let target = to.referred();
    let takes_temporary = is_rvalue || (target.is_const && !target.is_volatile);
    let bound = |route| Route {
        reference: Some(Bound {
            target: target.clone(),
            is_rvalue: Some(is_rvalue != target.is_function()),
        }),
        ..route
    };
    if target.is_function() {
        let binds = operand.own_type() == target
            || function_pointers::converted(builder, operand, target, at)?.is_some();
        return Ok(binds.then(|| bound(Route::plain(Standard::EXACT))));
    }
    let levels = upcasts::distance(builder.unit, &operand.ty, target);
    if (levels.is_some() || target.bare() == operand.ty.bare()) && !operand.is_list() {
        let suits_category = if operand.is_lvalue {
            !is_rvalue
        } else {
            takes_temporary
        };
        let binds = suits_category && target.excess(&operand.ty).is_some();
        let standard = levels.map_or(Standard::EXACT, |levels| Standard::to_base(levels, 0));
        return Ok(binds.then(|| bound(Route::plain(standard))));
    }
    if !takes_temporary {
        return through_function(builder, operand, to, custom, at);
    }
    let Some(route) = find(builder, operand, target, custom, at)? else {
        return Ok(None);
    };
    // A conversion function can give an lvalue, which an rvalue reference does not take.
    if let Some(function) = route
        .through
        .filter(|_| is_rvalue && operand.ty.class().is_some())
    {
        let result = Operand::returned(&builder.result_of(function, at)?, Expr::unevaluated());
        if result.is_lvalue && result.ty.bare() == target.bare() {
            return Ok(None);
        }
    }
    Ok(Some(bound(route)))
}

fn from_list(
    builder: &mut Builder<'_, '_>,
    items: &[ListItem],
    to: &Type,
    custom: Custom,
    at: At,
) -> Result<Option<Route>> {
    if let Some(element) = lists::element_type(builder.unit, to) {
        let mut worst = Rank::Exact;
        for item in items {
            let Some(route) = find(builder, &item.value, &element, Custom::Implicit, at)? else {
                return Ok(None);
            };
            worst = worst.max(route.rank);
        }
        return Ok(Some(Route {
            makes_list: true,
            ..Route::plain(Standard::of(worst))
        }));
    }
    let only = match items {
        [
            ListItem {
                designator: None,
                value,
            },
        ] => Some(value),
        _ => None,
    };
    if to.class().is_none() && !to.is_array() {
        return match only {
            Some(only) => find(builder, only, to, custom, at),
            None => Ok(items.is_empty().then(|| Route::plain(Standard::EXACT))),
        };
    }
    let initializer = Initializer::Copy(Operand::list(items.to_vec()));
    let tried = initializers::initial(&mut builder.unevaluated(), to, initializer, at);
    if absent_if(tried, Cause::Invalid)?.is_none() || custom == Custom::None {
        return Ok(None);
    }
    let is_copy = only.is_some_and(|only| only.ty.bare() == to.bare());
    Ok(Some(Route::plain(Standard::of(
        if is_copy || to.is_array() {
            Rank::Exact
        } else {
            Rank::Custom
        },
    ))))
}

/// The route through a constructor of `to`, or a conversion function of the operand.
fn through_function(
    builder: &mut Builder<'_, '_>,
    operand: &Operand,
    to: &Type,
    custom: Custom,
    at: At,
) -> Result<Option<Route>> {
    if custom == Custom::None {
        return Ok(None);
    }
    let call = Call {
        custom: Custom::None,
        ..Call::new(at, std::slice::from_ref(operand))
    };
    // Each function that would do, with the route from its result.
    let mut found: Vec<(Candidate, Route)> = Vec::new();
    if let Some(class) = to.class()
        && classes::open(builder.unit, class, at).is_ok()
    {
        let mut constructors = bases::constructors(builder.unit, class);
        constructors.retain(|&id| !builder.unit.item(id).flags.is_explicit);
        if let Some(candidate) = overloads::choose(builder, &constructors, call)? {
            found.push((candidate, Route::plain(Standard::EXACT)));
        }
    }
    for id in conversion_functions(builder.unit, &operand.ty, custom, at)? {
        let Some(candidate) = overloads::choose(builder, &[id], call)? else {
            continue;
        };
        let result = Operand::returned(
            &builder.result_of(candidate.function, at)?,
            Expr::unevaluated(),
        );
        let Some(route) = find(builder, &result, to, Custom::None, at)? else {
            continue;
        };
        // An explicit one must give the very type.
        if route.rank == Rank::Exact || !builder.unit.item(id).flags.is_explicit {
            found.push((candidate, route));
        }
    }
    let order = |(a, a_rest): &(Candidate, Route), (b, b_rest): &(Candidate, Route)| {
        let first = a.routes[0].as_ref().zip(b.routes[0].as_ref());
        first
            .map_or(Ordering::Equal, |(a, b)| a.compare(b))
            .then(a_rest.compare(b_rest))
    };
    let best = found.iter().find(|own| {
        found
            .iter()
            .all(|other| std::ptr::eq(*own, other) || order(own, other).is_lt())
    });
    // One that is ambiguous still counts, and is an error only if it is used.
    let through = best.map(|(candidate, _)| candidate.function);
    Ok(best.or(found.first()).map(|(_, route)| Route {
        rank: Rank::Custom,
        through,
        ..route.clone()
    }))
}

pub fn conversion_functions(
    unit: &mut Unit<'_>,
    ty: &Type,
    custom: Custom,
    at: At,
) -> Result<Vec<ItemId>> {
    let Some(class) = ty
        .class()
        .filter(|&class| classes::open(unit, class, at).is_ok())
    else {
        return Ok(Vec::new());
    };
    let mut all = Vec::new();
    let mut results = Vec::new();
    for (own, _) in bases::ancestors(&unit.classes, class) {
        // One of a derived class hides those of its bases to the same type.
        let hidden = results.len();
        for id in classes::members_named(unit, own, CONVERSION) {
            let result =
                signatures::converted_type(unit, &unit.item(id), unit.scopes[id].scope).ok();
            if result.is_none() || !results[..hidden].contains(&result) {
                all.push(id);
                results.push(result);
            }
        }
    }
    all.retain(|&id| custom == Custom::Explicit || !unit.item(id).flags.is_explicit);
    match all
        .iter()
        .map(|&id| unit.item(id))
        .find(|item| item.head.is_some())
    {
        Some(item) => Err(Failure::refused(
            item.name_at,
            "a conversion function that is a template",
        )),
        None => Ok(all),
    }
}
