//! Implicit conversion sequences: whether an operand can initialise a parameter, and how good that conversion is.
//!
//! Nothing is built here. `overloads` compares the sequences, and `conversions` carries out the chosen one.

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
    /// The sequence goes through a constructor or a conversion function.
    UserDefined,
}

/// Which constructors and conversion functions may be used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UserConversions {
    None,
    Implicit,
    Explicit,
}

#[derive(Clone)]
pub struct Sequence {
    pub rank: Rank,
    /// The last standard conversion of the sequence.
    standard: Standard,
    /// The constructor or the conversion function of a user-defined conversion, unless that is ambiguous.
    pub through: Option<Id<Function>>,
    reference: Option<Bound>,
    /// Whether it makes a `std::initializer_list`, which is better than any other sequence.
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
    /// This conversion is worse than any other of its rank.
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

/// A reference that a sequence binds.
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
        if self.target.unqualified() != other.target.unqualified()
            && self.is_rvalue.or(other.is_rvalue).is_some()
        {
            return by_kind;
        }
        let has_theirs = self.target.extra_qualifiers(&other.target).is_some();
        let they_have_ours = other.target.extra_qualifiers(&self.target).is_some();
        by_kind.then(has_theirs.cmp(&they_have_ours))
    }
}

impl Sequence {
    fn plain(standard: Standard) -> Self {
        Self {
            rank: standard.rank,
            standard,
            through: None,
            reference: None,
            makes_list: false,
        }
    }

    /// The sequence for the object of a member function. The members of a class and of its bases rank alike.
    pub fn to_object(ty: Type) -> Self {
        Self {
            reference: Some(Bound {
                target: ty,
                is_rvalue: None,
            }),
            ..Self::plain(Standard::EXACT)
        }
    }

    /// Orders two sequences, so that the better one is less.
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
    let gained = to.extra_qualifiers(from)?;
    match (&from.kind, &to.kind) {
        (Kind::Pointer(from), Kind::Pointer(inner)) => {
            let more = qualification(from, inner)?;
            (more == 0 || to.is_const).then_some(gained + more)
        }
        _ => (from.unqualified() == to.unqualified()).then_some(gained),
    }
}

fn standard(unit: &mut Unit<'_>, operand: &Operand, to: &Type) -> Option<Standard> {
    let from = operand.ty.decayed();
    Some(match (&from.kind, &to.kind) {
        _ if from == to.unqualified() => Standard::EXACT,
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
            None if to.kind == Kind::Void => {
                Standard::to_base(usize::MAX, to.extra_qualifiers(from)?)
            }
            None if matches!(operand.form, Form::Text(_)) && from.unqualified() == **to => {
                Standard::of(Rank::Conversion)
            }
            None => Standard::to_base(
                upcasts::distance(unit, from, to)?,
                to.extra_qualifiers(from)?,
            ),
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
    user_conversions: UserConversions,
    at: At,
) -> Result<Option<Sequence>> {
    if let Kind::Reference { is_rvalue, .. } = to.kind {
        return to_reference(builder, operand, to, is_rvalue, user_conversions, at);
    }
    if let Form::List(items) = &operand.form {
        return from_list(builder, items, to, user_conversions, at);
    }
    if function_pointers::converted(builder, operand, to, at)?.is_some() {
        return Ok(Some(Sequence::plain(Standard::EXACT)));
    }
    match standard(builder.unit, operand, to) {
        Some(standard) => Ok(Some(Sequence::plain(standard))),
        None => through_function(builder, operand, to, user_conversions, at),
    }
}

fn to_reference(
    builder: &mut Builder<'_, '_>,
    operand: &Operand,
    to: &Type,
    is_rvalue: bool,
    user_conversions: UserConversions,
    at: At,
) -> Result<Option<Sequence>> {
    let target = to.referred();
    let takes_temporary = is_rvalue || (target.is_const && !target.is_volatile);
    let bound = |sequence| Sequence {
        reference: Some(Bound {
            target: target.clone(),
            is_rvalue: Some(is_rvalue != target.is_function()),
        }),
        ..sequence
    };
    if target.is_function() {
        let binds = operand.own_type() == target
            || function_pointers::converted(builder, operand, target, at)?.is_some();
        return Ok(binds.then(|| bound(Sequence::plain(Standard::EXACT))));
    }
    let levels = upcasts::distance(builder.unit, &operand.ty, target);
    if (levels.is_some() || target.unqualified() == operand.ty.unqualified()) && !operand.is_list()
    {
        let suits_category = if operand.is_lvalue {
            !is_rvalue
        } else {
            takes_temporary
        };
        let binds = suits_category && target.extra_qualifiers(&operand.ty).is_some();
        let standard = levels.map_or(Standard::EXACT, |levels| Standard::to_base(levels, 0));
        return Ok(binds.then(|| bound(Sequence::plain(standard))));
    }
    if !takes_temporary {
        return through_function(builder, operand, to, user_conversions, at);
    }
    let Some(sequence) = find(builder, operand, target, user_conversions, at)? else {
        return Ok(None);
    };
    // A conversion function can give an lvalue, which an rvalue reference does not take.
    if let Some(function) = sequence.through
        && is_rvalue
        && operand.ty.class().is_some()
    {
        let result = Operand::returned(&builder.result_of(function, at)?, Expr::unevaluated());
        if result.is_lvalue && result.ty.unqualified() == target.unqualified() {
            return Ok(None);
        }
    }
    Ok(Some(bound(sequence)))
}

fn from_list(
    builder: &mut Builder<'_, '_>,
    items: &[ListItem],
    to: &Type,
    user_conversions: UserConversions,
    at: At,
) -> Result<Option<Sequence>> {
    if let Some(element) = lists::element_type(builder.unit, to) {
        let mut worst = Rank::Exact;
        for item in items {
            let Some(sequence) = find(
                builder,
                &item.value,
                &element,
                UserConversions::Implicit,
                at,
            )?
            else {
                return Ok(None);
            };
            worst = worst.max(sequence.rank);
        }
        return Ok(Some(Sequence {
            makes_list: true,
            ..Sequence::plain(Standard::of(worst))
        }));
    }
    let only = match items {
        [item] if item.designator.is_none() => Some(&item.value),
        _ => None,
    };
    if to.class().is_none() && !to.is_array() {
        return match only {
            Some(only) => find(builder, only, to, user_conversions, at),
            None => Ok(items.is_empty().then(|| Sequence::plain(Standard::EXACT))),
        };
    }
    let initializer = Initializer::Copy(Operand::list(items.to_vec()));
    let tried = initializers::initial(&mut builder.unevaluated(), to, initializer, at);
    if absent_if(tried, Cause::Invalid)?.is_none() || user_conversions == UserConversions::None {
        return Ok(None);
    }
    let is_copy = only.is_some_and(|only| only.ty.unqualified() == to.unqualified());
    let rank = if is_copy || to.is_array() {
        Rank::Exact
    } else {
        Rank::UserDefined
    };
    Ok(Some(Sequence::plain(Standard::of(rank))))
}

/// The sequence through a constructor of `to`, or a conversion function of the operand.
fn through_function(
    builder: &mut Builder<'_, '_>,
    operand: &Operand,
    to: &Type,
    user_conversions: UserConversions,
    at: At,
) -> Result<Option<Sequence>> {
    if user_conversions == UserConversions::None {
        return Ok(None);
    }
    let call = Call {
        user_conversions: UserConversions::None,
        ..Call::new(at, std::slice::from_ref(operand))
    };
    // Each function that would do, with the sequence from its result.
    let mut found: Vec<(Candidate, Sequence)> = Vec::new();
    if let Some(class) = to.class()
        && classes::open(builder.unit, class, at).is_ok()
    {
        let mut constructors = bases::constructors(builder.unit, class);
        constructors.retain(|&id| !builder.unit.item(id).flags.is_explicit);
        if let Some(candidate) = overloads::choose(builder, &constructors, call)? {
            found.push((candidate, Sequence::plain(Standard::EXACT)));
        }
    }
    for id in conversion_functions(builder.unit, &operand.ty, user_conversions, at)? {
        let Some(candidate) = overloads::choose(builder, &[id], call)? else {
            continue;
        };
        let result = Operand::returned(
            &builder.result_of(candidate.function, at)?,
            Expr::unevaluated(),
        );
        let Some(sequence) = find(builder, &result, to, UserConversions::None, at)? else {
            continue;
        };
        // An explicit one must give the very type.
        if sequence.rank == Rank::Exact || !builder.unit.item(id).flags.is_explicit {
            found.push((candidate, sequence));
        }
    }
    Ok(best_user_defined(&found))
}

/// The sequence through the best of these functions, each of which has the conversion of its result.
fn best_user_defined(found: &[(Candidate, Sequence)]) -> Option<Sequence> {
    let is_better = |own: usize, other: usize| {
        let (own_call, own_result) = &found[own];
        let (other_call, other_result) = &found[other];
        let by_argument = match (&own_call.sequences[0], &other_call.sequences[0]) {
            (Some(a), Some(b)) => a.compare(b),
            _ => Ordering::Equal,
        };
        by_argument.then(own_result.compare(other_result)).is_lt()
    };
    let is_best =
        |&own: &usize| (0..found.len()).all(|other| other == own || is_better(own, other));
    let best = (0..found.len()).find(is_best);
    // An ambiguous conversion still counts, and is an error only if it is used.
    let (_, result) = found.get(best.unwrap_or(0))?;
    Some(Sequence {
        rank: Rank::UserDefined,
        through: best.map(|best| found[best].0.function),
        ..result.clone()
    })
}

pub fn conversion_functions(
    unit: &mut Unit<'_>,
    ty: &Type,
    user_conversions: UserConversions,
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
        // A conversion function of a derived class hides those of its bases to the same type.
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
    all.retain(|&id| {
        user_conversions == UserConversions::Explicit || !unit.item(id).flags.is_explicit
    });
    let mut items = all.iter().map(|&id| unit.item(id));
    match items.find(|item| item.template_head.is_some()) {
        Some(item) => Err(Failure::refused(
            item.name_at,
            "a conversion function that is a template",
        )),
        None => Ok(all),
    }
}
