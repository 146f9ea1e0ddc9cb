//! Gives each declared name its meaning, and each variable its kind of storage.

use super::constant::{Constant, evaluate_for};
use super::initializer::reach;
use super::{Binding, Checker};
use crate::layout::Space;
use crate::limits;
use crate::options::Version;
use crate::sources::Dialect;
use crate::syntax::{
    Alias, Alignment, At, Class, Declarator, Declared, Exporter, Family, Function, Id, Init,
    Initializer, Length, Module, Qualifiers, Site, Type, TypeId, TypeKind, Value, Variable,
};

#[derive(Clone, Copy, Default)]
pub struct Attributes {
    pub is_overloadable: bool,
    pub is_noinline: bool,
    pub is_packed: bool,
    pub alignment: Alignment,
    /// Whether there is any at all.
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
        let (name, ty) = (
            self.module.text.name(self.module.name_token(declarator)),
            self.module.declarators[declarator].ty,
        );
        let types = &mut self.module.types;
        let mut named = types.get(ty);
        if let TypeKind::Record(record) = named.kind {
            let record = &mut types.records[record];
            record.typedef_name = record
                .typedef_name
                .or(Some(name).filter(|_| record.host().is_none()));
        }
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

    fn class(&self, ty: TypeId, declaring: Declaring) -> Class {
        let types = &self.module.types;
        let (qualifiers, element) = (types.qualifiers(ty), types.innermost(ty));
        let is_at_file_scope = declaring.site == Site::File;
        let is_static = is_at_file_scope || declaring.is_static || declaring.is_extern;
        // From OpenCL C 2.0 on, a variable with no address space is `global`. Before, it could only mean `constant`.
        let has_globals = self.environment.version == Version::V2_0;
        let is_in_kernel = self
            .context
            .function
            .is_some_and(|function| self.module.family_of(function).is_kernel);
        let is_in_portable_scope = is_at_file_scope
            || match declaring.is_static {
                true => self.environment.version >= Version::V2_0,
                false => declaring.is_extern || (is_in_kernel && self.scopes.depth() == 2),
            };
        match (types.kind(element), qualifiers.space) {
            _ if declaring.site == Site::Parameter => Class::Parameter,
            _ if declaring.is_thread_local && is_static => Class::ThreadLocal,
            (TypeKind::Sampler | TypeKind::Image(..) | TypeKind::Void | TypeKind::Block(_), _)
                if is_static =>
            {
                Class::Special
            }
            (TypeKind::Sampler, _) => Class::Automatic,
            (_, Some(Space::Constant)) => Class::Table {
                is_in_portable_scope,
            },
            (_, None) if is_static && qualifiers.is_const && types.holds_pointer(ty) => {
                Class::Table {
                    is_in_portable_scope,
                }
            }
            (_, None) if is_at_file_scope && qualifiers.is_const && !has_globals => Class::Table {
                is_in_portable_scope,
            },
            // Most likely a misspelt or unfinished declaration, about which the driver has more to say.
            (TypeKind::Opaque(_) | TypeKind::Unknown, None) if is_static => Class::Special,
            (_, None | Some(Space::Global))
                if is_static && (qualifiers.is_const || declaring.is_marked_constant) =>
            {
                Class::Constant
            }
            (_, None | Some(Space::Global)) if is_static => Class::Mutable,
            _ if is_static => Class::Special,
            _ => Class::Automatic,
        }
    }

    /// Whether a static variable is written as C's tables are, with nothing to say that it is meant for the host.
    fn may_be_table(&self, declarator: Id<Declarator>, declaring: Declaring) -> bool {
        let (module, types) = (&self.module, &self.module.types);
        let Declarator {
            ty,
            declaration,
            span,
            ..
        } = module.declarators[declarator];
        let target = types
            .target(types.innermost(ty))
            .map(|target| types.qualifiers(target));
        let points_to_constants =
            target.is_some_and(|to| to.is_const || to.space == Some(Space::Constant));
        let is_aggregate =
            types.is_array(ty) || (types.record(ty).is_some() && declaring.has_initializer);
        !module.declarations[declaration].has_marker
            && types.qualifiers(ty).space.is_none()
            && ((points_to_constants && declaring.has_initializer)
                || (is_aggregate
                    && module
                        .text
                        .unit(span.start)
                        .is_some_and(|unit| unit.dialect == Dialect::C)))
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
        if let Some((name, Binding::Symbol(index))) = name
            .filter(|_| !is_defined)
            .and_then(|name| Some((name, self.scopes.lookup_outermost(name)?)))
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
            function: self.context.function.filter(|_| !is_linked),
            value: None,
            address: None,
        };
        let earlier = name
            .filter(|_| is_linked)
            .and_then(|name| self.linked.get(&name).copied());
        let id = match earlier {
            Some(id) => {
                self.redeclare(id, variable, declaring.has_initializer);
                id
            }
            None => self.module.variables.push(variable),
        };
        self.module.declarators[declarator].declares = Declared::Variable(id);
        if let Some(name) = name {
            self.linked.extend(is_linked.then_some((name, id)));
            self.scopes.declare(name, Binding::Variable(id, declarator));
        }
        Some(id)
    }

    /// Drivers refuse it too, but cannot say what to write.
    fn refuse_global_automatic(&mut self, id: Id<Declarator>) {
        let module = &self.module;
        let Declarator {
            ty, declaration, ..
        } = module.declarators[id];
        if module.types.qualifiers(ty).space != Some(Space::Global)
            || module.declarations[declaration].is_derived
        {
            return;
        }
        let at = module.name_token(id);
        let message = format!(
            "`{}` cannot be in `global` memory, since each call has its own; add `static` for one that all work-items share, \
             or for one each, use a scratch symbol of the type `PerItem` or `PerGroup`",
            module.text.spelling(at)
        );
        self.error(at, message);
    }

    fn redeclare(&mut self, id: Id<Variable>, mut again: Variable, has_initializer: bool) {
        let (module, first) = (&self.module, &self.module.variables[id]);
        let (name, has_value) = (module.variable_name(id), first.initializer.is_some());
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
        let types = &self.module.types;
        let open = if let TypeKind::Array(element, Length::Missing) = types.kind(ty) {
            Some(element)
        } else {
            None
        };
        let is_small = types
            .size_bytes(ty)
            .is_some_and(|size_bytes| size_bytes <= limits::INITIALIZED_BYTES);
        if is_small {
            return ty;
        }
        let (length, reach_bytes) = reach(&self.module, ty, init);
        let most_bytes = self.environment.device.most_allocation_bytes;
        if reach_bytes > limits::INITIALIZED_BYTES {
            let limit = match reach_bytes > most_bytes {
                true => format!("the {most_bytes} that the device allows in one allocation"),
                false => {
                    format!(
                        "the limit of {} for an initialiser; set the rest from the host",
                        limits::INITIALIZED_BYTES
                    )
                }
            };
            self.error(
                at,
                format!("this initialiser reaches {reach_bytes} bytes, which is more than {limit}"),
            );
        }
        match open.zip(length) {
            Some((element, length)) => {
                let kind = TypeKind::Array(element, Length::Known(length));
                self.module.types.intern(Type {
                    kind,
                    alias: None,
                    ..self.module.types.get(ty)
                })
            }
            None => ty,
        }
    }

    pub fn initialize(&mut self, id: Id<Variable>, initializer: Initializer) {
        let at = self.module.name_token(self.module.variables[id].declarator);
        let ty = self.completed(self.module.variables[id].ty, initializer.value, at);
        let qualifiers = self.module.types.qualifiers(ty);
        let is_const = qualifiers
            .space
            .map_or(qualifiers.is_const, |space| space == Space::Constant)
            && !qualifiers.is_volatile;
        let value = match (initializer.value, self.module.types.kind(ty)) {
            (Init::Expr(value), TypeKind::Bool | TypeKind::Scalar(_) | TypeKind::Pointer(_))
                if is_const =>
            {
                evaluate_for(&self.module, value, ty)
            }
            _ => None,
        };
        let is_exact =
            |value: &Value| Some(value.scalar().size_bytes()) == self.module.types.size_bytes(ty);
        let address = if let Some(Constant::Address(address)) = value {
            Some(address)
        } else {
            None
        };
        let value = value
            .and_then(|constant| constant.number())
            .filter(is_exact);
        let variable = &mut self.module.variables[id];
        (variable.ty, variable.initializer) = (ty, Some(initializer));
        (variable.value, variable.address) = (value, address);
    }

    pub fn declare_function(
        &mut self,
        declarator: Id<Declarator>,
        declaring: Declaring,
        has_body: bool,
    ) -> Id<Function> {
        let module = &mut self.module;
        let name = module.text.name(module.name_token(declarator));
        let id = *self.families.entry(name).or_insert_with(|| {
            let (is_kernel, is_overloadable, is_noinline, has_linkage) = Default::default();
            module.families.push(Family {
                name,
                functions: Vec::new(),
                is_kernel,
                is_overloadable,
                is_noinline,
                is_static: false,
                has_linkage,
            })
        });
        self.scopes.declare(name, Binding::Function(id));
        let family = &mut module.families[id];
        family.is_kernel |= declaring.is_kernel;
        family.is_overloadable |= declaring.attributes.is_overloadable;
        family.is_noinline |= declaring.attributes.is_noinline;
        family.is_static |= declaring.is_static;
        family.has_linkage |= declaring.is_static || declaring.is_extern;

        let (family, own) = (
            &module.families[id],
            module.types.prototype(module.declarators[declarator].ty),
        );
        let is_same = |&other: &Id<Function>| {
            let is_same = |(&a, &b)| same_parameter(module, a, b);
            !family.is_overloadable
                || module.prototype(other).zip(own).is_some_and(|(a, b)| {
                    a.parameters.len() == b.parameters.len()
                        && a.parameters.iter().zip(&b.parameters).all(is_same)
                })
        };
        let function = family
            .functions
            .iter()
            .copied()
            .find(is_same)
            .unwrap_or_else(|| {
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

/// Whether two declarations of one variable agree, but for qualifiers and lengths that one leaves out.
fn same_shape(module: &Module, mut a: TypeId, mut b: TypeId) -> bool {
    loop {
        (a, b) = match (module.types.kind(a), module.types.kind(b)) {
            (TypeKind::Array(_, Length::Known(m)), TypeKind::Array(_, Length::Known(n)))
                if m != n =>
            {
                return false;
            }
            (TypeKind::Array(a, _), TypeKind::Array(b, _))
            | (TypeKind::Pointer(a), TypeKind::Pointer(b)) => (a, b),
            (of_a, of_b) => {
                return of_a == of_b || module.types.is_unknown(a) || module.types.is_unknown(b);
            }
        };
    }
}

/// Whether two parameters have one type, even if only one of them writes the default address space.
fn same_parameter(module: &Module, mut a: TypeId, mut b: TypeId) -> bool {
    let (types, implied) = (
        &module.types,
        Qualifiers::in_space(module.language.default_space),
    );
    while a != b && types.qualifiers(a).and(implied) == types.qualifiers(b).and(implied) {
        let (TypeKind::Pointer(of_a), TypeKind::Pointer(of_b)) = (types.kind(a), types.kind(b))
        else {
            return types.bare(a) == types.bare(b);
        };
        (a, b) = (of_a, of_b);
    }
    a == b
}
