//! Decides what each declarator must say to the driver, and whether the user's own words say that already.

use rustc_hash::FxHashSet;

use crate::analysis::{Access, Effect, Specialisation};
use crate::layout::Space;
use crate::lower::conversions::encoded_parameters;
use crate::lower::functions::added_specifiers;
use crate::lower::private_alignment::is_wrapped;
use crate::lower::types::TypePrinter;
use crate::lower::{Lowering, Scope};
use crate::plan::{Fate, Input};
use crate::settings::options::Version;
use crate::syntax::{
    Class, Declaration, Declarator, Declared, ExprKind, Id, Item, Module, Qualifiers, Record,
    SpecifierKind, TypeId, Variable,
};

/// What a declarator is to say.
pub struct Wanted {
    pub id: Id<Declarator>,
    /// Its type, or for a function that of its result.
    pub ty: TypeId,
    /// These replace the type's own.
    pub qualifiers: Qualifiers,
    /// The address space of each pointer in the type.
    pub spaces: Vec<Space>,
    /// Whether its variable is taken from the driver.
    pub becomes_typedef: bool,
    /// Whether it is a function that must have external linkage, even if it says `static`.
    pub is_exported: bool,
    /// Whether the user's own words will not do.
    pub differs: bool,
    /// What goes before its specifiers.
    pub added: String,
}

/// Decides for the declarators of one scope.
pub struct Judge<'a> {
    lowering: &'a Lowering<'a>,
    scope: Scope<'a>,
    /// The parameters that are encoded as the function starts, and so cannot be `const`.
    encoded: Vec<Id<Declarator>>,
    /// The type names that are to say `private`.
    literals: FxHashSet<Id<Declarator>>,
}

impl<'a> Judge<'a> {
    pub fn new(lowering: &'a Lowering<'a>, scope: Scope<'a>) -> Self {
        Self {
            lowering,
            scope,
            encoded: encoded_parameters(lowering, scope),
            literals: addressed_literals(lowering.input.module, scope.item),
        }
    }

    /// A quick test that passes most declarations: whether nothing in this one can change.
    pub fn leaves_alone(&self, declaration: &Declaration) -> bool {
        let Input { module, facts, .. } = self.lowering.input;
        let is_plain = |&id: &Id<Declarator>| match module.declarators[id].declares {
            Declared::Variable(variable) => {
                let class = module.variables[variable].class;
                !class.is_static()
                    && class != Class::ThreadLocal
                    && !is_wrapped(self.lowering, variable)
            }
            Declared::Type => !self.literals.contains(&id),
            Declared::Member(..) => true,
            Declared::Function(_) | Declared::Symbol(_) => false,
        };
        let changes_types = self.lowering.plan.lifting.moves || facts.spaces.infers;
        let has_own_words = !declaration.has_marker && !self.may_drift(declaration);
        !changes_types && has_own_words && declaration.declarators.iter().all(is_plain)
    }

    pub fn wanted(
        &self,
        declaration: &Declaration,
        id: Id<Declarator>,
        specialisation: Option<Id<Specialisation>>,
        printer: &TypePrinter<'_>,
    ) -> Wanted {
        let Input { module, facts, .. } = self.lowering.input;
        let plan = self.lowering.plan;
        let types = &module.types;
        let declarator = &module.declarators[id];
        let ty = match types.prototype(declarator.ty) {
            Some(prototype) if declarator.parameters.is_some() => prototype.result,
            _ => declarator.ty,
        };
        let mut wanted = Wanted {
            id,
            ty,
            qualifiers: types.qualifiers(ty),
            spaces: facts.spaces.of_declarator(specialisation, id),
            becomes_typedef: false,
            is_exported: false,
            differs: declaration.has_marker,
            added: String::new(),
        };
        match declarator.declares {
            Declared::Function(function) => {
                wanted.added = added_specifiers(self.lowering, function);
                wanted.is_exported = plan.is_exported[module.functions[function].family];
                let shares_specifiers = declaration.declarators.len() > 1;
                wanted.differs |=
                    wanted.is_exported || (shares_specifiers && !wanted.added.is_empty());
            }
            Declared::Symbol(_) => wanted.becomes_typedef = true,
            Declared::Variable(variable) => {
                self.adjust_variable(declaration, variable, &mut wanted)
            }
            Declared::Member(record, index) => self.adjust_member(record, index, &mut wanted),
            Declared::Type if self.literals.contains(&id) => {
                wanted.qualifiers.space = Some(Space::Private);
                wanted.differs = true;
            }
            // Whatever is declared through a typedef has its own type written out.
            Declared::Type
                if declaration.has(SpecifierKind::Typedef) && !declaration.drops_space =>
            {
                return wanted;
            }
            Declared::Type => {}
        }
        let is_moved =
            declaration.is_derived && plan.lifting.moves && types.holds_pointer(wanted.ty);
        let may_drift = (is_moved || self.may_drift(declaration)) && !types.is_unknown(wanted.ty);
        wanted.differs |=
            wanted.becomes_typedef || may_drift || printer.differs(wanted.ty, &wanted.spaces);
        wanted
    }

    fn adjust_variable(&self, declaration: &Declaration, id: Id<Variable>, wanted: &mut Wanted) {
        let module = self.lowering.input.module;
        let types = &module.types;
        let variable = &module.variables[id];
        if self.lowering.plan.lifting.fates[id] != Fate::Kept
            || variable.class == Class::ThreadLocal
        {
            // The definition has the whole type, but may use a typedef that comes after this declaration.
            let has_typedef = types.get(types.innermost(variable.ty)).alias.is_some();
            if wanted.id >= variable.declarator || !has_typedef {
                wanted.ty = variable.ty;
            }
            wanted.qualifiers = types.qualifiers(wanted.ty);
            wanted.qualifiers.space = None;
            wanted.qualifiers.is_const |=
                !matches!(variable.class, Class::Mutable | Class::ThreadLocal);
            wanted.becomes_typedef = true;
        } else if variable.class.is_table() {
            // A table as C writes it has no address space, which the driver requires.
            wanted.differs |= wanted.qualifiers.space.is_none()
                || has_unsupported_static(self.lowering, declaration);
            wanted.qualifiers.space = Some(Space::Constant);
        } else if is_wrapped(self.lowering, id) {
            wanted.ty = variable.ty;
            wanted.qualifiers.space = None;
            wanted.differs = true;
        } else if self.encoded.contains(&wanted.id) {
            wanted.qualifiers.is_const = false;
            wanted.differs = true;
        }
    }

    /// A member of a struct's copy has the address spaces of that copy.
    fn adjust_member(&self, record: Id<Record>, index: usize, wanted: &mut Wanted) {
        if let Some(copy) = self.scope.copy
            && copy.record == record
            && let Some(starts) = self.lowering.input.facts.spaces.member_slots(record)
        {
            let spaces = copy.spaces.get(starts[index]..starts[index + 1]);
            wanted.spaces = spaces.unwrap_or_default().to_vec();
        }
    }

    /// Whether `typeof` or `__auto_type` could give the driver another type than the one that the declaration has here.
    fn may_drift(&self, declaration: &Declaration) -> bool {
        let Lowering { input, plan, .. } = self.lowering;
        declaration.drops_space
            || (declaration.is_derived && (input.facts.spaces.infers || plan.lifting.has_regions))
    }
}

/// OpenCL C 1.1 has no `static`.
pub fn has_unsupported_static(lowering: &Lowering<'_>, declaration: &Declaration) -> bool {
    lowering.input.options.version() < Version::V1_2 && declaration.has(SpecifierKind::Static)
}

/// The type names of the compound literals that a function points to. In OpenCL C 1.2, Clang puts one in no address
/// space at all unless it says `private`, and then no pointer can take it.
fn addressed_literals(module: &Module, item: &Item) -> FxHashSet<Id<Declarator>> {
    let mut names = FxHashSet::default();
    for id in item.expressions.ids() {
        let ExprKind::CompoundLiteral(name, _) = module[id].kind else {
            continue;
        };
        let Declarator {
            ty, declaration, ..
        } = module.declarators[name];
        if module.language.default_space == Space::Private
            && module[id].context.function.is_some()
            && module.types.qualifiers(ty).space.is_none()
            && !module.types.is_unknown(module.types.innermost(ty))
            && module.declarations[declaration].definition.is_none()
            && Access::of(module, id).effect == Effect::Escape
        {
            names.insert(name);
        }
    }
    names
}
