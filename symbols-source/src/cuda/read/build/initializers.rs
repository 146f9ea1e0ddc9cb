//! What an initialiser comes to: a value, a call of a constructor, or one of C's lists in braces.

use super::aggregates::Items;
use super::operand::{Form, ListItem, Operand};
use super::overloads::Call;
use super::sequences::{Rank, UserConversions};
use super::special_members::Operation;
use super::{
    Builder, aggregates, calls, construction, conversions, copying, destruction, lists, overloads,
    places, results, special_members, upcasts,
};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::unit::classes::Class;
use crate::cuda::read::unit::describe::describe;
use crate::cuda::read::unit::scopes::ItemId;
use crate::cuda::read::unit::types::{Kind, Number, Type};
use crate::cuda::read::unit::{Unit, access, bases, deduction, layouts};
use crate::cuda::skim::items::{CONSTRUCTOR, Flags};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::Expr;
use crate::syntax::{Id, Value};

/// An initialiser as it is written.
#[derive(Clone)]
pub enum Initializer {
    Default,
    /// `= value`, `= {...}` or `{...}`.
    Copy(Operand),
    /// `(values)`.
    Direct(Vec<Operand>),
}

/// An initialiser once it has been checked against the type of its object.
pub enum Initial {
    Nothing,
    Value(Operand),
    /// C's initialiser in braces or a string, with the number of elements that it gives an array.
    Braces(Expr, usize),
}

/// How an initialiser is written.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    Equals,
    Parentheses,
    Braces,
}

impl Initial {
    /// The call that makes the object in its place, if one does.
    pub fn construction(&self) -> Option<&Expr> {
        let Self::Value(value) = self else {
            return None;
        };
        match &value.form {
            Form::Constructed(call) => Some(call),
            _ => None,
        }
    }

    /// The type, with the length that this gives an array that has none.
    pub fn complete(&self, ty: Type) -> Type {
        match (&ty.kind, self) {
            (Kind::Array(element, None), &Self::Braces(_, length)) => element.array(Some(length)),
            (Kind::Array(_, None), Self::Value(array)) => {
                array.ty.with_qualifiers(ty.is_const, ty.is_volatile)
            }
            _ => ty,
        }
    }

    /// The value that a variable of this type keeps for good.
    pub fn constant_of(&self, unit: &Unit<'_>, ty: &Type) -> Option<Value> {
        match self {
            Self::Value(value)
                if unit.stored_number(ty).is_some() && ty.is_const && !ty.is_volatile =>
            {
                value.constant
            }
            _ => None,
        }
    }
}

/// The refusal of `auto x = {1}`, which C++ makes an `initializer_list`.
pub fn list_for_auto(at: At) -> Failure {
    Failure::refused(at, "an `auto` that is given `=` and a list in braces")
}

/// The type of the variable that is named at `at`, with any `auto` deduced.
pub fn variable_type(
    unit: &Unit<'_>,
    flags: Flags,
    mut ty: Type,
    initializer: &Initializer,
    at: At,
) -> Result<Type> {
    if ty.is_pattern() {
        let has_equals = || unit.tokens.text(unit.tokens.find(at, &["=", "{"])) == "=";
        let value = match initializer {
            Initializer::Copy(value) if value.is_list() && has_equals() => {
                return Err(list_for_auto(at));
            }
            Initializer::Copy(Operand {
                form: Form::List(items),
                ..
            }) if items.len() == 1 => Some(&items[0].value),
            Initializer::Copy(value) => Some(value),
            Initializer::Direct(values) => values.first(),
            Initializer::Default => None,
        };
        let deduced = value.and_then(|value| deduction::deduce_auto(&unit.classes, &ty, value));
        ty = deduced
            .ok_or_else(|| Failure::refused(at, "an `auto` that is not deduced from one value"))?;
    }
    Ok(ty.add_qualifiers(flags.is_constexpr, false))
}

pub fn initial(
    builder: &mut Builder<'_, '_>,
    ty: &Type,
    initializer: Initializer,
    at: At,
) -> Result<Initial> {
    let _level = builder.unit.budget.descend(at)?;
    let style = match &initializer {
        Initializer::Direct(_) => Style::Parentheses,
        Initializer::Copy(value) if !value.is_list() => Style::Equals,
        _ => Style::Braces,
    };
    let items: Items = match initializer {
        Initializer::Default if !construction::is_needed(builder, ty, at)? => {
            return Ok(Initial::Nothing);
        }
        Initializer::Default => Items::new(),
        Initializer::Direct(values) => values.into_iter().map(ListItem::from).collect(),
        Initializer::Copy(Operand {
            form: Form::List(items),
            ..
        }) if !ty.is_reference() || items.len() == 1 => items.into(),
        Initializer::Copy(value) if ty.is_reference() => {
            let address = conversions::initial_value(builder, value, ty, at)?;
            return Ok(Initial::Value(Operand::rvalue(
                ty.referred().pointer(),
                address,
            )));
        }
        Initializer::Copy(value) if ty.is_array() && matches!(value.form, Form::Constructed(_)) => {
            return Ok(Initial::Value(value));
        }
        Initializer::Copy(value)
            if aggregates::is_text_for(ty, &value)
                || (ty.class().is_some() && value.ty.class() == ty.class()) =>
        {
            Items::from([value.into()])
        }
        Initializer::Copy(value) => {
            return conversions::convert(builder, value, ty, UserConversions::Implicit, at)
                .map(Initial::Value);
        }
    };
    match ty.kind {
        Kind::Class(class) => of_class(builder, ty, class, items, style, at),
        Kind::Array(..) => aggregates::from_list(builder, ty, items, at),
        _ => of_scalar(builder, ty, items, at),
    }
}

fn of_scalar(
    builder: &mut Builder<'_, '_>,
    ty: &Type,
    mut items: Items,
    at: At,
) -> Result<Initial> {
    let Some(ListItem { designator, value }) = items.pop_front() else {
        let zero = Operand::known(Number::Int, Value::int(0));
        let ty = ty.unqualified();
        let zero = if builder.unit.stored_number(&ty).is_some() {
            conversions::to_number(builder.unit, zero, &ty)
        } else {
            let null = zero.expr.cast(builder.unit.lower(&ty));
            Operand::rvalue(ty, null)
        };
        return Ok(Initial::Value(zero));
    };
    if designator.is_some() || !items.is_empty() {
        return Err(Failure::invalid(
            at,
            format!("`{}` takes one value", describe(builder.unit, ty)),
        ));
    }
    if ty.is_reference() {
        return initial(builder, ty, Initializer::Copy(value), at);
    }
    conversions::convert(builder, value, ty, UserConversions::Explicit, at).map(Initial::Value)
}

fn of_class(
    builder: &mut Builder<'_, '_>,
    ty: &Type,
    class: Id<Class>,
    mut items: Items,
    style: Style,
    at: At,
) -> Result<Initial> {
    layouts::body(builder.unit, class, at)?;
    if special_members::is_sfinae_probe(builder) && style == Style::Parentheses && items.is_empty()
    {
        special_members::check(builder, class, Operation::Default, at)?;
        special_members::check(builder, class, Operation::Destroy, at)?;
        return Ok(Initial::Value(Operand::rvalue(
            ty.unqualified(),
            Expr::unevaluated(),
        )));
    }
    let constructors = bases::constructors(builder.unit, class);
    // Empty braces prefer a default constructor to one that takes a list.
    if style == Style::Braces
        && (!items.is_empty() || special_members::lacks_default_constructor(builder.unit, class))
        && let Some(object) =
            lists::object(builder, class, &constructors, items.make_contiguous(), at)?
    {
        return Ok(Initial::Value(object));
    }
    if let [only] = items.make_contiguous() {
        // A constructor may take the derived class itself.
        let is_sliced = constructors.is_empty()
            && upcasts::distance(builder.unit, &only.value.ty, ty).is_some();
        if is_sliced || only.value.ty.class() == Some(class) {
            access::check_base(builder, &only.value.ty, ty, at)?;
            let value = upcasts::to_base(builder, only.value.clone(), class, at)?;
            return copy(builder, class, value, style, at).map(Initial::Value);
        }
    }
    if constructors.is_empty() && (style != Style::Parentheses || items.is_empty()) {
        return aggregates::from_list(builder, ty, items, at);
    }
    let values = items.into_iter().map(|item| item.value).collect();
    by_constructor(builder, ty, class, &constructors, values, at)
}

/// Makes an object by the constructor that takes these values, or else by what stands in for an implicit one.
fn by_constructor(
    builder: &mut Builder<'_, '_>,
    ty: &Type,
    class: Id<Class>,
    constructors: &[ItemId],
    mut values: Vec<Operand>,
    at: At,
) -> Result<Initial> {
    let call = Call::new(at, &values);
    let mut chosen = overloads::choose(builder, constructors, call)?;
    // The default copy constructor takes an object of a derived class, unless another takes it as it is.
    if let [only] = &values[..]
        && upcasts::distance(builder.unit, &only.ty, ty).is_some()
    {
        chosen = chosen.filter(|candidate| candidate.worst_rank() == Rank::Exact);
    }
    match chosen {
        // A global can do without a default constructor that does nothing.
        Some(chosen)
            if !values.is_empty()
                || builder.frame.function.is_some()
                || construction::is_needed(builder, ty, at)? =>
        {
            construction::by_function(builder, class, chosen.function, values, at)
                .map(Initial::Value)
        }
        // A template may be asking whether the class has a default constructor.
        None if values.is_empty()
            && builder.mode.is_unevaluated
            && !has_defaulted_constructor(builder, class) =>
        {
            Err(Failure::invalid(
                at,
                "this class has no default constructor",
            ))
        }
        _ if values.is_empty() => aggregates::from_list(builder, ty, Items::new(), at),
        None if values.len() == 1 => {
            conversions::convert(builder, values.remove(0), ty, UserConversions::Explicit, at)
                .map(Initial::Value)
        }
        _ => {
            let name = describe(builder.unit, &ty.unqualified());
            Err(overloads::no_overload(
                builder.unit,
                &name,
                constructors,
                call,
            ))
        }
    }
}

/// Whether the class declares `Name() = default;`.
fn has_defaulted_constructor(builder: &Builder<'_, '_>, class: Id<Class>) -> bool {
    let unit = &*builder.unit;
    let takes_nothing = |id: ItemId| {
        let open = unit.item(id).parameter_list(unit.tokens);
        matches!(unit.tokens.text(open + 1), ")" | "void")
    };
    let defaulted = copying::defaulted(unit, class, CONSTRUCTOR);
    defaulted.into_iter().any(takes_nothing)
}

/// Makes an object from another of its class.
fn copy(
    builder: &mut Builder<'_, '_>,
    class: Id<Class>,
    mut value: Operand,
    style: Style,
    at: At,
) -> Result<Operand> {
    if matches!(value.form, Form::Constructed(_)) {
        return Ok(value);
    }
    let body = layouts::body(builder.unit, class, at)?;
    let ty = Kind::Class(class).into();
    let may_be_explicit = style != Style::Equals;
    if special_members::is_sfinae_probe(builder) && !value.is_temporary() {
        let own = copying::own_constructor(builder, class, &value, may_be_explicit, at)?;
        if own.is_none_or(|it| builder.unit.item_of(it).template_head.is_none()) {
            let operation = Operation::Construct {
                from: &value,
                may_be_explicit,
            };
            special_members::check(builder, class, operation, at)?;
            special_members::check(builder, class, Operation::Destroy, at)?;
            return Ok(Operand::rvalue(ty, Expr::unevaluated()));
        }
    }
    let stays_in_place = results::stays_in_place(builder.unit, &ty, at)?;
    // Any such object that could be taken over has been constructed.
    if value.is_temporary() && body.needs_destruction {
        let address = places::address(builder, &value, at)?;
        value = Operand::lvalue(value.ty, address.dereference()).expiring();
    }
    if !value.is_temporary() {
        if let Some(copier) = copying::own_constructor(builder, class, &value, may_be_explicit, at)?
        {
            return calls::invoke(builder, copier, vec![value], at);
        }
        if body.has_inner_copying {
            return copying::copy_members(builder, class, value, at);
        }
    }
    let bytes = places::read(builder, &value, at)?;
    if stays_in_place {
        return construction::from_bytes(builder, &ty, bytes, at);
    }
    Ok(Operand::rvalue(ty, bytes))
}

/// What C takes after the `=` of a declaration.
pub fn to_expr(builder: &mut Builder<'_, '_>, initial: Initial, ty: &Type, at: At) -> Result<Expr> {
    match initial {
        Initial::Nothing => Ok(Expr::braces(Vec::new(), builder.unit.lower_object(ty))),
        Initial::Value(value) => destruction::taken_over(builder, &value, at),
        Initial::Braces(expr, _) => Ok(expr),
    }
}
