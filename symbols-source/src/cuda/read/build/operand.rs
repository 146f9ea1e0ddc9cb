//! An expression of C++: its tree, and what C++ knows of it that C does not.

use std::rc::Rc;

use super::bit_fields::BitField;
use super::function_pointers::Overloads;
use crate::cuda::read::unit::textures::Texture;
use crate::cuda::read::unit::types::{Kind, Number, Type};
use crate::cuda::tree::{self, Expr, ExprKind};
use crate::layout::Scalar;
use crate::syntax::{Id, Value};

#[derive(Clone)]
pub struct Operand {
    /// The type is never a reference.
    pub ty: Type,
    pub expr: Expr,
    pub is_lvalue: bool,
    pub constant: Option<Value>,
    pub form: Form,
    /// The variable or the member that it names. This only counts for a name, or for an access to a member.
    pub entity: Option<Rc<Entity>>,
}

/// A variable or a data member, as it is declared.
pub struct Entity {
    pub ty: Type,
    /// Whether it is a parameter or a variable that each call has for itself.
    pub is_automatic: bool,
    /// Whether every `return` in its scope gives it, so that it is made as the function's result, and is not destroyed.
    pub is_result: bool,
}

impl Entity {
    /// An entity that is no automatic variable.
    pub fn of(ty: Type) -> Self {
        Self {
            ty,
            is_automatic: false,
            is_result: false,
        }
    }
}

/// What else there is to know of an expression.
#[derive(Clone)]
pub enum Form {
    Plain,
    /// An rvalue that has an address, since an rvalue reference gave it.
    Expiring,
    /// A literal 0.
    Null,
    /// A string literal, with its bytes.
    Text(Rc<[u8]>),
    /// A lane of one of OpenCL's vectors, which has no address of its own.
    Lane(Rc<Operand>, usize),
    /// An assignment, `++` or `--`, with its target. This and the next three are lvalues in C++, and not in C.
    Updated(Rc<Operand>),
    /// A conditional, with its test and its branches.
    Choice(Expr, Rc<[Operand; 2]>),
    /// The right side of a comma, with the left side.
    After(Expr, Rc<Operand>),
    /// A member of an [`Updated`](Self::Updated), a [`Choice`](Self::Choice), an [`After`](Self::After), another such
    /// member or a temporary.
    Member(Rc<Operand>),
    /// An object that can be made wherever it is wanted, by giving this call of its constructor another first argument.
    Constructed(Expr),
    Bits(Rc<BitField>),
    /// A conditional with two bit-fields, which is only read here.
    ChosenBits,
    /// A function, whose value is the pointer to it.
    Function,
    /// The name of several functions, which has no type or value yet.
    Overloads(Rc<Overloads>),
    /// A variable of the function around a lambda, which that has not captured.
    Uncaptured,
    List(Vec<ListItem>),
    Texture(Id<Texture>),
    /// `threadIdx` or the like, with the function that gives its lanes.
    Position(&'static str),
    /// The object of a member function that is called without one.
    Absent,
    /// Program state of Rust's, with its path.
    State(Rc<str>),
}

/// One value of a list in braces.
#[derive(Clone)]
pub struct ListItem {
    /// The `x` of `.x = 1`.
    pub designator: Option<String>,
    pub value: Operand,
}

impl From<Operand> for ListItem {
    fn from(value: Operand) -> Self {
        Self {
            designator: None,
            value,
        }
    }
}

impl Operand {
    pub fn rvalue(ty: impl Into<Type>, expr: Expr) -> Self {
        Self {
            ty: ty.into(),
            expr,
            is_lvalue: false,
            constant: None,
            form: Form::Plain,
            entity: None,
        }
    }

    pub fn lvalue(ty: Type, expr: Expr) -> Self {
        Self {
            is_lvalue: true,
            ..Self::rvalue(ty, expr)
        }
    }

    /// What a variable or a member of this type gives. A reference is held as a pointer.
    pub fn named(ty: &Type, expr: Expr) -> Self {
        if ty.referred().is_function() {
            return Self::rvalue(ty.referred().pointer(), expr).with_form(Form::Function);
        }
        let place = if ty.is_reference() {
            expr.dereference()
        } else {
            expr
        };
        Self::lvalue(ty.referred().clone(), place)
    }

    /// What a call or a cast of this type gives.
    pub fn returned(ty: &Type, expr: Expr) -> Self {
        match &ty.kind {
            Kind::Reference {
                target,
                is_rvalue: true,
            } if !target.is_function() => Self::named(ty, expr).expiring(),
            Kind::Reference { .. } => Self::named(ty, expr),
            _ => Self::rvalue(ty.clone(), expr),
        }
    }

    /// A parameter, or a variable that each call has for itself.
    pub fn automatic(ty: &Type, variable: Expr) -> Self {
        let entity = Entity {
            is_automatic: true,
            ..Entity::of(ty.clone())
        };
        Self {
            entity: Some(entity.into()),
            ..Self::named(ty, variable)
        }
    }

    pub fn known(ty: impl Into<Type>, value: Value) -> Self {
        Self {
            constant: Some(value),
            ..Self::rvalue(ty, Expr::constant(value))
        }
    }

    pub fn truth(is_true: bool) -> Self {
        Self::known(Number::Bool, Value::Integer(is_true.into(), Scalar::UChar))
    }

    pub fn size(number: usize) -> Self {
        Self::known(Number::ULong, Value::Integer(number as i128, Scalar::ULong))
    }

    pub fn text(bytes: Vec<u8>) -> Self {
        let length = Some(bytes.len() + 1);
        let bytes = Rc::<[u8]>::from(bytes);
        let lowered = tree::Kind::Array(tree::Type::from(Scalar::Char).into(), length);
        let expr = Expr::new(ExprKind::Text(bytes.clone()), Vec::new(), lowered);
        Self::lvalue(Type::from(Number::Char).with_const().array(length), expr)
            .with_form(Form::Text(bytes))
    }

    pub fn list(items: Vec<ListItem>) -> Self {
        Self::rvalue(Kind::Void, Expr::unevaluated()).with_form(Form::List(items))
    }

    /// A value of the type `void` that does nothing.
    pub fn void() -> Self {
        Self::rvalue(Kind::Void, Expr::int(0).cast(tree::Kind::Void))
    }

    pub fn absent() -> Self {
        Self::rvalue(Kind::Void, Expr::unevaluated()).with_form(Form::Absent)
    }

    /// An rvalue that is `constant` if that is known, and else `expr`.
    pub fn folded(ty: impl Into<Type>, constant: Option<Value>, expr: Expr) -> Self {
        match constant {
            Some(value) => Self::known(ty, value),
            None => Self::rvalue(ty, expr),
        }
    }

    /// The same operand, after something that must be evaluated first.
    pub fn after(self, first: Expr) -> Self {
        let expr = first.clone().then(self.value());
        let form = match &self.form {
            Form::Bits(field) => Form::Bits(field.after(first).into()),
            Form::Function => Form::Function,
            _ if self.is_lvalue => Form::After(first, self.clone().into()),
            _ => Form::Plain,
        };
        Self {
            expr,
            constant: None,
            form,
            ..self
        }
    }

    /// The same operand, after all of these have been evaluated in order.
    pub fn after_all(mut self, first: Vec<Expr>) -> Self {
        for step in first.into_iter().rev() {
            self = self.after(step);
        }
        self
    }

    /// A static member, whose object is evaluated all the same.
    pub fn after_object(self, object: &Self) -> Self {
        if object.expr.has_effect {
            self.after(object.expr.clone().cast(tree::Kind::Void))
        } else {
            self
        }
    }

    pub fn expiring(self) -> Self {
        Self {
            is_lvalue: false,
            form: Form::Expiring,
            ..self
        }
    }

    pub fn with_form(self, form: Form) -> Self {
        Self { form, ..self }
    }

    /// The tree that reads it.
    pub fn value(&self) -> Expr {
        self.constant
            .map_or_else(|| self.expr.clone(), Expr::constant)
    }

    pub fn integer(&self) -> Option<i128> {
        if let Some(Value::Integer(value, _)) = self.constant {
            Some(value)
        } else {
            None
        }
    }

    /// Whether it is a function, and not only a pointer to one.
    pub fn is_function(&self) -> bool {
        matches!(self.form, Form::Function)
    }

    /// The type that C++ gives it, which for a function is not that of its value.
    pub fn own_type(&self) -> &Type {
        match self.ty.target() {
            Some(function) if self.is_function() => function,
            _ => &self.ty,
        }
    }

    pub fn is_list(&self) -> bool {
        matches!(self.form, Form::List(_))
    }

    pub fn is_null(&self) -> bool {
        matches!(self.form, Form::Null) || self.ty.kind == Kind::Null
    }

    /// Whether it is a prvalue, which no name or reference leads to.
    pub fn is_temporary(&self) -> bool {
        !self.is_lvalue && !matches!(self.form, Form::Expiring | Form::Member(_) | Form::Lane(..))
    }
}
