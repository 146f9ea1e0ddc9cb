//! What expressions mean in C++. These functions take operands that have been read, and build the tree for the result.
//!
//! | Subject | Modules |
//! |---|---|
//! | Operands | `operand`, `places`, `bit_fields` |
//! | Operators | `operators`, `assignments`, `choices`, `casts` |
//! | Choosing a function | `adl`, `overloads`, `partial_ordering`, `sequences` |
//! | Calling it | `calls`, `overloaded_operators`, `results`, `function_pointers`, `dispatchers` |
//! | Conversions | `conversions`, `upcasts` |
//! | The lives of objects | `initializers`, `aggregates`, `construction`, `copying`, `destruction`, `special_members` |
//! | What CUDA's own header cannot define | `intrinsics`, `pixels`, `boundaries`, `extremes`, `lists`, `traits` |

mod adl;
pub mod aggregates;
pub mod assignments;
pub mod bit_fields;
mod boundaries;
pub mod calls;
pub mod casts;
pub mod choices;
pub mod construction;
pub mod conversions;
pub mod copying;
pub mod destruction;
pub mod dispatchers;
pub mod extremes;
pub mod function_pointers;
pub mod initializers;
pub mod intrinsics;
mod lists;
pub mod operand;
pub mod operators;
pub mod overloaded_operators;
pub mod overloads;
mod partial_ordering;
pub mod pixels;
pub mod places;
pub mod results;
pub mod sequences;
mod special_members;
pub mod traits;
pub mod upcasts;

use std::rc::Rc;

use self::operand::Operand;
use super::unit::classes::Class;
use super::unit::functions::Function;
use super::unit::scopes::{Binding, Found, ScopeId};
use super::unit::types::Type;
use super::unit::{Unit, bases, functions, layouts};
use crate::cuda::failure::{Cause, Failure, Result};
use crate::cuda::naming::{self, Identifiers};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{Expr, FunctionId, Storage, Variable};
use crate::syntax::Id;

/// The place in a program where expressions are being built.
pub struct Builder<'u, 'a> {
    pub unit: &'u mut Unit<'a>,
    pub frame: &'u mut Frame,
    /// Where names are looked up and declared.
    pub scope: ScopeId,
    pub mode: Mode,
}

/// What is gathered while one function's body is read. Outside any, `function` is `None`.
#[derive(Default)]
pub struct Frame {
    pub function: Option<Id<Function>>,
    /// The operand `*this`, in a member function.
    pub object: Option<Operand>,
    identifiers: Identifiers,
    this_count: usize,
    /// The variable whose initialiser is being read, by the token of its name, and its identifier.
    pub announced: Option<(At, String)>,
    pub temporaries: Vec<Rc<Variable>>,
    /// The functions that it calls, also from statements that could not be read.
    pub callees: Vec<FunctionId>,
    pub names_dynamic_shared: bool,
    /// How many `static` variables it has declared.
    pub static_count: usize,
    /// Whether it has an object to destroy.
    pub destroys: bool,
    /// The parameter through which it makes a result that [stays in place](results).
    pub result_address: Option<Rc<Variable>>,
    /// Whether one of its variables has been made there.
    pub has_named_result: bool,
    /// The `}` of its body.
    pub body_end: At,
    /// The registers that inline PTX has declared, for each of its blocks that is open.
    pub registers: Vec<Vec<(String, Operand)>>,
    /// The first statement that could not be read, where reading goes on after one.
    pub failure: Option<Failure>,
}

impl Frame {
    pub fn of(function: Id<Function>) -> Self {
        Self {
            function: Some(function),
            ..Self::default()
        }
    }
}

/// What an expression is wanted for.
#[derive(Clone, Copy, Default)]
pub struct Mode {
    /// Whether `constexpr` functions are run.
    pub wants_constant: bool,
    /// Whether it is the initial value of a function's `static` variable, which no code computes.
    pub is_static: bool,
    /// Whether only the type counts, so that nothing is reached.
    pub is_unevaluated: bool,
    /// Whether a template's parameters stand for themselves.
    pub is_pattern: bool,
}

impl<'u, 'a> Builder<'u, 'a> {
    pub fn new(unit: &'u mut Unit<'a>, frame: &'u mut Frame, scope: ScopeId) -> Self {
        Self {
            unit,
            frame,
            scope,
            mode: Mode::default(),
        }
    }

    /// A builder for the same function, whose scope and mode can be changed without changing this one's.
    pub fn fork(&mut self) -> Builder<'_, 'a> {
        Builder {
            unit: self.unit,
            frame: self.frame,
            scope: self.scope,
            mode: self.mode,
        }
    }

    /// A builder for an unevaluated operand, which only finds types.
    pub fn unevaluated(&mut self) -> Builder<'_, 'a> {
        let mut builder = self.fork();
        builder.mode.is_unevaluated = true;
        builder
    }

    /// Gives a name a value in the scope, from the token `from` on.
    pub fn define(&mut self, name: &'a str, from: At, value: Operand) {
        self.unit
            .scopes
            .bind(self.scope, name, from, Binding::Known(Found::Value(value)));
    }

    /// Notes that the function names this variable.
    pub fn note_use(&mut self, variable: &Operand) {
        let is_dynamic = |part: &Expr| {
            part.root()
                .is_some_and(|it| it.storage == Storage::DynamicShared)
        };
        self.frame.names_dynamic_shared |=
            !self.mode.is_unevaluated && variable.expr.contains(&is_dynamic);
    }

    /// An identifier for a local variable, which differs from all others that the function can see.
    pub fn local_name(&mut self, written: &str) -> String {
        let would_hide = self.unit.spellings.is_outer_name(written);
        self.frame.identifiers.local(written, !would_hide)
    }

    pub fn local_variable(&mut self, written: &str, ty: &Type) -> Variable {
        Variable::automatic(self.local_name(written), self.unit.lower_object(ty))
    }

    /// A pointer through which statements can make an object. Most are never used, so they have a count of their own.
    pub fn this_pointer(&mut self, object: &Type) -> Rc<Variable> {
        self.frame.this_count += 1;
        let name = naming::encoded(&format!("t{}", self.frame.this_count), "this");
        Variable::automatic(name, self.unit.lower(&object.unqualified().pointer())).into()
    }

    /// A variable that lasts as long as the call of the function does, which is long enough for any temporary.
    pub fn temporary(&mut self, ty: &Type, at: At) -> Result<Expr> {
        if self.mode.is_unevaluated {
            return Ok(Expr::unevaluated());
        }
        self.require_function(at)?;
        layouts::layout(self.unit, ty, at)?;
        let variable = Rc::new(Variable {
            is_temporary: true,
            ..self.local_variable("temporary", &ty.unqualified())
        });
        self.frame.temporaries.push(variable.clone());
        Ok(Expr::variable(&variable))
    }

    /// Whether what is built will run as part of a function.
    pub fn is_in_code(&self) -> bool {
        self.frame.function.is_some() && !self.mode.is_static && !self.mode.is_unevaluated
    }

    /// Checks that code can run here, if only at compile time.
    pub fn require_function(&self, at: At) -> Result<()> {
        if self.frame.function.is_none() && !self.mode.wants_constant {
            return Err(Failure::refused(at, "running code outside a function"));
        }
        Ok(())
    }

    /// The refusal of what only NVIDIA's driver can do. `what` is a noun phrase.
    pub fn needs_ptx(&self, at: At, what: &str) -> Failure {
        let message = format!("{what} needs NVIDIA's driver, and this device takes no PTX");
        Failure::new(at, Cause::Refused, message)
    }

    /// `*this`, if the function is a member of that class or of one that is derived from it.
    pub fn object_of(&self, class: Id<Class>) -> Option<Operand> {
        let object = self.frame.object.clone()?;
        bases::distance(&self.unit.classes, object.ty.class()?, class).map(|_| object)
    }

    /// The type of a function's result, for which its body may have to be read.
    pub fn result_of(&mut self, function: Id<Function>, at: At) -> Result<Type> {
        functions::result_of(self.unit, function, self.frame.function, at)
    }
}
