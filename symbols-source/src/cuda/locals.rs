//! Translates the declarations in a block.

use super::code::{Expr, Form};
use super::declarators::Declarator;
use super::deduction::deduce_auto;
use super::failure::Result;
use super::initializers::{Initial, Initializer};
use super::scopes::{Binding, Found};
use super::skim::{Flags, What};
use super::specifiers::Specifiers;
use super::spelling::aligned;
use super::tokens::{At, Role, role};
use super::translator::{Cursor, Translator};
use super::types::{Kind, Type};

impl<'a> Translator<'a> {
    pub fn starts_declaration(&mut self) -> Result<bool> {
        let (tokens, at) = (self.tokens, self.cursor.at);
        if matches!(
            role(self.peek()),
            Some(Role::Specifier | Role::Attribute | Role::Qualifier)
        ) || matches!(
            self.peek(),
            "using"
                | "namespace"
                | "static_assert"
                | "_Static_assert"
                | "struct"
                | "class"
                | "union"
                | "enum"
        ) || (tokens.is_name(at) && tokens.is_name(at + 1))
            || [self.peek(), self.ahead(1)] == ["[", "["]
        {
            return Ok(true);
        }
        let Some(after) = self.starts_type()? else {
            return Ok(false);
        };
        Ok(match tokens.text(after) {
            // `T (*p)[3]` declares `p`, and `T(*p).f()` does not.
            "(" => {
                matches!(tokens.text(after + 1), "*" | "&")
                    && matches!(tokens.text(tokens.skip(after)), "[" | "(" | "=")
            }
            next => next != "{",
        })
    }

    pub fn local_declaration(&mut self) -> Result<String> {
        let (start, scope) = (self.cursor.at, self.cursor.scope);
        let mut skimmer = self.skimmer(None);
        let (end, items) = (skimmer.declaration(start), skimmer.items);
        let mut text = String::new();
        // Types are read when they are named, as those of a namespace are.
        for &item in &items {
            match item.what {
                What::Variable | What::Function => {}
                What::Assertion => self.assertion(start)?,
                What::Anonymous(keyword) => text += &self.anonymous_variable(keyword)?,
                _ => _ = self.enter(scope, item)?,
            }
        }
        if !items
            .iter()
            .any(|item| matches!(item.what, What::Variable | What::Function))
        {
            self.cursor.at = end;
            return self.expect(";").map(|()| text);
        }
        let specifiers = self.specifiers(None)?;
        loop {
            let declarator = self.declarator(specifiers.ty.clone())?;
            let is_function = self.peek() == "("
                && (self.ahead(1) == ")"
                    || specifiers.flags.is_extern
                    || specifiers.flags.is_device);
            if is_function {
                return Err(self.refuse(start, "declaring a function in a block"));
            }
            let wants_constant = specifiers.flags.is_constexpr
                || specifiers.flags.is_static
                || declarator.ty.is_const;
            self.announce(&specifiers, &declarator);
            let change = |cursor: &mut Cursor| {
                cursor.wants_constant |= wants_constant;
                cursor.is_static = specifiers.flags.is_static;
            };
            let initializer = self.changed(change, Self::initializer)?;
            text += &self.local_variable(&specifiers, declarator, initializer)?.0;
            if !self.eat(",") {
                return self.expect(";").map(|()| text);
            }
        }
    }

    /// Lets a variable's initialiser name it, until [`local_variable`](Self::local_variable) binds it for good.
    fn announce(&mut self, specifiers: &Specifiers, Declarator { ty, name, .. }: &Declarator) {
        let Flags {
            is_static,
            is_shared,
            is_device,
            is_constant,
            ..
        } = specifiers.flags;
        let is_automatic =
            !(is_static || is_shared || is_device || is_constant || self.frame.is_evaluated);
        if let Some(at) = name.filter(|_| is_automatic && !ty.is_pattern()) {
            let (written, name) = (self.tokens.text(at), self.local_name(self.tokens.text(at)));
            let value = Expr::automatic(ty, name.clone());
            self.scopes.bind(
                self.cursor.scope,
                written,
                at,
                Binding::Known(Found::Value(value)),
            );
            self.frame.announced = Some((at, name));
        }
    }

    fn assertion(&mut self, at: At) -> Result<()> {
        self.cursor.at = at + 2;
        // It only guards the program, so one that cannot be worked out is no reason to refuse that.
        match self.integer() {
            Ok((0, _)) => {
                let message = if self.eat(",") {
                    self.string()?
                } else {
                    Vec::new()
                };
                Err(self.invalid(
                    at,
                    format!(
                        "this static assertion fails: {}",
                        String::from_utf8_lossy(&message)
                    ),
                ))
            }
            _ => Ok(()),
        }
    }

    /// A union whose members are variables of the block.
    fn anonymous_variable(&mut self, keyword: At) -> Result<String> {
        self.cursor.at = keyword + 1;
        let (ty, name) = (self.tag_specifier(keyword)?, self.local_name("anonymous"));
        if !matches!(self.tokens.text(keyword - 1), ";" | "{" | "}" | ":") {
            return Err(self.refuse(keyword, "an anonymous union with specifiers"));
        }
        for member in self.anonymous_names(keyword)? {
            let value = self.field_of(Expr::lvalue(ty.clone(), name.clone()), member, keyword)?;
            self.scopes.bind(
                self.cursor.scope,
                member,
                0,
                Binding::Known(Found::Value(value)),
            );
        }
        Ok(self.declare(&ty, &name) + ";\n")
    }

    /// The type with any `auto` deduced.
    pub fn variable_type(
        &self,
        specifiers: &Specifiers,
        ty: Type,
        initializer: &Initializer,
        at: At,
    ) -> Result<Type> {
        let value = match initializer {
            Initializer::Copy(Expr {
                form: Form::List(items),
                ..
            }) if items.len() == 1 => Some(&items[0].1),
            Initializer::Copy(value) => Some(value),
            Initializer::Direct(values) => values.first(),
            Initializer::Default => None,
        };
        let ty = if ty.is_pattern() {
            value.and_then(|value| deduce_auto(&self.classes, &ty, value))
        } else {
            Some(ty)
        };
        let ty =
            ty.ok_or_else(|| self.refuse(at, "an `auto` that is not deduced from one value"))?;
        Ok(ty.and(specifiers.flags.is_constexpr, false))
    }

    /// Returns the statements that make it, and its value.
    pub fn local_variable(
        &mut self,
        specifiers: &Specifiers,
        declarator: Declarator,
        initializer: Initializer,
    ) -> Result<(String, Expr)> {
        let at = declarator
            .name
            .ok_or_else(|| self.refuse(self.cursor.at, "a declaration with no name"))?;
        let (written, flags) = (self.tokens.text(at), specifiers.flags);
        let align_bytes = specifiers
            .attributes
            .align_bytes
            .max(declarator.attributes.align_bytes);
        let ty = self.variable_type(specifiers, declarator.ty, &initializer, at)?;
        let (text, value) = match initializer {
            Initializer::Copy(
                value @ Expr {
                    form: Form::Texture(_),
                    ..
                },
            ) => (String::new(), value),
            _ if flags.is_shared => {
                let index = self.shared_variable(written, ty, flags.is_extern, align_bytes, at)?;
                (String::new(), self.shared_value(index))
            }
            _ if flags.is_extern => return Err(self.refuse(at, "an `extern` variable in a block")),
            _ if flags.is_static || flags.is_device || flags.is_constant => {
                let function = self
                    .frame
                    .function
                    .map(|function| self.title(function))
                    .unwrap_or_default();
                let (name, scope) = (format!("{function}::{written}"), self.cursor.scope);
                (
                    String::new(),
                    self.elsewhere(scope, at, |this| {
                        this.static_variable(&name, flags, ty, align_bytes, initializer)
                    })?,
                )
            }
            _ => self.automatic_variable(written, ty, align_bytes, initializer, at)?,
        };
        self.scopes[self.cursor.scope]
            .names
            .entry(written)
            .or_default()
            .pop_if(|(from, _)| *from == at);
        self.scopes.bind(
            self.cursor.scope,
            written,
            at,
            Binding::Known(Found::Value(value.clone())),
        );
        Ok((text, value))
    }

    fn automatic_variable(
        &mut self,
        written: &str,
        ty: Type,
        align_bytes: Option<usize>,
        initializer: Initializer,
        at: At,
    ) -> Result<(String, Expr)> {
        if let Initializer::Copy(
            value @ Expr {
                form: Form::Cell(_),
                ..
            },
        ) = &initializer
            && ty.is_reference()
            && ty.referred().bare() == value.ty.bare()
        {
            let alias = Expr {
                constant: value.constant,
                ..Expr::automatic(&ty, String::new())
            };
            return Ok((String::new(), alias.with(value.form.clone())));
        }
        // A reference to a constant needs no address while a function is evaluated.
        let declared = ty.clone();
        let ty = if self.frame.is_evaluated && ty.referred().is_const {
            ty.referred().clone()
        } else {
            ty
        };
        let is_default = matches!(initializer, Initializer::Default) && !ty.is_reference();
        let initial = if is_default {
            Initial::Nothing
        } else {
            self.initial(&ty, initializer, at)?
        };
        let ty = sized(ty, &initial);
        let constant = if let Initial::Value(value) = &initial {
            value.constant
        } else {
            None
        };
        let is_number = self.stored(&ty).is_some();
        if self.frame.is_evaluated {
            let value = self.cell(&declared, constant);
            let is_known = is_number && (constant.is_some() || matches!(initial, Initial::Nothing));
            return is_known
                .then_some((String::new(), value))
                .ok_or_else(|| self.refuse(at, "this variable in a constant"));
        }
        self.check_object(&ty, at)?;
        let announced = self.frame.announced.take().filter(|&(own, _)| own == at);
        let name = announced.map_or_else(|| self.local_name(written), |(_, name)| name);
        let declaration = self.declare(&ty, &name) + &aligned(align_bytes);
        let text = match initial {
            Initial::Nothing => {
                format!("{declaration};\n")
                    + &self.default_place(Expr::lvalue(ty.clone(), name.clone()), at)?
            }
            Initial::Value(Expr {
                form: Form::Constructed(constructor, arguments),
                ..
            }) => {
                format!(
                    "{declaration};\n{};\n",
                    self.construction(constructor, &format!("&{name}"), &arguments)
                )
            }
            initial => format!("{declaration} = {};\n", self.initial_text(initial, at)?),
        };
        let constant = constant.filter(|_| is_number && ty.is_const && !ty.is_volatile);
        Ok((
            text,
            Expr {
                constant,
                ..Expr::automatic(&ty, name)
            },
        ))
    }
}

/// The type with the length that its initialiser gives.
pub fn sized(ty: Type, initial: &Initial) -> Type {
    match (&ty.kind, initial) {
        (Kind::Array(element, None), &Initial::Braces(_, length)) => element.array(Some(length)),
        _ => ty,
    }
}
