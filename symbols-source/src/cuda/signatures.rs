//! Reads functions' declarations, and tells which of them declare one function.

use std::rc::Rc;

use super::code::Expr;
use super::failure::{Cause, Result};
use super::scopes::{Binding, Found, ItemId, ScopeId};
use super::skim::{CONSTRUCTOR, CONVERSION, Item, operator_name};
use super::specifiers::Attributes;
use super::tokens::At;
use super::translator::Translator;
use super::types::{Kind, Type};

/// What follows a function's name.
pub struct Signature {
    pub parameters: Vec<Parameter>,
    /// Whether it is a `const` member function, or a `volatile` one.
    pub is_const: bool,
    pub is_volatile: bool,
    /// The token after that.
    pub rest: At,
}

#[derive(Clone)]
pub struct Parameter {
    /// An array has become a pointer.
    pub ty: Type,
    pub name: Option<At>,
    pub default: Option<At>,
    pub is_restrict: bool,
}

impl Signature {
    pub fn agrees_with(&self, other: &Self) -> bool {
        let types = |it: &Self| {
            it.parameters
                .iter()
                .map(|it| it.ty.bare())
                .collect::<Vec<_>>()
        };
        (self.is_const, self.is_volatile) == (other.is_const, other.is_volatile)
            && types(self) == types(other)
    }
}

impl<'a> Translator<'a> {
    /// nvcc lets device code call `constexpr` functions if it is asked to.
    pub fn is_for_device(&self, id: ItemId) -> bool {
        let Item { flags, name_at, .. } = self.scopes[id].item;
        flags.is_device
            || flags.is_kernel
            || flags.is_constexpr
            || flags.is_deleted
            || self.tokens.is_built_in(name_at)
    }

    /// Whether it starts with `template <>`.
    pub fn is_specialization(&self, id: ItemId) -> bool {
        self.scopes[id]
            .item
            .head
            .is_some_and(|open| self.tokens.text(open + 1) == ">")
    }

    /// The `(` of its parameters.
    pub fn parameter_list(&self, item: &Item<'a>) -> At {
        let (tokens, at) = (self.tokens, item.name_at);
        let after = if tokens.text(at) == "operator" {
            operator_name(tokens, at).1
        } else {
            at + 1
        };
        let after = tokens.skip_arguments(after);
        tokens.find(after, &["("])
    }

    pub fn signature(
        &mut self,
        item: &Item<'a>,
        scope: ScopeId,
        is_pattern: bool,
    ) -> Result<Signature> {
        self.elsewhere(scope, self.parameter_list(item), |this| {
            this.frame.is_pattern = is_pattern;
            let mut parameters = this.in_block(|this| this.listed(["(", ")"], Self::parameter))?;
            parameters.retain(|it| it.ty.kind != Kind::Void);
            let (mut is_const, mut is_volatile) = (false, false);
            while matches!(this.peek(), "const" | "volatile" | "__restrict__") {
                this.qualifier(&mut is_const, &mut is_volatile, &mut Attributes::default());
            }
            if matches!(this.peek(), "&" | "&&") {
                return Err(this.refuse(
                    this.cursor.at,
                    "a member function that is qualified with a reference",
                ));
            }
            Ok(Signature {
                parameters,
                is_const,
                is_volatile,
                rest: this.tokens.skip_attributes(this.cursor.at),
            })
        })
    }

    fn parameter(&mut self) -> Result<Parameter> {
        let start = self.cursor.at;
        if self.peek() == "..." {
            return Err(self.refuse(start, "a variable number of arguments"));
        }
        let end = self.skimmer(None).end_of_parameter(start);
        let default = Some(self.tokens.find(start, &["="]))
            .filter(|&at| at < end)
            .map(|at| at + 1);
        let read = self
            .specifiers(None)
            .and_then(|it| Ok((it.attributes.is_restrict, self.declarator(it.ty)?)));
        let (ty, name, is_restrict) = match read {
            Ok(_) if self.peek() == "(" => return Err(self.refuse(start, "a function pointer")),
            Ok((_, it)) if !self.frame.is_pattern && it.ty.is_pattern() => {
                return Err(self.refuse(start, "an `auto` parameter"));
            }
            Ok((is_restrict, it)) => (it.ty, it.name, is_restrict || it.attributes.is_restrict),
            Err(failure) if self.frame.is_pattern && failure.cause == Cause::Invalid => {
                (Kind::Dependent.into(), None, false)
            }
            Err(failure) => return Err(failure),
        };
        let ty = if matches!(ty.kind, Kind::Array(..) | Kind::ArrayOf(..)) {
            ty.decayed()
        } else {
            ty
        };
        // `decltype` can name it.
        if let Some(at) = name {
            let value = Found::Value(Expr::automatic(&ty, String::new()));
            self.scopes.bind(
                self.cursor.scope,
                self.tokens.text(at),
                0,
                Binding::Known(value),
            );
        }
        self.cursor.at = if default.is_some() || ty.kind == Kind::Dependent {
            end
        } else {
            self.cursor.at
        };
        Ok(Parameter {
            ty,
            name,
            default,
            is_restrict,
        })
    }

    /// Its result, which may still have `auto` in it, and its attributes.
    pub fn result(
        &mut self,
        item: &Item<'a>,
        scope: ScopeId,
        signature: &Signature,
    ) -> Result<(Type, Attributes)> {
        self.elsewhere(scope, item.start, |this| {
            let specifiers =
                this.specifiers(Some(item.name_at).filter(|_| item.name == CONSTRUCTOR))?;
            let mut attributes = specifiers.attributes;
            this.cursor.at = item.declarator.unwrap_or(this.cursor.at);
            let mut result = this.indirections(specifiers.ty, &mut attributes)?;
            if item.name == CONVERSION {
                result = this.converted_type(item, scope)?;
            }
            this.cursor.at = this.tokens.skip(this.parameter_list(item));
            this.attributes(&mut attributes)?;
            if this.tokens.text(signature.rest) == "->" {
                (this.cursor.at, this.cursor.scope) =
                    (signature.rest + 1, this.scopes.inside(scope));
                for (at, ty) in signature
                    .parameters
                    .iter()
                    .filter_map(|it| Some((it.name?, &it.ty)))
                {
                    let value = Found::Value(Expr::automatic(ty, String::new()));
                    this.scopes.bind(
                        this.cursor.scope,
                        this.tokens.text(at),
                        0,
                        Binding::Known(value),
                    );
                }
                result = this.type_id()?;
            }
            Ok((result, attributes))
        })
    }

    /// The type that a conversion function is named for.
    pub fn converted_type(&mut self, item: &Item<'a>, scope: ScopeId) -> Result<Type> {
        self.elsewhere(scope, item.name_at + 1, |this| {
            let base = this.specifiers(None)?.ty;
            this.indirections(base, &mut Attributes::default())
        })
    }

    /// The signature in which a template's parameters stand for themselves.
    pub fn pattern(&mut self, id: ItemId) -> Result<Rc<Signature>> {
        if let Some(known) = self.functions.patterns.get(&id) {
            return known.clone();
        }
        let item = self.scopes[id].item;
        let scope = self.pattern_scope(self.scopes[id].scope, item.head);
        let pattern = scope
            .and_then(|scope| self.signature(&item, scope, item.head.is_some()))
            .map(Rc::new);
        self.functions.patterns.entry(id).or_insert(pattern).clone()
    }

    /// Every declaration of the same function in its scope, in order.
    pub fn redeclarations(&mut self, id: ItemId) -> Result<Rc<[ItemId]>> {
        if let Some(known) = self.functions.redeclarations.get(&id) {
            return Ok(known.clone());
        }
        let (own, item, mut all) = (self.pattern(id)?, self.scopes[id].item, Vec::new());
        let count = |this: &Self, item: &Item<'a>| {
            item.head
                .and_then(|open| Some(this.template_parameters(open).ok()?.len()))
        };
        for other in self.functions_in(self.scopes[id].scope, item.name, At::MAX) {
            let theirs = self.scopes[other].item;
            // Templates can differ in what a pattern does not show.
            let is_same = self.is_for_device(other)
                && item.name != CONVERSION
                && !(theirs.body.is_some() && item.body.is_some())
                && count(self, &theirs) == count(self, &item)
                && self
                    .pattern(other)
                    .is_ok_and(|pattern| pattern.agrees_with(&own));
            all.extend((other == id || is_same).then_some(other));
        }
        all.extend(all.is_empty().then_some(id));
        Ok(self
            .functions
            .redeclarations
            .entry(id)
            .or_insert(all.into())
            .clone())
    }
}
