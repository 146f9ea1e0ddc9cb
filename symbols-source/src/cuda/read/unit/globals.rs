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
use crate::cuda::skim::items::{Flags, ItemKind};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{self, Expr, ExprKind, Global, Storage, Variable};

/// The widest access that CUDA has, and the alignment that it gives shared memory for the sake of that.
const VECTOR_BYTES: usize = 16;

/// What a variable's declaration says of it, up to the initialiser.
pub struct Declaration<'a> {
    /// For a static variable, this is the name that the host knows it by.
    pub title: &'a str,
    /// The key by which all units know a function's `static` variable, if they share it.
    pub key: Option<String>,
    pub flags: Flags,
    pub ty: Type,
    pub align_bytes: Option<usize>,
    pub at: At,
}

/// Reads a variable of a namespace, or a static one of a class. An instantiation of a template has `arguments`, such as `<int>`.
pub fn outer_variable(parser: &mut Parser<'_, '_>, id: ItemId, arguments: &str) -> Result<Found> {
    let unit = &mut *parser.builder.unit;
    if let Some(definition) = definition_of_extern(unit, id) {
        return lookup::resolve(unit, definition);
    }
    let item = unit.item(id);
    let path = unit.scopes.path(unit.scopes[id].scope);
    let title = format!("{path}{}{arguments}", item.name);
    let (specifiers, declarator) = declarators::of_item(parser, &item)?;
    let align_bytes = declarator.placement(&specifiers).align_bytes;
    let own = Declaration {
        title: &title,
        key: None,
        flags: item.flags,
        align_bytes: align_bytes.max(declarator.ty.typedef_align_bytes()),
        ty: declarator.ty,
        at: item.name_at,
    };
    move_to_outer_initializer(parser, id);
    define_outer(parser, id, own).map(Found::Value)
}

/// The unit's own definition of a variable that is declared `extern`, if it has one.
fn definition_of_extern(unit: &Unit<'_>, id: ItemId) -> Option<ItemId> {
    let Declared { item, scope, .. } = unit.scopes[id];
    if !item.flags.is_extern {
        return None;
    }
    let is_definition = |&other: &ItemId| {
        let other = unit.item(other);
        other.kind == ItemKind::Variable && !other.flags.is_extern
    };
    let namesakes = unit.scopes.items(scope, item.name);
    namesakes.into_iter().find(is_definition)
}

/// Moves the parser to the initialiser of a static member, if that stands outside the class.
fn move_to_outer_initializer(parser: &mut Parser<'_, '_>, id: ItemId) {
    let tokens = parser.cursor.tokens;
    let Some((definition, scope)) = definitions::of_member(parser.builder.unit, id) else {
        return;
    };
    let value = tokens.find(definition.name_at, &["=", "{", ",", ";"]);
    if matches!(tokens.text(value), "=" | "{") {
        parser.cursor.at = value;
        parser.builder.scope = scope;
    }
}

/// Defines the variable in the storage that its keywords ask for. The cursor is at its initialiser.
fn define_outer(
    parser: &mut Parser<'_, '_>,
    id: ItemId,
    mut own: Declaration<'_>,
) -> Result<Operand> {
    let unit = &mut *parser.builder.unit;
    let item = unit.item(id);
    let Declaration {
        title, flags, at, ..
    } = own;
    if flags.is_shared || flags.is_per_thread {
        let unqualified = Declaration {
            title: item.name,
            ..own
        };
        return shared_variable(unit, unqualified);
    }
    let is_on_device = flags.is_device || flags.is_constant;
    if (is_on_device || own.ty.class().is_some())
        && let Some(texture) = textures::of_symbol(unit, title, &own.ty, at)
    {
        return Ok(texture);
    }
    if !is_on_device && !flags.is_constexpr && !own.ty.is_const {
        let message = format!(
            "`{title}` is a host variable; declare it `__device__` or `__constant__` to use it in a kernel"
        );
        return Err(Failure::invalid(at, message));
    }
    if flags.is_extern && parser.cursor.peek() != "=" {
        return extern_variable(unit, own);
    }
    // The initialiser can point to the variable, so the name gets a meaning before that is read.
    if is_on_device && item.template_head.is_none() && !own.ty.is_pattern() {
        let name = unit.spellings.ordinary.next(title);
        let early = Variable::new(name, unit.lower_object(&own.ty), Storage::Static);
        let early = Operand::lvalue(own.ty.clone(), Expr::variable(&early.into()));
        unit.scopes[id].meaning = Some(Ok(Found::Value(early)));
    }
    let initializer =
        parser.in_mode(|mode| mode.wants_constant = true, expressions::initializer)?;
    own.ty = initializers::variable_type(parser.builder.unit, flags, own.ty, &initializer, at)?;
    static_variable(&mut parser.builder, own, initializer)
}

/// A variable that Rust or another unit defines.
fn extern_variable(unit: &mut Unit<'_>, own: Declaration<'_>) -> Result<Operand> {
    layouts::layout(unit, own.ty.innermost(), own.at)?;
    let name = unit.spellings.ordinary.fresh(own.title, true);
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
    mut own: Declaration<'_>,
    initializer: Initializer,
) -> Result<Operand> {
    let at = own.at;
    if own.ty.is_reference() {
        return Err(Failure::refused(at, "a reference that is a global"));
    }
    builder.mode.wants_constant = true;
    let initial = initializers::initial(builder, &own.ty, initializer, at)?;
    let is_symbol = own.flags.is_device || own.flags.is_constant || !own.ty.is_const;
    own.ty = initial.complete(own.ty);
    layouts::layout(builder.unit, &own.ty, at)?;
    let initial = match initial {
        Initial::Nothing if !is_symbol => {
            let what = "a constant whose value is given in another declaration";
            return Err(Failure::refused(at, what));
        }
        Initial::Nothing => None,
        initial => Some(initial_value(builder, initial, &own.ty, at)?),
    };

    let unit = &mut *builder.unit;
    let is_fixed = own.ty.is_const && !own.ty.is_volatile;
    let mut constant = None;
    if is_fixed
        && let Some(number) = unit.stored_number(&own.ty)
        && let Some(initial) = &initial
        && let ExprKind::Constant(value) = initial.kind
    {
        constant = value.convert(number.scalar());
    }
    if let Some(value) = constant
        && !is_symbol
    {
        return Ok(Operand::known(own.ty, value));
    }

    let global = if is_symbol {
        new_symbol(unit, &own, initial)
    } else {
        new_table(unit, &own, initial)
    };
    // The host can change a symbol that is only `const`.
    let never_changes = is_fixed && (!is_symbol || own.flags.is_constexpr);
    if let Some(initial) = &global.initial
        && never_changes
    {
        unit.constants.add_object(&global.variable, initial.clone());
    }
    let variable = Operand::lvalue(own.ty, Expr::variable(&global.variable));
    unit.output().globals.push(global);
    Ok(Operand {
        constant,
        ..variable
    })
}

/// A global that the host can reach.
fn new_symbol(unit: &mut Unit<'_>, own: &Declaration<'_>, initial: Option<Expr>) -> Global {
    let is_constant = own.flags.is_constant || own.ty.is_const;
    let marker = if is_constant {
        "__constant__"
    } else {
        "__device__"
    };
    let lowered = unit.lower_object(&own.ty);
    let global = new_global(unit, own, lowered, own.flags.is_static, initial);
    Global {
        marker: Some(marker),
        ..global
    }
}

/// A constant global that only device code can reach.
fn new_table(unit: &mut Unit<'_>, own: &Declaration<'_>, initial: Option<Expr>) -> Global {
    let lowered = unit.lower(&own.ty);
    new_global(unit, own, lowered, true, initial)
}

/// Gives a global its identifier and its linkage. Of units that share one, the first defines it.
fn new_global(
    unit: &mut Unit<'_>,
    own: &Declaration<'_>,
    lowered: tree::Type,
    is_internal: bool,
    mut initial: Option<Expr>,
) -> Global {
    let mut linkage = None;
    let name;
    if let Some(key) = &own.key {
        let shared = &mut unit.program.common_statics;
        let count = shared.len();
        let number = *shared.entry(key.clone()).or_insert(count);
        name = naming::encoded(&format!("v{number}"), own.title);
        if number < count {
            linkage = Some("extern");
            initial = None;
        }
    } else {
        name = unit.spellings.ordinary.fresh(own.title, true);
        if is_internal {
            linkage = Some("static");
        }
    }
    let variable = Rc::new(Variable {
        align_bytes: own.align_bytes,
        at: own.at,
        ..Variable::new(name, lowered, Storage::Static)
    });
    Global {
        variable,
        linkage,
        marker: None,
        initial,
    }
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
