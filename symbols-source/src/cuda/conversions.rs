//! Implicit conversions: whether there is one, how good it is, and its text.

use std::cmp::Ordering;

use super::code::{Expr, Form, grouped};
use super::failure::Result;
use super::functions::Function;
use super::initializers::Initializer;
use super::overloads::Call;
use super::skim::{CONSTRUCTOR, CONVERSION};
use super::tokens::At;
use super::translator::Translator;
use super::types::{Kind, Number, Type};
use crate::layout::Scalar;
use crate::syntax::{Id, Value};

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
    through: Option<Id<Function>>,
    reference: Option<Bound>,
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

    const fn of(rank: Rank) -> Self {
        Self { rank, cost: 0 }
    }
}

/// A reference that a route binds.
#[derive(Clone)]
struct Bound {
    target: Type,
    /// `None` for the object of a member function, which is neither kind.
    is_rvalue: Option<bool>,
}

impl Route {
    fn plain(standard: Standard) -> Self {
        Self {
            rank: standard.rank,
            standard,
            through: None,
            reference: None,
        }
    }

    /// That of the object of a member function.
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
        if self.rank != other.rank || self.through != other.through {
            return self.rank.cmp(&other.rank);
        }
        let references = self.reference.as_ref().zip(other.reference.as_ref());
        let by_binding = references.map_or(Ordering::Equal, |(own, theirs)| {
            let by_kind = theirs
                .is_rvalue
                .zip(own.is_rvalue)
                .map_or(Ordering::Equal, |(theirs, own)| theirs.cmp(&own));
            let (own, theirs) = (&own.target, &theirs.target);
            match own.bare() == theirs.bare() {
                true => by_kind.then(
                    own.excess(theirs)
                        .is_some()
                        .cmp(&theirs.excess(own).is_some()),
                ),
                false => by_kind,
            }
        });
        self.standard.cmp(&other.standard).then(by_binding)
    }
}

/// How many qualifiers a pointer gains, if that is all that changes.
fn qualification(from: &Type, to: &Type) -> Option<u8> {
    let gained = to.excess(from)?;
    match (&from.kind, &to.kind) {
        (Kind::Pointer(from), Kind::Pointer(inner)) => qualification(from, inner)
            .filter(|&more| more == 0 || to.is_const)
            .map(|more| gained + more),
        _ => (from.bare() == to.bare()).then_some(gained),
    }
}

impl<'a> Translator<'a> {
    fn standard(&self, value: &Expr, to: &Type) -> Option<Standard> {
        let (from, to) = (value.ty.decayed(), to.bare());
        Some(match (&from.kind, &to.kind) {
            _ if from == to => Standard::EXACT,
            (_, Kind::Pointer(_) | Kind::Null) if value.is_null() => Standard::of(Rank::Conversion),
            (Kind::Pointer(_), Kind::Number(Number::Bool)) => Standard::POINTER_TO_BOOL,
            (Kind::Pointer(from), Kind::Pointer(to)) => match qualification(from, to) {
                Some(gained) => Standard {
                    rank: Rank::Exact,
                    cost: gained,
                },
                None if to.kind == Kind::Void => Standard {
                    rank: Rank::Conversion,
                    cost: to.excess(from)?,
                },
                None if matches!(value.form, Form::Text(_)) && from.bare() == **to => {
                    Standard::of(Rank::Conversion)
                }
                None => return None,
            },
            (_, &Kind::Number(to)) => match (self.arithmetic(&from)?, &from.kind) {
                (Number::Float, _) if to == Number::Double => Standard::of(Rank::Promotion),
                (stored, Kind::Enum(id)) if stored == to && self.enums[*id].is_fixed => {
                    Standard::of(Rank::Promotion)
                }
                (stored, kind) if stored.promoted() == to => {
                    let is_fixed = matches!(kind, Kind::Enum(id) if self.enums[*id].is_fixed);
                    Standard {
                        rank: Rank::Promotion,
                        cost: is_fixed.into(),
                    }
                }
                _ => Standard::of(Rank::Conversion),
            },
            _ => return None,
        })
    }

    /// How `value` would initialise a parameter of the type `to`.
    pub fn route(
        &mut self,
        value: &Expr,
        to: &Type,
        custom: Custom,
        at: At,
    ) -> Result<Option<Route>> {
        if let Kind::Reference { target, is_rvalue } = &to.kind {
            let takes_temporary = *is_rvalue || (target.is_const && !target.is_volatile);
            let route = match target.bare() == value.ty.bare() && !value.is_list() {
                true if target.excess(&value.ty).is_some()
                    && if value.is_lvalue {
                        !is_rvalue
                    } else {
                        takes_temporary
                    } =>
                {
                    Some(Route::plain(Standard::EXACT))
                }
                true => None,
                false if takes_temporary => match self.route(value, target, custom, at)? {
                    // A conversion function can give an lvalue, which such a reference does not take.
                    Some(
                        route @ Route {
                            through: Some(function),
                            ..
                        },
                    ) if *is_rvalue && value.ty.class().is_some() => {
                        let result =
                            Expr::declared(&self.result_of(function, at)?, String::new(), false);
                        Some(route)
                            .filter(|_| !result.is_lvalue || result.ty.bare() != target.bare())
                    }
                    route => route,
                },
                false => return self.custom_route(value, to, custom, at),
            };
            let reference = Some(Bound {
                target: (**target).clone(),
                is_rvalue: Some(*is_rvalue),
            });
            return Ok(route.map(|route| Route { reference, ..route }));
        }
        match (&value.form, &to.kind) {
            (Form::List(items), Kind::Class(_) | Kind::Array(..)) => {
                let initializer = Initializer::Copy(value.clone());
                let tried = self.changed(
                    |cursor| cursor.is_unevaluated = true,
                    |this| this.initial(to, initializer, at),
                );
                let is_copy = matches!(&items[..], [(None, only)] if only.ty.bare() == to.bare());
                let rank = if is_copy || to.is_array() {
                    Rank::Exact
                } else {
                    Rank::Custom
                };
                let tried = super::templates::absent_if(tried, |cause| {
                    cause == super::failure::Cause::Invalid
                })?;
                Ok(tried
                    .filter(|_| custom != Custom::None)
                    .map(|_| Route::plain(Standard::of(rank))))
            }
            (Form::List(items), _) => match &items[..] {
                [] => Ok(Some(Route::plain(Standard::EXACT))),
                [(None, only)] => self.route(only, to, custom, at),
                _ => Ok(None),
            },
            _ => match self.standard(value, to) {
                Some(standard) => Ok(Some(Route::plain(standard))),
                None => self.custom_route(value, to, custom, at),
            },
        }
    }

    fn custom_route(
        &mut self,
        value: &Expr,
        to: &Type,
        custom: Custom,
        at: At,
    ) -> Result<Option<Route>> {
        if custom == Custom::None {
            return Ok(None);
        }
        let (operands, mut found) = (std::slice::from_ref(value), Vec::new());
        let call = Call {
            custom: Custom::None,
            ..Call::new(at, operands)
        };
        if let Some(class) = to.class().filter(|&class| self.open(class, at).is_ok()) {
            let mut items = self.members_named(class, CONSTRUCTOR);
            items.retain(|&id| !self.scopes[id].item.flags.is_explicit);
            found.extend(
                self.choose(&items, call)?
                    .map(|it| (it, Route::plain(Standard::EXACT))),
            );
        }
        for id in self.conversion_functions(&value.ty, custom, at)? {
            let Some(candidate) = self.choose(&[id], call)? else {
                continue;
            };
            let result = Expr::declared(
                &self.result_of(candidate.function, at)?,
                String::new(),
                false,
            );
            // An explicit one must give the very type.
            let is_allowed = |this: &Self, route: &Route| {
                route.rank == Rank::Exact || !this.scopes[id].item.flags.is_explicit
            };
            found.extend(
                self.route(&result, to, Custom::None, at)?
                    .filter(|it| is_allowed(self, it))
                    .map(|route| (candidate, route)),
            );
        }
        let order = |a: usize, b: usize| {
            let first = found[a].0.routes[0]
                .as_ref()
                .zip(found[b].0.routes[0].as_ref());
            first
                .map_or(Ordering::Equal, |(a, b)| a.compare(b))
                .then(found[a].1.compare(&found[b].1))
        };
        let best = (0..found.len())
            .find(|&own| (0..found.len()).all(|other| own == other || order(own, other).is_lt()));
        // One that is ambiguous still counts, and is an error only if it is used.
        let (through, last) = (
            best.map(|it| found[it].0.function),
            found.get(best.unwrap_or(0)),
        );
        Ok(last.map(|(_, route)| Route {
            rank: Rank::Custom,
            through,
            ..route.clone()
        }))
    }

    pub fn conversion_functions(
        &mut self,
        ty: &Type,
        custom: Custom,
        at: At,
    ) -> Result<Vec<super::scopes::ItemId>> {
        let Some(class) = ty.class().filter(|&class| self.open(class, at).is_ok()) else {
            return Ok(Vec::new());
        };
        let mut items = self.members_named(class, CONVERSION);
        items.retain(|&id| custom == Custom::Explicit || !self.scopes[id].item.flags.is_explicit);
        match items
            .iter()
            .map(|&id| self.scopes[id].item)
            .find(|item| item.head.is_some())
        {
            Some(item) => {
                Err(self.refuse(item.name_at, "a conversion function that is a template"))
            }
            None => Ok(items),
        }
    }

    /// Gives `value` the type `to`. For a reference, the result is what it is to refer to.
    pub fn convert(&mut self, value: Expr, to: &Type, custom: Custom, at: At) -> Result<Expr> {
        if value.is_list() {
            return self.object_from(&to.referred().bare(), Initializer::Copy(value), at);
        }
        let Some(route) = self.route(&value, to, custom, at)? else {
            return Err(self.invalid(
                at,
                format!(
                    "cannot convert `{}` to `{}`",
                    self.describe(&value.ty),
                    self.describe(to)
                ),
            ));
        };
        let target = to.referred();
        match (route.rank, route.through) {
            (Rank::Custom, Some(function)) => {
                let made = self.invoke(function, vec![value], at)?;
                self.convert(made, to, Custom::None, at)
            }
            (Rank::Custom, None) => Err(self.invalid(
                at,
                format!(
                    "there is more than one way to convert `{}` to `{}`",
                    self.describe(&value.ty),
                    self.describe(to)
                ),
            )),
            _ if to.is_reference() && value.ty.bare() == target.bare() => Ok(value),
            _ if target.class().is_some() => {
                self.object_from(&target.bare(), Initializer::Copy(value), at)
            }
            _ if value.ty.bare() == target.bare() && matches!(value.form, Form::Texture(_)) => {
                Ok(value)
            }
            _ if self.stored(target).is_some() => Ok(self.converted_number(value, &target.bare())),
            _ if value.is_null() && value.constant.is_some() => {
                Ok(Expr::rvalue(target.bare(), "0".to_owned()))
            }
            _ => Ok(Expr::rvalue(target.bare(), self.read(value, at)?)),
        }
    }

    /// The text that initialises something of the type `to`.
    pub fn argument(&mut self, value: Expr, to: &Type, custom: Custom, at: At) -> Result<String> {
        let converted = self.convert(value, to, custom, at)?;
        if to.is_reference() {
            self.address(converted, at)
        } else {
            self.read(converted, at)
        }
    }

    /// `to` is a number or an enumeration, and so is the value, unless it is a pointer.
    pub fn converted_number(&mut self, value: Expr, to: &Type) -> Expr {
        let (from, number) = (
            self.stored(&value.ty),
            self.stored(to).unwrap_or(Number::Int),
        );
        let constant = value.constant.and_then(|it| match number {
            Number::Bool => Some(Value::Integer(it.is_true().into(), Scalar::UChar)),
            _ => it.convert(number.scalar()),
        });
        let is_same = from.is_some_and(|from| {
            from.scalar() == number.scalar() && (from == Number::Bool) == (number == Number::Bool)
        });
        let saturates = from.is_some_and(|from| self.saturates(from, number));
        Expr::folded(to.clone(), constant, || match value.into_value() {
            text if is_same => text,
            text if saturates => {
                let wide = if number < Number::Int && number.scalar().is_unsigned() {
                    Number::UInt
                } else {
                    number.promoted()
                };
                self.cast(to, format!("convert_{}_sat({text})", wide.scalar().name()))
            }
            text if number == Number::Bool => format!("({} != 0)", grouped(text)),
            text => self.cast(to, text),
        })
    }

    /// NVIDIA's GPUs give the nearest integer for a real number that does not fit, and programs rely on that. Whether
    /// this conversion has to ask for it.
    pub fn saturates(&self, from: Number, to: Number) -> bool {
        !from.is_integer()
            && to.is_integer()
            && to != Number::Bool
            && !self.environment.device.has_ptx
    }

    /// The value as a condition.
    pub fn truth(&mut self, value: Expr, at: At) -> Result<Expr> {
        match self.arithmetic(&value.ty) {
            Some(number) if number.is_integer() && value.constant.is_none() => {
                Ok(Expr::rvalue(Number::Bool, value.text))
            }
            _ if value.ty.kind == Kind::Null => Ok(Expr::truth(false)),
            _ => self.convert(value, &Number::Bool.into(), Custom::Explicit, at),
        }
    }

    /// What a built-in operator sees of the value: a class goes through its conversion function.
    pub fn scalar(&mut self, value: Expr, at: At) -> Result<Expr> {
        let items = self.conversion_functions(&value.ty, Custom::Implicit, at)?;
        if items.is_empty() {
            return Ok(value);
        }
        match self.choose(&items, Call::new(at, std::slice::from_ref(&value)))? {
            Some(candidate) => self.invoke(candidate.function, vec![value], at),
            None => Ok(value),
        }
    }
}
