//! Calls of functions, member functions and overloaded operators.

use super::code::{Expr, Form, Mark, fill, grouped, is_order_seen};
use super::conversions::{Custom, Rank};
use super::failure::Result;
use super::functions::Function;
use super::lookup::Named;
use super::overloads::Call;
use super::scopes::{Found, ItemId};
use super::skim::CONSTRUCTOR;
use super::tokens::At;
use super::translator::{Cursor, Translator};
use super::types::Type;
use crate::syntax::Id;

impl<'a> Translator<'a> {
    /// Reads the arguments after a name. `object` is what stands before its `.` or `->`.
    pub fn named_call(&mut self, named: Named<'a>, object: Option<Expr>) -> Result<Expr> {
        let mut items = if let Some(Found::Functions(items)) = &named.found {
            items.clone()
        } else {
            Vec::new()
        };
        match self.peek() {
            "(" => {}
            "<<" if self.ahead(1) == "<" => {
                return Err(self.refuse(named.at, "dynamic parallelism, a launch from a kernel,"));
            }
            _ if items.is_empty() => return Err(self.undeclared(named.name, named.at)),
            _ => return Err(self.refuse(named.at, "a function pointer")),
        }
        let mut operands = self.listed(["(", ")"], Self::clause)?;
        let owner = items.first().and_then(|&id| self.owner(id));
        match owner {
            Some(class) => {
                let this = self
                    .frame
                    .object
                    .clone()
                    .filter(|this| this.ty.class() == Some(class));
                operands.insert(0, object.or(this).unwrap_or_else(Expr::absent));
            }
            None if !named.is_qualified => {
                items.extend(self.associated(named.name, &operands, named.at))
            }
            None => {}
        }
        let call = Call {
            arguments: named.arguments.as_deref(),
            ..Call::new(named.at, &operands)
        };
        match self.choose(&items, call)? {
            Some(chosen) => self.invoke(chosen.function, operands, named.at),
            None if super::intrinsics::is_intrinsic(named.name) => self.intrinsic(&named, operands),
            None if items.is_empty() => Err(self.undeclared(named.name, named.at)),
            None => Err(self.no_overload(named.name, &items, call)),
        }
    }

    /// The function that the program has for an operator, if one takes these operands.
    pub fn overloaded(
        &mut self,
        symbol: &'a str,
        operands: &[Expr],
        at: At,
    ) -> Result<Option<Id<Function>>> {
        if !operands.iter().any(|operand| operand.ty.is_custom()) {
            return Ok(None);
        }
        let mut items = self.member_operators(&operands[0].ty, symbol, at)?;
        if !matches!(symbol, "=" | "[]" | "()" | "->") {
            // Members do not hide the operators of namespaces.
            let mut outer = self
                .scopes
                .outwards(self.cursor.scope)
                .take_while(|&it| !self.scopes[it].is_namespace);
            let class = outer
                .by_ref()
                .filter(|&it| self.scopes[it].class.is_some())
                .last();
            drop(outer);
            let scope = class
                .and_then(|it| self.scopes[it].parent)
                .unwrap_or(self.cursor.scope);
            if let Some(Found::Functions(more)) = self.visit(
                Cursor {
                    scope,
                    ..self.cursor
                },
                |this| this.lookup(symbol, at, false),
            )? {
                items.extend(more);
            }
            items.extend(self.associated(symbol, operands, at));
        }
        let has_class = operands.iter().any(|operand| operand.ty.class().is_some());
        let call = Call {
            custom: if has_class {
                Custom::Implicit
            } else {
                Custom::None
            },
            ..Call::new(at, operands)
        };
        let Some(chosen) = self.choose(&items, call)? else {
            return Ok(None);
        };
        let ranks = || {
            operands
                .iter()
                .zip(&chosen.routes)
                .filter(|(it, _)| it.ty.is_custom())
                .filter_map(|(_, it)| Some(it.as_ref()?.rank))
        };
        if !has_class {
            return Ok(ranks()
                .any(|rank| rank == Rank::Exact)
                .then_some(chosen.function));
        }
        // A built-in operator competes if it too can take every operand.
        let mut is_rivalled = ranks().all(|rank| rank == Rank::Custom);
        for operand in operands.iter().filter(|it| it.ty.class().is_some()) {
            is_rivalled = is_rivalled
                && !self
                    .conversion_functions(&operand.ty, Custom::Implicit, at)?
                    .is_empty();
        }
        Ok((!is_rivalled).then_some(chosen.function))
    }

    fn member_operators(&mut self, ty: &Type, symbol: &str, at: At) -> Result<Vec<ItemId>> {
        let Some(class) = ty.class() else {
            return Ok(Vec::new());
        };
        self.open(class, at)
            .map(|()| self.members_named(class, symbol))
    }

    /// Calls a function that has been chosen for these operands.
    pub fn invoke(
        &mut self,
        function: Id<Function>,
        mut operands: Vec<Expr>,
        at: At,
    ) -> Result<Expr> {
        let (item, own) = (self.item_of(function), &self.functions[function]);
        if own.object.is_none()
            && self.takes_object(own.item)
            && !matches!(operands[0].form, Form::Absent)
        {
            let object = std::mem::replace(&mut operands[0], Expr::absent());
            return self
                .invoke(function, operands, at)
                .map(|result| result.after(object));
        }
        let (signature, template, object_type) = (
            own.signature.clone(),
            own.attributes.opencl.clone(),
            own.object.clone(),
        );
        match () {
            () if item.flags.is_deleted => {
                return Err(self.invalid(
                    at,
                    format!("`{}` is deleted", self.describe_function(function)),
                ));
            }
            () if own.is_kernel => {
                return Err(self.refuse(at, "dynamic parallelism, a call of a kernel,"));
            }
            () if own.attributes.needs_ptx => {
                self.require_ptx(at, &format!("`{}`", self.title(function)))?
            }
            () => {}
        }
        let object = self
            .takes_object(self.functions[function].item)
            .then(|| operands.remove(0));
        for position in operands.len()..signature.parameters.len() {
            let Function {
                scope,
                ref defaults,
                ..
            } = self.functions[function];
            let default =
                defaults[position].ok_or_else(|| self.invalid(at, "an argument is missing"))?;
            operands.push(self.visit(
                Cursor {
                    at: default,
                    scope,
                    is_in_angles: false,
                    ..self.cursor
                },
                Self::clause,
            )?);
        }
        let pairs = operands.into_iter().zip(&signature.parameters);
        let values = pairs
            .map(|(value, it)| self.convert(value, &it.ty, Custom::Implicit, at))
            .collect::<Result<Vec<_>>>()?;
        let result = self.result_of(function, at)?;
        if self.cursor.wants_constant
            && item.flags.is_constexpr
            && object_type.is_none()
            && !self.cursor.is_unevaluated
            && let Some(value) = self.evaluate(function, &values, &result)?
        {
            return Ok(value);
        }
        if template.is_none() && !self.cursor.is_unevaluated {
            self.require_function(at)?;
            self.reach(function, at)?;
        }
        let mut texts = Vec::new();
        match (object, &object_type) {
            (
                Some(Expr {
                    form: Form::Absent, ..
                }),
                Some(_),
            ) => {
                return Err(self.invalid(at, format!("`{}` needs an object", self.title(function))));
            }
            (Some(object), Some(_)) => texts.push(self.address(object, at)?),
            _ => {}
        }
        for (position, (value, parameter)) in
            values.into_iter().zip(&signature.parameters).enumerate()
        {
            let texture = self.functions[function]
                .textures
                .get(position)
                .copied()
                .flatten();
            texts.push(match texture {
                _ if self.cursor.is_unevaluated => String::new(),
                Some(texture) => self.pass_texture(&value, texture, at)?,
                None if parameter.ty.is_reference() => self.address(value, at)?,
                // A built-in function is chosen by its arguments' exact types.
                None if template.is_some() && self.stored(&parameter.ty).is_some() => {
                    self.cast(&parameter.ty, value.into_value())
                }
                None if template.is_some() => grouped(self.read(value, at)?),
                None => self.read(value, at)?,
            });
        }
        if let Some(template) = template {
            let text = Mark::Source.of(at) + &fill(&template, &texts);
            return Ok(Expr::rvalue(
                result.bare(),
                if self.stored(&result).is_some() {
                    self.cast(&result, text)
                } else {
                    format!("({text})")
                },
            ));
        }
        let shared = Mark::Shared.of(function.index());
        if let Some(ty) = object_type.filter(|_| item.name == CONSTRUCTOR) {
            let arguments = texts
                .iter()
                .map(|text| format!(", {text}"))
                .collect::<String>()
                + &shared;
            let name = self.temporary(&ty, at)?;
            let text = format!(
                "(*{})",
                self.construction(function, &format!("&{name}"), &arguments)
            );
            return Ok(Expr::rvalue(ty, text).with(Form::Constructed(function, arguments)));
        }
        if result.class().is_some() {
            self.layout(&result, at)?;
        }
        // The right side of an assignment comes first.
        let assigns = item.name.ends_with('=') && !matches!(item.name, "==" | "!=" | "<=" | ">=");
        let first = match (&mut texts[..], signature.parameters.last()) {
            ([left, right], Some(last)) if assigns && is_order_seen(left, right) => {
                Some(self.hoist(right, &last.ty, at)?)
            }
            _ => None,
        };
        let text = format!(
            "{}{}({}{shared})",
            Mark::Source.of(at),
            self.functions[function].name,
            texts.join(", ")
        );
        let text = if let Some(first) = first {
            format!("({first}, {text})")
        } else {
            text
        };
        Ok(Expr::declared(
            &if result.class().is_some() {
                result
            } else {
                result.bare()
            },
            text,
            false,
        ))
    }

    pub fn require_ptx(&self, at: At, what: &str) -> Result<()> {
        match self.environment.device.has_ptx || self.cursor.is_unevaluated {
            true => Ok(()),
            false => Err(self.failure(
                at,
                super::failure::Cause::Refused,
                format!("{what} needs NVIDIA's driver, and this device has no warps or PTX"),
            )),
        }
    }
}
