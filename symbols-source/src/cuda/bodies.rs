//! Translates the definition of a function that has been reached.

use super::code::{Expr, Mark};
use super::failure::Result;
use super::functions::{Frame, Function, Translation};
use super::initializers::Initializer;
use super::scopes::{Binding, Found};
use super::signatures::Parameter;
use super::skim::CONSTRUCTOR;
use super::tokens::At;
use super::translator::{Cursor, Translator};
use super::types::{Kind, Type};
use crate::syntax::Id;
use crate::units::Purpose;

impl<'a> Translator<'a> {
    pub fn translate(&mut self, function: Id<Function>) {
        if self.functions[function].translation.is_some() {
            return;
        }
        let (item, instance_depth) = (
            self.item_of(function),
            self.functions[function].instance_depth,
        );
        self.functions.list[function].translation =
            Some(Err(self.refuse(item.name_at, "recursion")));
        let own = Frame {
            function: Some(function),
            instance_depth,
            ..Frame::default()
        };
        let outer = std::mem::replace(&mut self.frame, own);
        let cursor = Cursor::new(self.functions[function].scope, item.name_at);
        let translation = self.visit(cursor, |this| this.definition_text(function));
        let Frame { calls, shared, .. } = std::mem::replace(&mut self.frame, outer);
        self.functions.list[function].translation = Some(translation.map(|it| Translation {
            calls,
            shared,
            ..it
        }));
    }

    /// The type of its result, for which its body may have to be read.
    pub fn result_of(&mut self, function: Id<Function>, at: At) -> Result<Type> {
        if self.functions[function].result.is_pattern() {
            self.reach(function, at)?;
            // Only a call that is evaluated counts.
            self.frame.calls.pop();
            self.translate(function);
        }
        match (
            &self.functions[function].result,
            &self.functions[function].translation,
        ) {
            (result, Some(Err(failure))) if result.is_pattern() => Err(failure.clone()),
            (result, _) => Ok(result.clone()),
        }
    }

    fn definition_text(&mut self, function: Id<Function>) -> Result<Translation> {
        let (definition, own) = (self.definition(function)?, self.item_of(function));
        let (item, scope) = match definition {
            Some(found) => found,
            None if self.purpose.is_linked() && self.functions[function].is_exported => {
                (own, self.cursor.scope)
            }
            None => {
                return Err(self.invalid(
                    own.name_at,
                    format!(
                        "`{}` is declared, but not defined",
                        self.describe_function(function)
                    ),
                ));
            }
        };
        let signature = self.signature(&item, scope, false)?;
        self.cursor.scope = self.scopes.inside(scope);
        let mut parameters = Vec::new();
        if let Some(object) = self.functions[function].object.clone() {
            self.layout(&object, item.name_at)?;
            let name = self.local_name("this");
            parameters.push(self.declare(&object.pointer(), &name));
            self.frame.object = Some(Expr::lvalue(object, format!("(*{name})")));
        }
        for (position, parameter) in signature.parameters.iter().enumerate() {
            parameters.push(self.bind_parameter(function, position, parameter, item.name_at)?);
        }
        let Some(open) = item.body else {
            return Ok(Translation {
                parameters,
                ..Translation::default()
            });
        };
        let is_constructor = own.name == CONSTRUCTOR;
        let mut body = if is_constructor {
            self.member_initializers(signature.rest, open)?
        } else {
            String::new()
        };
        self.cursor.at = open;
        body += &self.statements()?;
        if let Some(object) = self.frame.object.as_ref().filter(|_| is_constructor) {
            body += &format!("return &{};\n", object.text);
        }
        let result = &mut self.functions.list[function].result;
        *result = if result.is_pattern() {
            Kind::Void.into()
        } else {
            result.clone()
        };
        let result = result.clone();
        if result.class().is_some() {
            self.check_object(&result, item.name_at)?;
        }
        let body = if self.purpose == Purpose::Signatures {
            String::new()
        } else {
            std::mem::take(&mut self.frame.temporaries) + &body
        };
        Ok(Translation {
            parameters,
            body: Some(body),
            ..Translation::default()
        })
    }

    /// Returns its declaration.
    fn bind_parameter(
        &mut self,
        function: Id<Function>,
        position: usize,
        parameter: &Parameter,
        at: At,
    ) -> Result<String> {
        let (Parameter { ty, .. }, at) = (parameter, parameter.name.unwrap_or(at));
        let (written, is_kernel) = (
            parameter.name.map_or("unnamed", |at| self.tokens.text(at)),
            self.functions[function].is_kernel,
        );
        let (value, declaration) = match self.functions[function].textures[position] {
            Some(texture) => (
                self.texture_value(texture, ty.referred().clone()),
                Mark::TextureParameter.of(texture.index()),
            ),
            None if is_kernel && ty.is_reference() => {
                return Err(self.refuse(at, "a reference as a kernel's parameter"));
            }
            None => {
                if !(self.purpose.guesses_types() && ty.class().is_some()) {
                    self.check_object(ty, at)?;
                }
                // The host's type is compared with what it points to.
                ty.target()
                    .filter(|_| is_kernel)
                    .into_iter()
                    .for_each(|target| _ = self.layout(target, at));
                let name = self.local_name(written);
                // Compilers for CPUs move a `restrict` pointer's stores across barriers.
                let is_restrict =
                    parameter.is_restrict && ty.target().is_some_and(|target| target.is_const);
                let declaration = self.declare(
                    ty,
                    &format!("{}{name}", if is_restrict { "restrict " } else { "" }),
                );
                (Expr::automatic(ty, name), declaration)
            }
        };
        parameter.name.into_iter().for_each(|_| {
            self.scopes.bind(
                self.cursor.scope,
                written,
                0,
                Binding::Known(Found::Value(value.clone())),
            )
        });
        Ok(Mark::Source.of(at) + &declaration)
    }

    /// Statements that initialise each member in turn. `rest` is the token after the constructor's parameters.
    fn member_initializers(&mut self, rest: At, open: At) -> Result<String> {
        let (Some(object), tokens) = (self.frame.object.clone(), self.tokens) else {
            return Ok(String::new());
        };
        let (mut listed, mut at) = (Vec::new(), tokens.find(rest, &[":", "{"]));
        while at < open {
            let list = tokens.find(at, &["(", "{"]);
            listed.push((at + 1, list));
            at = tokens.skip(list);
        }
        let class = object
            .ty
            .class()
            .ok_or_else(|| self.unexpected("a class"))?;
        for &(name_at, list) in &listed {
            self.cursor.at = name_at;
            match self.lookup_in(self.classes[class].scope, tokens.text(name_at), name_at)? {
                Some(Found::Field(_)) => {}
                _ if self.try_type().is_ok() && listed.len() == 1 => {
                    self.cursor.at = list;
                    let initializer = self.initializer()?;
                    return self.initialize_place(object, initializer, name_at);
                }
                _ => return Err(self.no_member(name_at, class, tokens.text(name_at))),
            }
        }
        self.initialize_members(&object, class, &listed, open)
    }

    /// `class` is the object's, or that of an anonymous member of it. `listed` has each name with its list.
    pub fn initialize_members(
        &mut self,
        object: &Expr,
        class: Id<super::classes::Class>,
        listed: &[(At, At)],
        at: At,
    ) -> Result<String> {
        let (body, mut text, tokens) = (self.body(class, at)?, String::new(), self.tokens);
        let list = |name: &str| {
            listed
                .iter()
                .find(|&&(name_at, _)| tokens.text(name_at) == name)
                .map(|&(_, list)| list)
        };
        let is_chosen =
            body.is_union && body.fields.iter().any(|field| list(&field.name).is_some());
        for field in &body.fields {
            if let Some(inner) = field.ty.class().filter(|_| field.name.is_empty()) {
                text += &self.initialize_members(object, inner, listed, at)?;
                continue;
            }
            let initializer = match (list(&field.name), field.default.filter(|_| !is_chosen)) {
                (Some(list), _) => {
                    self.visit(Cursor::new(self.cursor.scope, list), Self::initializer)?
                }
                (_, Some(default)) => self.visit(
                    Cursor::new(self.classes[class].scope, default),
                    Self::initializer,
                )?,
                _ if body.is_union => continue,
                _ => Initializer::Default,
            };
            let place = Expr::lvalue(
                field.ty.clone(),
                format!("{}.{}", object.text, super::naming::member(&field.name)),
            );
            let at = list(&field.name).unwrap_or(at);
            text += &(Mark::Source.of(at) + &self.initialize_place(place, initializer, at)?);
        }
        Ok(text)
    }
}
