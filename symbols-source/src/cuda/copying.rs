//! Whether an object is copied by a function of its class, or by default, which is as C copies it.
//!
//! The default constructors and assignments are no functions here. They compete with the one that overloading has chosen
//! among the others, by the types of their parameters.

use super::classes::Class;
use super::code::{Expr, Form};
use super::conversions::Custom;
use super::failure::{Failure, Result};
use super::functions::Function;
use super::overloads::Call;
use super::scopes::ItemId;
use super::skim::{CONSTRUCTOR, DESTRUCTOR};
use super::tokens::At;
use super::translator::Translator;
use super::types::{Kind, Type};
use crate::syntax::Id;

impl Translator<'_> {
    /// The parameter of a constructor or an assignment that takes an object of its own class.
    fn copied_type(&mut self, class: Id<Class>, id: ItemId) -> Option<Type> {
        if self.scopes[id].item.head.is_some() {
            return None;
        }
        let pattern = self.pattern(id).ok()?;
        let (first, rest) = pattern.parameters.split_first()?;
        let copies = first.ty.referred().class() == Some(class)
            && rest.iter().all(|it| it.default.is_some());
        copies.then(|| first.ty.clone())
    }

    fn copied_types(&mut self, class: Id<Class>, items: Vec<ItemId>) -> Vec<Type> {
        items
            .into_iter()
            .filter_map(|id| self.copied_type(class, id))
            .collect()
    }

    fn defaulted(&self, class: Id<Class>, name: &str) -> Vec<ItemId> {
        self.classes[class]
            .defaulted
            .iter()
            .copied()
            .filter(|&id| self.scopes[id].item.name == name)
            .collect()
    }

    /// Its members of this name, with those that are `= default`.
    fn declared_members(&self, class: Id<Class>, name: &str) -> Vec<ItemId> {
        [self.members_named(class, name), self.defaulted(class, name)].concat()
    }

    /// Whether it has a constructor or an assignment of its own that takes one of its kind.
    pub fn copies_by(&mut self, class: Id<Class>, name: &str) -> bool {
        let mut items = self.members_named(class, name);
        items.retain(|&id| !self.scopes[id].item.flags.is_deleted);
        !self.copied_types(class, items).is_empty()
    }

    /// The parameters of its constructors or its assignments that are implicit or `= default`.
    fn default_parameters(&mut self, class: Id<Class>, name: &str) -> Vec<Type> {
        let mut declares = |name: &str| {
            !self
                .copied_types(class, self.declared_members(class, name))
                .is_empty()
        };
        if declares(name) {
            return self.copied_types(class, self.defaulted(class, name));
        }
        let moves = !declares(CONSTRUCTOR)
            && !declares("=")
            && self.declared_members(class, DESTRUCTOR).is_empty();
        let ty = Type::from(Kind::Class(class));
        [ty.and(true, false).reference(false)]
            .into_iter()
            .chain(moves.then(|| ty.reference(true)))
            .collect()
    }

    /// Whether a default member of the class takes `value` better than this constructor or assignment does.
    fn loses_to_default(
        &mut self,
        class: Id<Class>,
        function: Id<Function>,
        value: &Expr,
        at: At,
    ) -> Result<bool> {
        let (item, signature) = (
            self.item_of(function),
            self.functions[function].signature.clone(),
        );
        let Some(own) = self.route(value, &signature.parameters[0].ty, Custom::Implicit, at)?
        else {
            return Ok(true);
        };
        for ty in self.default_parameters(class, item.name) {
            let order = self
                .route(value, &ty, Custom::Implicit, at)?
                .map(|route| route.compare(&own));
            if order.is_some_and(|order| order.is_lt() || (order.is_eq() && item.head.is_some())) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The constructor or the assignment of the class's own that takes the last operand, unless a default one does.
    pub fn own_copier(
        &mut self,
        class: Id<Class>,
        name: &str,
        operands: &[Expr],
        at: At,
    ) -> Result<Option<Id<Function>>> {
        let (value, mut items) = (
            &operands[operands.len() - 1],
            self.members_named(class, name),
        );
        if value.ty.class() == Some(class) {
            items.retain(|&id| {
                self.scopes[id].item.head.is_some() || self.copied_type(class, id).is_some()
            });
        }
        let Some(chosen) = self.choose(&items, Call::new(at, operands))? else {
            return Ok(None);
        };
        Ok((!self.loses_to_default(class, chosen.function, value, at)?).then_some(chosen.function))
    }

    /// What `return` makes of the name of an automatic variable: it is moved, if its class declares how.
    pub fn returned(&mut self, variable: Expr) -> Expr {
        let Some(class) = variable.ty.class() else {
            return variable;
        };
        let parameters = self.copied_types(class, self.declared_members(class, CONSTRUCTOR));
        match parameters.iter().any(|ty| {
            matches!(
                ty.kind,
                Kind::Reference {
                    is_rvalue: true,
                    ..
                }
            )
        }) {
            true => Expr {
                is_lvalue: false,
                form: Form::Expiring,
                ..variable
            },
            false => variable,
        }
    }

    pub fn implicit_copy(&self, class: Id<Class>, at: At) -> Failure {
        let name = &self.classes[class].name;
        self.refuse(
            at,
            &format!(
                "copying `{name}`, a member of which has its own copy constructor or assignment,"
            ),
        )
    }
}
