//! Makes a function's automatic variables, and arranges for their destruction.
//!
//! An object whose bytes must not move gets the named return value optimisation: if every `return` gives it, it is made
//! at the address of the function's result. The later statements have not been read yet, so their tokens decide that.

use std::rc::Rc;

use crate::cuda::failure::Result;
use crate::cuda::read::build::initializers::{Initial, Initializer};
use crate::cuda::read::build::operand::{Entity, Operand};
use crate::cuda::read::build::{
    Builder, construction, conversions, destruction, initializers, results,
};
use crate::cuda::read::unit::globals::Declaration;
use crate::cuda::read::unit::layouts;
use crate::cuda::read::unit::types::{Kind, Type};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::extension::Extension;
use crate::cuda::tree::{Expr, Stmt, Variable};

/// Adds the statements that make the variable, and returns its value.
pub fn define(
    builder: &mut Builder<'_, '_>,
    own: Declaration<'_>,
    initializer: Initializer,
    statements: &mut Vec<Stmt>,
) -> Result<Operand> {
    let Declaration {
        title,
        flags,
        ty,
        align_bytes,
        at,
        ..
    } = own;
    let announced = builder.frame.announced.take().filter(|&(own, _)| own == at);
    let mut initial = match initializer {
        Initializer::Default if !ty.is_reference() => Initial::Nothing,
        initializer => initializers::initial(builder, &ty, initializer, at)?,
    };
    let ty = initial.complete(ty);
    layouts::layout(builder.unit, &ty, at)?;
    let name = announced.map_or_else(|| builder.local_name(title), |(_, name)| name);
    let variable = Rc::new(Variable {
        align_bytes,
        at,
        ..Variable::automatic(name, builder.unit.lower_object(&ty))
    });
    let is_result = !flags.is_constexpr
        && align_bytes.is_none()
        && results::stays_in_place(builder.unit, &ty, at)?
        && is_always_returned(builder, &ty, at);
    if is_result {
        return named_result(builder, ty, initial, at, statements);
    }
    let place = Operand::lvalue(ty.clone(), Expr::variable(&variable));
    if flags.is_constexpr {
        initial = note_constant(builder, &variable, initial, at)?;
    }
    let constant = initial.constant_of(builder.unit, &ty);
    statements.extend(declare(builder, &variable, &place, initial, at)?);
    let destruction = destruction::destroy(builder, place.clone(), at)?;
    statements.extend(destruction::deferred(builder, destruction));
    Ok(Operand {
        constant,
        ..Operand::automatic(&ty, place.expr)
    })
}

/// The statements that declare and initialise a variable, and that destroy the temporaries whose lives it extends.
fn declare(
    builder: &mut Builder<'_, '_>,
    variable: &Rc<Variable>,
    place: &Operand,
    initial: Initial,
    at: At,
) -> Result<Vec<Stmt>> {
    let mut extension = Extension::default();
    let mut statements = Vec::new();
    if let Initial::Nothing = initial {
        statements.push(Stmt::declare(variable, None));
        let place = place.clone();
        let by_default = construction::initialize(builder, place, Initializer::Default, at)?;
        statements.extend(by_default);
    } else if let Some(call) = initial.construction() {
        statements.push(Stmt::declare(variable, None));
        let call = extension.of_construction(call);
        statements.push(call.with_first_operand(place.expr.clone().address()).into());
    } else {
        let initial = initializers::to_expr(builder, initial, &place.ty, at)?;
        let initial = extension.of_initial_value(&initial, place.ty.is_reference());
        statements.push(Stmt::declare(variable, Some(initial)));
    }
    statements.extend(extension.deferred);
    Ok(statements)
}

/// Makes a variable in the place of the function's result.
fn named_result(
    builder: &mut Builder<'_, '_>,
    ty: Type,
    initial: Initial,
    at: At,
    statements: &mut Vec<Stmt>,
) -> Result<Operand> {
    builder.frame.has_named_result = true;
    let place = results::place(builder, &ty);
    match initial {
        Initial::Nothing => statements.extend(construction::initialize(
            builder,
            place.clone(),
            Initializer::Default,
            at,
        )?),
        initial => statements.push(construction::store(builder, place.clone(), initial, at)?),
    }
    let entity = Entity {
        ty,
        is_automatic: true,
        is_result: true,
    };
    Ok(Operand {
        entity: Some(entity.into()),
        ..place
    })
}

/// Lets constants read a `constexpr` variable.
fn note_constant(
    builder: &mut Builder<'_, '_>,
    variable: &Rc<Variable>,
    initial: Initial,
    at: At,
) -> Result<Initial> {
    match initial {
        Initial::Value(value) if builder.unit.stored_number(&value.ty).is_some() => {
            return conversions::try_evaluate(builder, value, at).map(Initial::Value);
        }
        Initial::Value(Operand { ref expr, .. }) | Initial::Braces(ref expr, _) => {
            builder.unit.constants.add_object(variable, expr.clone());
        }
        Initial::Nothing => {}
    }
    Ok(initial)
}

/// Whether the variable that is named at `at` lives to the function's end, and every `return` after it gives it.
fn is_always_returned(builder: &Builder<'_, '_>, ty: &Type, at: At) -> bool {
    let tokens = builder.unit.tokens;
    let Some(function) = builder.frame.function else {
        return false;
    };
    let result = &builder.unit.functions[function].result;
    let end = builder.frame.body_end;
    let returns_it =
        |exit: At| [0, 1, 2].map(|it| tokens.text(exit + it)) == ["return", tokens.text(at), ";"];
    // The other `return`s may all be those of lambdas, so only the last statement can tell what `auto` is.
    let is_result_type = result.unqualified() == ty.unqualified()
        || (result.kind == Kind::Parameter(Type::AUTO) && returns_it(end - 3));
    let mut exits = (at..end)
        .filter(|&it| matches!(tokens.text(it), "return" | "goto"))
        .peekable();
    // The initialiser has been read with the name meaning an ordinary variable, and a later declaration could hide it.
    let end_of_declaration = tokens.find(at, &[";"]);
    let is_named_otherwise = |it: At| {
        tokens.text(it) == tokens.text(at)
            && (it < end_of_declaration || tokens.is_plainly_declared(it))
    };
    is_result_type
        && tokens.find(at, &[]) == end
        && exits.peek().is_some()
        && exits.all(returns_it)
        && !(at + 1..end).any(is_named_otherwise)
}
