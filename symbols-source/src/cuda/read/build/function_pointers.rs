//! Pointers to functions, which OpenCL C lacks.
//!
//! Such a pointer is a number of 64 bits: a hash of the function's name and parameters. So it is a constant, the host can
//! keep it, and it means the same in every build of the source. A call through one goes to the *dispatcher* for its type,
//! which compares it with each function of that type whose address the unit takes.
//!
//! ```text
//! int (*step)(int) = twice;      int call(ulong to, int a) { if (to == 0x8f3c…) return twice(a); …; fault }
//! out[0] = step(5);              out[0] = call(step, 5);
//! ```

use std::rc::Rc;

use xxhash_rust::xxh3::xxh3_64;

use super::Builder;
use super::operand::{Entity, Form, Operand};
use crate::cuda::failure::{Cause, Failure, Result, absent_if};
use crate::cuda::read::parse::names::Named;
use crate::cuda::read::unit::deduction::Deduction;
use crate::cuda::read::unit::describe::{describe_function, title};
use crate::cuda::read::unit::functions::Function;
use crate::cuda::read::unit::scopes::ItemId;
use crate::cuda::read::unit::types::{Argument, FunctionType, Kind, Type};
use crate::cuda::read::unit::{Unit, classes, functions, signatures, templates};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{Expr, FunctionId};
use crate::layout::Scalar;
use crate::syntax::{Id, Value};

/// What a unit does with pointers to functions.
#[derive(Default)]
pub struct FunctionPointers {
    pub(super) targets: Vec<Target>,
    pub(super) dispatchers: Vec<Dispatcher>,
}

/// A function whose address is taken.
#[derive(Clone)]
pub(super) struct Target {
    pub function: Id<Function>,
    pub ty: Rc<FunctionType>,
    pub address: u64,
    title: String,
}

/// The function that calls through pointers of one type go to.
#[derive(Clone)]
pub(super) struct Dispatcher {
    pub ty: Rc<FunctionType>,
    pub output: FunctionId,
    /// The first call that needs it.
    pub at: At,
    /// The function that has that call.
    pub caller: Id<Function>,
}

/// The functions that a name stands for, until the type that it is given to picks one.
pub struct Overloads {
    items: Vec<ItemId>,
    arguments: Vec<Argument>,
}

impl FunctionPointers {
    /// A number that grows whenever the dispatchers must be written again.
    pub fn size(&self) -> usize {
        self.targets.len() + self.dispatchers.len()
    }

    /// The name of the function whose address this number is.
    pub fn name_of(&self, number: i128) -> Option<String> {
        let mut targets = self.targets.iter();
        let target = targets.find(|it| i128::from(it.address) == number)?;
        Some(target.title.clone())
    }
}

/// The value of a function's name that is not called.
pub fn named(builder: &mut Builder<'_, '_>, named: &Named<'_>) -> Result<Operand> {
    let unit = &mut *builder.unit;
    let mut items = named.functions();
    items.retain(|&id| unit.is_for_device(id) && !unit.is_specialization(id));
    if items.is_empty() {
        let message = format!(
            "`{}` is a host function, so device code cannot point to it",
            named.name
        );
        return Err(Failure::invalid(named.at, message));
    }
    for &id in &items {
        let flags = unit.item(id).flags;
        if flags.is_kernel {
            return Err(Failure::refused(named.at, "a pointer to a kernel"));
        }
        if unit.owner(id).is_some() && !flags.is_static {
            return Err(Failure::refused(named.at, "a pointer to a member"));
        }
    }
    let overloads = Overloads {
        items,
        arguments: named.arguments.clone().unwrap_or_default(),
    };
    match select(builder, &overloads, None, named.at)? {
        Some(only) => address_of(builder, only, named.at),
        None => Ok(Operand::rvalue(Kind::Void, Expr::unevaluated())
            .with_form(Form::Overloads(overloads.into()))),
    }
}

/// The one function among the overloads that has this type, or that there is at all.
fn select(
    builder: &mut Builder<'_, '_>,
    overloads: &Overloads,
    wanted: Option<&FunctionType>,
    at: At,
) -> Result<Option<Id<Function>>> {
    let mut found = Vec::new();
    for &id in &overloads.items {
        let unit = &mut *builder.unit;
        if unit.item(id).template_head.is_none() && !overloads.arguments.is_empty() {
            continue;
        }
        let pattern = signatures::pattern(unit, id)?;
        let given = templates::grouped(unit, id, &overloads.arguments)?;
        let mut deduction = Deduction::new(&unit.classes, given);
        let types = wanted.iter().flat_map(|it| &it.parameters);
        for (parameter, ty) in pattern.parameters.iter().zip(types) {
            deduction.exactly(&parameter.ty.unqualified(), ty);
        }
        let deduced = deduction.found;
        let made = functions::declared_by(unit, id, deduced, at);
        let Some(function) = absent_if(made, Cause::Invalid)? else {
            continue;
        };
        let ty = type_of(builder, function, at)?;
        if wanted.is_none_or(|wanted| *wanted == ty) && !found.contains(&function) {
            found.push(function);
        }
    }
    // A plain function is better than a template's instantiation.
    let is_plain =
        |&function: &Id<Function>| builder.unit.item_of(function).template_head.is_none();
    if wanted.is_some() && found.iter().any(is_plain) {
        found.retain(is_plain);
    }
    match found[..] {
        [only] => Ok(Some(only)),
        _ => Ok(None),
    }
}

/// The function that some overloads, or a lambda with no captures, give to a pointer of the type `to`. If `to` is itself
/// a function's type, it is the one that a reference is to be bound to.
pub fn converted(
    builder: &mut Builder<'_, '_>,
    operand: &Operand,
    to: &Type,
    at: At,
) -> Result<Option<Id<Function>>> {
    let Kind::Function(wanted) = &to.target().unwrap_or(to).kind else {
        return Ok(None);
    };
    match &operand.form {
        Form::Overloads(overloads) => select(builder, overloads, Some(wanted), at),
        _ if to.is_function() => Ok(None),
        _ => of_lambda(builder, operand, Some(wanted), at),
    }
}

/// The function of a lambda with no captures, if the operand is one. A generic lambda needs the type that is wanted.
pub fn of_lambda(
    builder: &mut Builder<'_, '_>,
    operand: &Operand,
    wanted: Option<&FunctionType>,
    at: At,
) -> Result<Option<Id<Function>>> {
    let unit = &*builder.unit;
    let is_bare_lambda = |&class: &Id<_>| {
        let own: &classes::Class = &unit.classes[class];
        own.captures.is_some() && matches!(&own.body, Some(Ok(body)) if body.fields.is_empty())
    };
    let Some(class) = operand.ty.class().filter(is_bare_lambda) else {
        return Ok(None);
    };
    let overloads = Overloads {
        items: classes::members_named(unit, class, "()"),
        arguments: Vec::new(),
    };
    select(builder, &overloads, wanted, at)
}

fn type_of(builder: &mut Builder<'_, '_>, function: Id<Function>, at: At) -> Result<FunctionType> {
    let result = builder.result_of(function, at)?;
    let parameters = &builder.unit.functions[function].signature.parameters;
    Ok(FunctionType {
        result,
        parameters: parameters.iter().map(|it| it.ty.unqualified()).collect(),
    })
}

pub fn address_of(
    builder: &mut Builder<'_, '_>,
    function: Id<Function>,
    at: At,
) -> Result<Operand> {
    let ty = Rc::new(type_of(builder, function, at)?);
    let unit = &mut *builder.unit;
    let mut targets = unit.function_pointers.targets.iter();
    let address = match targets.find(|target| target.function == function) {
        Some(known) => known.address,
        None => new_address(unit, function),
    };
    let title = title(unit, function);
    let targets = &mut unit.function_pointers.targets;
    if !builder.mode.is_unevaluated && targets.iter().all(|target| target.address != address) {
        targets.push(Target {
            function,
            ty: ty.clone(),
            address,
            title,
        });
    }
    let ty = Type::from(Kind::Function(ty));
    let pointer = Operand::known(ty.pointer(), Value::Integer(address.into(), Scalar::ULong));
    Ok(Operand {
        entity: Some(Entity::of(ty).into()),
        ..pointer.with_form(Form::Function)
    })
}

/// Snapshots and hosts keep these numbers, so what is hashed must not change.
fn new_address(unit: &Unit<'_>, function: Id<Function>) -> u64 {
    let mut name = describe_function(unit, function);
    if unit.item_of(function).flags.is_static {
        name += &format!(" in unit {}", unit.index());
    }
    // Lambdas have one name, and so can the members of classes in different blocks. Their order would not tell them
    // apart in a later build, so the functions around them and their text do.
    let item = unit.item_of(function);
    let scopes = unit.scopes.outwards(unit.functions[function].scope);
    let around: Vec<_> = scopes.filter_map(|it| unit.scopes[it].function).collect();
    for &outer in &around {
        name += &format!(" in {}", describe_function(unit, outer));
    }
    if let Some(open) = item.body
        && (item.flags.is_lambda || !around.is_empty())
    {
        for at in item.name_at..unit.tokens.skip(open) {
            name.push(' ');
            name += unit.tokens.text(at);
        }
    }
    let targets = &unit.function_pointers.targets;
    loop {
        let address = xxh3_64(name.as_bytes());
        if address != 0 && targets.iter().all(|target| target.address != address) {
            return address;
        }
        name.push('\'');
    }
}
