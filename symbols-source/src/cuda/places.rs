//! Reads, writes and takes the addresses of expressions, also where C++ has an lvalue and C has none.

use super::classes::Field;
use super::code::{Entity, Expr, Form, grouped};
use super::failure::Result;
use super::naming;
use super::tokens::At;
use super::translator::Translator;
use super::types::{Kind, Type};

impl Translator<'_> {
    /// A name for something of the function at hand.
    pub fn local_name(&mut self, written: &str) -> String {
        self.frame
            .identifiers
            .local(written, !self.outer_names.contains(written))
    }

    /// A variable that lasts as long as the call of the function does, which is long enough for any temporary.
    pub fn temporary(&mut self, ty: &Type, at: At) -> Result<String> {
        if self.cursor.is_unevaluated {
            return Ok(String::new());
        }
        self.require_function(at)?;
        self.check_object(ty, at)?;
        let name = self.local_name("temporary");
        let declaration = self.declare(&ty.bare(), &name);
        self.frame.temporaries += &format!("{declaration};\n");
        Ok(name)
    }

    /// Puts a temporary in the place of `text`, and returns the assignment that must come before.
    pub fn hoist(&mut self, text: &mut String, ty: &Type, at: At) -> Result<String> {
        let name = self.temporary(ty, at)?;
        let value = grouped(std::mem::replace(text, name));
        Ok(format!("{text} = {value}"))
    }

    pub fn require_function(&self, at: At) -> Result<()> {
        match self.frame.function {
            _ if self.cursor.is_static => {
                Err(self.refuse(at, "a `static` variable whose initial value is no constant"))
            }
            Some(_) => Ok(()),
            None => Err(self.refuse(
                at,
                "running code for a constant, or for a global's initial value,",
            )),
        }
    }

    /// Checks that device code can have an object of this type.
    pub fn check_object(&mut self, ty: &Type, at: At) -> Result<()> {
        self.layout(ty, at)?;
        let Some(class) = ty.innermost().class() else {
            return Ok(());
        };
        let body = self.body(class, at)?;
        self.spend(1);
        match self.destructor(class) {
            Some(destructor) => Err(self.refuse(destructor, "a destructor that does something")),
            None => body
                .fields
                .iter()
                .filter(|_| body.has_inner_copying)
                .try_for_each(|field| self.nested(|this| this.check_object(&field.ty, at))),
        }
    }

    /// The text of its value.
    pub fn read(&mut self, value: Expr, at: At) -> Result<String> {
        match value.form {
            Form::Texture(_) => {
                Err(self.refuse(at, "storing a texture or a surface, or computing with one,"))
            }
            Form::State => Err(self.invalid(
                at,
                format!(
                    "`{}` is program state, so only its fields can be used",
                    value.text
                ),
            )),
            Form::List(_) => Err(self.invalid(at, "a list in braces cannot be used here")),
            Form::Member(..) | Form::Choice(..) | Form::After(..)
                if value.ty.is_array() && value.is_lvalue =>
            {
                self.place(value, at)
            }
            _ => Ok(value.into_value()),
        }
    }

    /// The text of an lvalue that C can assign to.
    pub fn place(&mut self, value: Expr, at: At) -> Result<String> {
        match value.form {
            Form::Plain | Form::Text(_) | Form::Expiring => Ok(value.text),
            Form::Texture(_) => self.read(value, at),
            // To set a lane by its name would write the whole vector, over what other threads have set.
            _ => Ok(format!("(*{})", self.address(value, at)?)),
        }
    }

    /// A pointer to it, fit to be any operand. An rvalue gets a temporary.
    pub fn address(&mut self, value: Expr, at: At) -> Result<String> {
        let Expr {
            ty,
            text,
            is_lvalue,
            form,
            constant,
            ..
        } = value;
        Ok(match form {
            Form::Constructed(constructor, arguments) => {
                let name = self.temporary(&ty, at)?;
                self.construction(constructor, &format!("&{name}"), &arguments)
            }
            Form::Texture(_) | Form::State => {
                return self.read(
                    Expr {
                        form,
                        ..Expr::rvalue(ty, text)
                    },
                    at,
                );
            }
            _ if ty.is_array() && !is_lvalue => {
                return Err(self.refuse(at, "a reference to a temporary array"));
            }
            _ if !is_lvalue && !matches!(form, Form::Expiring) => {
                let name = self.temporary(&ty, at)?;
                format!(
                    "({name} = {}, &{name})",
                    grouped(constant.map_or(text, super::code::spell))
                )
            }
            Form::Lane(vector, lane) => {
                let whole = self.address(*vector, at)?;
                format!("({} + {lane})", self.cast(&ty.pointer(), whole))
            }
            Form::Updated {
                target,
                before,
                after,
            } => {
                let name = self.temporary(&ty.pointer(), at)?;
                let address = self.address(*target, at)?;
                format!("({name} = {address}, {before}*{name}{after}, {name})")
            }
            Form::Choice(condition, branches) => {
                let [then, otherwise] = *branches;
                format!(
                    "({condition} ? {} : {})",
                    self.address(then, at)?,
                    self.address(otherwise, at)?
                )
            }
            Form::After(first, rest) => format!("({first}, {})", self.address(*rest, at)?),
            Form::Member(whole, name) => format!("(&{}->{name})", self.address(*whole, at)?),
            // Such an array is held as a pointer to its first element.
            _ if matches!(ty.kind, Kind::Array(_, None)) => self.cast(&ty.pointer(), text),
            _ => format!("(&{text})"),
        })
    }

    /// The data member `name` of an object of a class.
    pub fn field_of(&mut self, object: Expr, name: &str, at: At) -> Result<Expr> {
        let class = object
            .ty
            .class()
            .ok_or_else(|| self.unexpected("an object"))?;
        let (mut bodies, mut found) = (vec![self.body(class, at)?], None);
        while let Some(body) = bodies.pop() {
            found = body
                .fields
                .iter()
                .position(|field| field.name == name)
                .map(|it| (it, body.fields[it].clone()));
            if found.is_some() {
                break;
            }
            for inner in body
                .fields
                .iter()
                .filter(|field| field.name.is_empty())
                .filter_map(|field| field.ty.class())
            {
                bodies.push(self.body(inner, at)?);
            }
        }
        let (index, field) = found.ok_or_else(|| self.no_member(at, class, name))?;
        let entity = Some(
            Entity {
                ty: field.ty.clone(),
                is_automatic: false,
            }
            .into(),
        );
        Ok(Expr {
            entity,
            ..self.access(object, field, index, at)?
        })
    }

    /// `index` is the field's position in its class.
    fn access(&mut self, object: Expr, field: Field, index: usize, at: At) -> Result<Expr> {
        let is_vector = object
            .ty
            .class()
            .is_some_and(|class| self.classes[class].is_vector);
        if let Form::Position(function) = object.form {
            return Ok(Expr::rvalue(
                field.ty,
                format!("((uint){function}({index}))"),
            ));
        }
        let (ty, name) = (
            field.ty.and(
                object.ty.is_const && !field.is_mutable,
                object.ty.is_volatile,
            ),
            naming::member(&field.name),
        );
        if field.is_mutable && object.ty.is_const {
            let (whole, address) = (object.ty.bare().pointer(), self.address(object, at)?);
            return Ok(Expr::declared(
                &ty,
                format!("{}->{name}", self.cast(&whole, address)),
                true,
            ));
        }
        // An array is used through its address, so its object needs one.
        if ty.is_array() && !object.is_lvalue {
            return Ok(Expr::rvalue(
                ty,
                format!("{}->{name}", self.address(object, at)?),
            ));
        }
        let member = Expr::declared(
            &ty,
            format!("{}.{name}", object.text),
            object.is_lvalue || ty.is_reference(),
        );
        Ok(match object.form {
            Form::Expiring if !ty.is_reference() && !is_vector => member.with(Form::Expiring),
            _ if ty.is_reference() || !object.is_lvalue => member,
            _ if is_vector => member.with(Form::Lane(Box::new(object), index)),
            Form::Plain => member,
            _ => member.with(Form::Member(Box::new(object), name)),
        })
    }
}
