//! Declares functions, and tells a redeclaration from a new overload.

use super::compatible::same_parameter;
use super::declare::Declaring;
use super::{Binding, Checker};
use crate::syntax::{Declarator, Declared, Family, Function, Id, Module};

impl Checker<'_> {
    pub fn declare_function(
        &mut self,
        declarator: Id<Declarator>,
        declaring: Declaring,
        has_body: bool,
    ) -> Id<Function> {
        let module = &mut self.module;
        let name = module.text.name(module.name_token(declarator));
        let id = *self
            .families
            .entry(name)
            .or_insert_with(|| module.families.push(Family::new(name)));
        self.scopes.declare(name, Binding::Function(id));
        let family = &mut module.families[id];
        family.is_kernel |= declaring.is_kernel;
        family.is_overloadable |= declaring.attributes.is_overloadable;
        family.is_noinline |= declaring.attributes.is_noinline;
        family.is_static |= declaring.is_static;
        family.has_linkage |= declaring.is_static || declaring.is_extern;

        let function = find_redeclared(module, id, declarator).unwrap_or_else(|| {
            let function = module.functions.push(Function {
                family: id,
                declarator,
                body: None,
            });
            module.families[id].functions.push(function);
            function
        });
        module.declarators[declarator].declares = Declared::Function(function);
        if has_body && module.functions[function].body.is_some() {
            let message = format!("`{}` is defined twice", module.spelling(name));
            self.error(self.module.name_token(declarator), message);
        } else if has_body {
            module.functions[function].declarator = declarator;
        }
        function
    }
}

/// The function of a family that a declarator declares again, if it does.
fn find_redeclared(
    module: &Module,
    family: Id<Family>,
    declarator: Id<Declarator>,
) -> Option<Id<Function>> {
    let family = &module.families[family];
    if !family.is_overloadable {
        return family.functions.first().copied();
    }
    let declared = &module
        .types
        .prototype(module.declarators[declarator].ty)?
        .parameters;
    family.functions.iter().copied().find(|&function| {
        let Some(earlier) = module.prototype(function) else {
            return false;
        };
        let mut pairs = earlier.parameters.iter().zip(declared);
        earlier.parameters.len() == declared.len()
            && pairs.all(|(&a, &b)| same_parameter(module, a, b))
    })
}
