//! Declares typedefs and variables, and gives variables their initialisers.

use super::compatible::same_shape;
use super::constant::{Constant, evaluate_for};
use super::initializer::reach;
use super::{Binding, Checker};
use crate::layout::Space;
use crate::limits;
use crate::syntax::{
    Alias, Alignment, At, Class, Declarator, Declared, Exporter, Id, Init, Initializer, Length,
    Site, Type, TypeId, TypeKind, Variable,
};

/// What a declaration's attributes say, as far as it matters here.
#[derive(Clone, Copy, Default)]
pub struct Attributes {
    pub is_overloadable: bool,
    pub is_noinline: bool,
    pub is_packed: bool,
    pub alignment: Alignment,
    /// Whether there is any attribute at all.
    pub is_present: bool,
}

/// What a declaration says besides a name and a type.
#[derive(Clone, Copy)]
pub struct Declaring {
    pub site: Site,
    pub is_static: bool,
    pub is_extern: bool,
    pub is_thread_local: bool,
    pub is_kernel: bool,
    /// Whether it says `__constant__`.
    pub is_marked_constant: bool,
    pub has_initializer: bool,
    pub attributes: Attributes,
}

impl Checker<'_> {
    pub fn declare_typedef(&mut self, declarator: Id<Declarator>, attributes: Attributes) {
        let name = self.module.text.name(self.module.name_token(declarator));
        let ty = self.module.declarators[declarator].ty;
        let types = &mut self.module.types;
        let mut named = types.get(ty);
        if let TypeKind::Record(record) = named.kind {
            let record = &mut types.records[record];
            if record.host().is_none() {
                record.typedef_name.get_or_insert(name);
            }
        }
        // A type that the host could not spell out again keeps the typedef's name.
        let has_attributes = attributes.is_present
            && (attributes.alignment != Alignment::Natural || !types.holds_pointer(ty));
        if has_attributes
            || types.is_unknown(ty)
            || matches!(named.kind, TypeKind::Array(_, Length::Unknown(_)))
        {
            let inherited = named.alias.map(|alias| alias.alignment).unwrap_or_default();
            let alignment = if attributes.alignment == Alignment::Natural {
                inherited
            } else {
                attributes.alignment
            };
            named.alias = Some(Alias {
                name,
                alignment,
                space: named.qualifiers.space,
            });
        }
        self.scopes
            .declare(name, Binding::Typedef(types.intern(named)));
    }

    /// Declares a variable or a parameter. Returns it, unless the declaration is another name for a Rust symbol.
    pub fn declare_variable(
        &mut self,
        declarator: Id<Declarator>,
        declaring: Declaring,
    ) -> Option<Id<Variable>> {
        let Declarator {
            ty, name: token, ..
        } = self.module.declarators[declarator];
        let name = token.map(|at| self.module.text.name(at));
        let is_defined = !declaring.is_extern || declaring.has_initializer;
        if !is_defined
            && let Some(name) = name
            && let Some(Binding::Symbol(index)) = self.scopes.lookup_outermost(name)
        {
            self.module.declarators[declarator].declares = Declared::Symbol(index);
            self.scopes.declare(name, Binding::Symbol(index));
            return None;
        }
        let is_linked = declaring.site == Site::File || declaring.is_extern;
        let class = self.class(ty, declaring);
        if class == Class::Automatic {
            self.refuse_global_automatic(declarator);
        }
        let variable = Variable {
            ty,
            class,
            may_be_table: class.is_symbol() && self.may_be_table(declarator, declaring),
            declarator,
            is_defined,
            initializer: None,
            alignment: declaring.attributes.alignment,
            function: if is_linked {
                None
            } else {
                self.context.function
            },
            value: None,
            address: None,
        };
        let earlier = match name {
            Some(name) if is_linked => self.linked.get(&name).copied(),
            _ => None,
        };
        let id = match earlier {
            Some(id) => {
                self.redeclare(id, variable, declaring.has_initializer);
                id
            }
            None => self.module.variables.push(variable),
        };
        self.module.declarators[declarator].declares = Declared::Variable(id);
        if let Some(name) = name {
            if is_linked {
                self.linked.insert(name, id);
            }
            self.scopes.declare(name, Binding::Variable(id, declarator));
        }
        Some(id)
    }

    /// Merges a later declaration of a variable into the earlier ones.
    fn redeclare(&mut self, id: Id<Variable>, mut again: Variable, has_initializer: bool) {
        let module = &self.module;
        let first = &self.module.variables[id];
        let name = module.variable_name(id);
        let has_value = first.initializer.is_some();
        let replaces = !has_value && (again.is_defined || !first.is_defined);
        if has_value && has_initializer {
            let message = format!("`{name}` is defined twice");
            return self.error(module.name_token(again.declarator), message);
        }
        // Old code declares `errno` itself, after the library has.
        if again.class == Class::ThreadLocal && first.class != Class::ThreadLocal {
            let message =
                format!("`{name}` is `_Thread_local` here, but not where it is first declared");
            return self.error(module.name_token(again.declarator), message);
        }
        if first.class == Class::ThreadLocal {
            again.class = Class::ThreadLocal;
        }
        let (definition, other) = if replaces {
            (&again, first)
        } else {
            (first, &again)
        };
        if !same_shape(module, first.ty, again.ty) {
            let [declared, defined] =
                [other.ty, definition.ty].map(|ty| Exporter::describe(module, ty));
            let message = format!(
                "`{name}` is declared here as `{declared}`, but its definition is `{defined}`"
            );
            return self.error(module.name_token(other.declarator), message);
        }
        again.alignment = again.alignment.max(first.alignment);
        if let (TypeKind::Array(element, Length::Missing), TypeKind::Array(_, length)) =
            (module.types.kind(again.ty), module.types.kind(first.ty))
        {
            again.ty = self.module.types.intern(Type {
                kind: TypeKind::Array(element, length),
                ..module.types.get(again.ty)
            });
        }
        let first = &mut self.module.variables[id];
        if replaces {
            *first = again
        } else {
            first.alignment = again.alignment
        }
    }

    /// The type of an object with this initialiser, which gives an array its length.
    pub(super) fn completed(&mut self, ty: TypeId, init: Init, at: At) -> TypeId {
        let size_bytes = self.module.types.size_bytes(ty);
        if size_bytes.is_some_and(|size_bytes| size_bytes <= limits::INITIALIZED_BYTES) {
            return ty;
        }
        let extent = reach(&self.module, ty, init);
        if extent.end_bytes > limits::INITIALIZED_BYTES {
            self.refuse_large_initializer(extent.end_bytes, at);
        }
        let types = &mut self.module.types;
        match (types.kind(ty), extent.length) {
            (TypeKind::Array(element, Length::Missing), Some(length)) => types.intern(Type {
                kind: TypeKind::Array(element, Length::Known(length)),
                alias: None,
                ..types.get(ty)
            }),
            _ => ty,
        }
    }

    fn refuse_large_initializer(&mut self, end_bytes: usize, at: At) {
        let most_bytes = self.environment.device.most_allocation_bytes;
        let limit = if end_bytes > most_bytes {
            format!("the {most_bytes} that the device allows in one allocation")
        } else {
            format!(
                "the limit of {} for an initialiser; set the rest from the host",
                limits::INITIALIZED_BYTES
            )
        };
        let message =
            format!("this initialiser reaches {end_bytes} bytes, which is more than {limit}");
        self.error(at, message);
    }

    pub fn initialize(&mut self, id: Id<Variable>, initializer: Initializer) {
        let at = self.module.name_token(self.module.variables[id].declarator);
        let ty = self.completed(self.module.variables[id].ty, initializer.value, at);
        let constant = self.constant_value(ty, initializer.value);
        let size_bytes = self.module.types.size_bytes(ty);
        let variable = &mut self.module.variables[id];
        variable.ty = ty;
        variable.initializer = Some(initializer);
        variable.value = match constant {
            // A `half` has not been rounded to its type.
            Some(Constant::Number(value)) if Some(value.scalar().size_bytes()) == size_bytes => {
                Some(value)
            }
            _ => None,
        };
        variable.address = match constant {
            Some(Constant::Address(address)) => Some(address),
            _ => None,
        };
    }

    /// The value of a number or a pointer that nothing can change after its initialiser.
    fn constant_value(&self, ty: TypeId, init: Init) -> Option<Constant> {
        let qualifiers = self.module.types.qualifiers(ty);
        let is_read_only = match qualifiers.space {
            Some(space) => space == Space::Constant,
            None => qualifiers.is_const,
        };
        if !is_read_only || qualifiers.is_volatile {
            return None;
        }
        match (init, self.module.types.kind(ty)) {
            (Init::Expr(value), TypeKind::Bool | TypeKind::Scalar(_) | TypeKind::Pointer(_)) => {
                evaluate_for(&self.module, value, ty)
            }
            _ => None,
        }
    }
}
