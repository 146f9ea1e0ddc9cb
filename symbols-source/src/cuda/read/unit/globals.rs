//! Variables that outlive a call: symbols, constants, tables and shared memory.

use std::rc::Rc;

use super::scopes::{Declared, Found, ItemId};
use super::types::{Kind, Type};
use super::{Unit, constants, definitions, halves, layouts, lookup, textures};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::naming;
use crate::cuda::read::build::initializers::{Initial, Initializer};
use crate::cuda::read::build::operand::Operand;
use crate::cuda::read::build::{Builder, initializers};
use crate::cuda::read::parse::{Parser, declarators, expressions};
use crate::cuda::skim::items::{Flags, Item, What};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{Expr, ExprKind, Global, Storage, Variable};

/// The widest access that CUDA has, and the alignment that it gives shared memory for the sake of that.
const VECTOR_BYTES: usize = 16;

/// What a variable's declaration says of it, up to the initialiser.
pub struct Declaration<'a> {
    /// For a static variable, this is the name that the host knows it by.
    pub title: &'a str,
    /// What other units know a function's `static` variable by, if it is theirs too.
    pub key: Option<String>,
    pub flags: Flags,
    pub ty: Type,
    pub align_bytes: Option<usize>,
    pub at: At,
}

/// Reads a variable of a namespace, or a static one of a class. An instance of a template has `arguments`, such as `<int>`.
pub fn outer_variable(parser: &mut Parser<'_, '_>, id: ItemId, arguments: &str) -> Result<Found> {
    let tokens = parser.cursor.tokens;
    let unit = &mut *parser.builder.unit;
    let Declared {
        item, scope: home, ..
    } = unit.scopes[id];
    let Item {
        flags, name_at: at, ..
    } = item;
    let is_definition = |&other: &ItemId| {
        unit.item(other).what == What::Variable && !unit.item(other).flags.is_extern
    };
    if flags.is_extern
        && let Some(other) = unit
            .scopes
            .items(home, item.name)
            .into_iter()
            .find(is_definition)
    {
        return lookup::resolve(unit, other);
    }
    let title = &format!("{}{}{arguments}", unit.scopes.path(home), item.name);
    let (specifiers, declarator) = declarators::of_item(parser, &item)?;
    let align_bytes = declarator.placement(&specifiers).align_bytes;
    let align_bytes = align_bytes.max(declarator.ty.typedef_align_bytes());
    let mut own = Declaration {
        title,
        key: None,
        flags,
        ty: declarator.ty,
        align_bytes,
        at,
    };
    let unit = &mut *parser.builder.unit;
    if let Some((other, scope)) = definitions::of_member(unit, id) {
        let value = tokens.find(other.name_at, &["=", "{", ",", ";"]);
        if matches!(tokens.text(value), "=" | "{") {
            parser.cursor.at = value;
            parser.builder.scope = scope;
        }
    }
    if flags.is_shared || flags.is_per_thread {
        return shared_variable(
            unit,
            Declaration {
                title: item.name,
                ..own
            },
        )
        .map(Found::Value);
    }
    let is_on_device = flags.is_device || flags.is_constant;
    if (is_on_device || own.ty.class().is_some())
        && let Some(texture) = textures::of_symbol(unit, title, &own.ty, at)
    {
        return Ok(Found::Value(texture));
    }
    if !is_on_device && !flags.is_constexpr && !own.ty.is_const {
        let message = format!(
            "`{title}` is a host variable; declare it `__device__` or `__constant__` to use it in a kernel"
        );
        return Err(Failure::invalid(at, message));
    }
    if flags.is_extern && parser.cursor.peek() != "=" {
        return extern_variable(unit, own).map(Found::Value);
    }
    // Its initialiser can point to it.
    if is_on_device && item.head.is_none() && !own.ty.is_pattern() {
        let early = Variable::new(
            unit.identifiers.next(title),
            unit.lower_object(&own.ty),
            Storage::Static,
        );
        let early = Operand::lvalue(own.ty.clone(), Expr::variable(&early.into()));
        unit.scopes[id].meaning = Some(Ok(Found::Value(early)));
    }
    let initializer =
        parser.in_mode(|mode| mode.wants_constant = true, expressions::initializer)?;
    own.ty = initializers::variable_type(parser.builder.unit, flags, own.ty, &initializer, at)?;
    static_variable(&mut parser.builder, own, initializer).map(Found::Value)
}

/// A variable that Rust or another unit defines.
fn extern_variable(unit: &mut Unit<'_>, own: Declaration<'_>) -> Result<Operand> {
    layouts::layout(unit, own.ty.innermost(), own.at)?;
    let name = unit.identifiers.fresh(own.title, true);
    let variable = Rc::new(Variable {
        at: own.at,
        ..Variable::new(name, unit.lower_object(&own.ty), Storage::Static)
    });
    let operand = Operand::lvalue(
        own.ty,
        halves::cast_if_rusts(unit, own.title, Expr::variable(&variable)),
    );
    let marker = if own.flags.is_constant {
        "__constant__"
    } else {
        "__device__"
    };
    unit.output().globals.push(Global {
        variable,
        linkage: Some("extern"),
        marker: Some(marker),
        initial: None,
    });
    Ok(operand)
}

/// Defines a symbol or a table. A constant number that is no symbol needs no definition. The builder is in no function.
pub fn static_variable(
    builder: &mut Builder<'_, '_>,
    own: Declaration<'_>,
    initializer: Initializer,
) -> Result<Operand> {
    let Declaration {
        title,
        key,
        flags,
        ty,
        align_bytes,
        at,
    } = own;
    let is_symbol = flags.is_device || flags.is_constant || !ty.is_const;
    if ty.is_reference() {
        return Err(Failure::refused(at, "a reference that is a global"));
    }
    builder.mode.wants_constant = true;
    let initial = initializers::initial(builder, &ty, initializer, at)?;
    let ty = initial.complete(ty);
    layouts::layout(builder.unit, &ty, at)?;
    let mut initial = match initial {
        Initial::Nothing if !is_symbol => {
            let what = "a constant whose value is given in another declaration";
            return Err(Failure::refused(at, what));
        }
        Initial::Nothing => None,
        initial => Some(initial_value(builder, initial, &ty, at)?),
    };
    let is_fixed = ty.is_const && !ty.is_volatile;
    let number = builder.unit.stored(&ty).filter(|_| is_fixed);
    let constant = match (initial.as_ref().map(|it| &it.kind), number) {
        (Some(ExprKind::Constant(value)), Some(number)) => value.convert(number.scalar()),
        _ => None,
    };
    if let Some(value) = constant.filter(|_| !is_symbol) {
        return Ok(Operand::known(ty, value));
    }
    let unit = &mut *builder.unit;
    let marker = is_symbol.then_some(if flags.is_constant || ty.is_const {
        "__constant__"
    } else {
        "__device__"
    });
    let lowered = if is_symbol {
        unit.lower_object(&ty)
    } else {
        unit.lower(&ty)
    };
    let mut linkage = (flags.is_static || !is_symbol).then_some("static");
    let name = match key {
        None => unit.identifiers.fresh(title, true),
        Some(key) => {
            // The first unit defines it.
            let count = unit.program.common_statics.len();
            let number = *unit.program.common_statics.entry(key).or_insert(count);
            linkage = (number < count).then_some("extern");
            initial = initial.filter(|_| linkage.is_none());
            naming::encoded(&format!("v{number}"), title)
        }
    };
    let variable = Rc::new(Variable {
        align_bytes,
        at,
        ..Variable::new(name, lowered, Storage::Static)
    });
    let operand = Operand {
        constant,
        ..Operand::lvalue(ty, Expr::variable(&variable))
    };
    // The host can change a symbol that is only `const`.
    if let Some(initial) = initial
        .clone()
        .filter(|_| is_fixed && (!is_symbol || flags.is_constexpr))
    {
        unit.constants.add_object(&variable, initial);
    }
    unit.output().globals.push(Global {
        variable,
        linkage,
        marker,
        initial,
    });
    Ok(operand)
}

/// What C takes after the `=` of a variable that no code sets.
fn initial_value(
    builder: &mut Builder<'_, '_>,
    initial: Initial,
    ty: &Type,
    at: At,
) -> Result<Expr> {
    let expr = initializers::to_expr(builder, initial, ty, at)?;
    let unit = &mut *builder.unit;
    let known = constants::initializer(unit, &expr, &unit.lower_object(ty), at)?;
    known.ok_or_else(|| {
        Failure::refused(
            at,
            "a global or `static` variable whose initial value is no constant",
        )
    })
}

/// A `__shared__` variable. A pass gives it to the functions that name it.
pub fn shared_variable(unit: &mut Unit<'_>, own: Declaration<'_>) -> Result<Operand> {
    if own.flags.is_extern {
        return dynamic_shared_variable(unit, own);
    }
    let Declaration {
        title,
        ty,
        mut align_bytes,
        at,
        ..
    } = own;
    // NVIDIA's OpenCL starts this memory at an odd word, where CUDA's arrays can be read a vector at a time.
    let layout = layouts::layout(unit, &ty, at)?;
    if layout.size_bytes >= VECTOR_BYTES && layout.align_bytes < VECTOR_BYTES {
        align_bytes = align_bytes.max(Some(VECTOR_BYTES));
    }
    // A kernel declares the variables of other units' functions too. Only the header's are the same in all of them.
    let name = if unit.tokens.is_built_in(at) {
        naming::encoded("b", title).into()
    } else {
        unit.program.names.name(title)
    };
    let storage = if own.flags.is_per_thread {
        Storage::PerThread
    } else {
        Storage::Shared
    };
    let variable = Variable {
        align_bytes,
        at,
        ..Variable::new(name, unit.lower_object(&ty), storage)
    };
    Ok(Operand::lvalue(ty, Expr::variable(&variable.into())))
}

/// All `extern __shared__` variables are views of one memory.
fn dynamic_shared_variable(unit: &mut Unit<'_>, own: Declaration<'_>) -> Result<Operand> {
    let natural_bytes = layouts::layout(unit, own.ty.innermost(), own.at)?.align_bytes;
    if natural_bytes.max(own.align_bytes.unwrap_or(1)) > VECTOR_BYTES {
        return Err(Failure::refused(
            own.at,
            "`extern __shared__` memory that is aligned to more than 16 bytes",
        ));
    }
    let memory = Expr::variable(&Variable::dynamic_shared());
    let view = match &own.ty.kind {
        Kind::Array(element, None) => memory.cast(unit.lower(&element.pointer())),
        _ => memory.cast(unit.lower(&own.ty.pointer())).dereference(),
    };
    Ok(Operand::lvalue(own.ty, view))
}
