//! The slots of variables, functions and type names, each made when it is first asked for.
//!
//! Once a function's body is solved, the variables of its signature that nothing outside shares are *generalised*. Each
//! later call then gets its own copies of them.

use rustc_hash::FxHashMap;

use super::classes::{Classes, NO_TERMS, Term, Terms};
use super::flows::Flows;
use super::specialisations::Call;
use crate::analysis::declared_variable;
use crate::layout::Space;
use crate::syntax::{Declarator, Declared, ExprId, Function, Id, Module, Table, TypeId, Variable};

#[derive(Clone)]
pub struct Signature {
    pub result: Terms,
    pub parameters: Vec<Terms>,
}

impl Signature {
    /// The slots of the parameters, and then those of the result.
    fn slots(&self) -> impl Iterator<Item = Id<Term>> {
        let all = self.parameters.iter().chain([&self.result]);
        all.flat_map(|terms| terms.ids())
    }
}

pub struct Declarations {
    variables: Table<Variable, Option<Terms>>,
    signatures: Table<Function, Option<Signature>>,
    type_names: FxHashMap<Id<Declarator>, Terms>,
    /// For each solved function, the variables of its signature that each call gets copies of.
    pub generalized: Table<Function, Option<Vec<Term>>>,
    pub calls: Vec<Call>,
}

impl Declarations {
    pub fn new(module: &Module) -> Self {
        Self {
            variables: module.variables.blank(),
            signatures: module.functions.blank(),
            type_names: FxHashMap::default(),
            generalized: module.functions.blank(),
            calls: Vec::new(),
        }
    }

    pub fn variable(&mut self, flows: &mut Flows<'_>, id: Id<Variable>) -> Terms {
        let Variable { ty, class, .. } = flows.module.variables[id];
        *self.variables[id].get_or_insert_with(|| flows.fresh(ty, class.is_static()))
    }

    /// New slots for the type name in `user`, which is a cast, a compound literal or the like.
    pub fn type_name(
        &mut self,
        flows: &mut Flows<'_>,
        name: Id<Declarator>,
        user: ExprId,
    ) -> Terms {
        let module = flows.module;
        let is_shared = module[user].context.function.is_none();
        let terms = flows.fresh(module.declarators[name].ty, is_shared);
        if terms.start < terms.end {
            self.type_names.insert(name, terms);
        }
        terms
    }

    /// The slots that a function's own body sees.
    pub fn signature(&mut self, flows: &mut Flows<'_>, function: Id<Function>) -> Signature {
        if let Some(known) = &self.signatures[function] {
            return known.clone();
        }
        let module = flows.module;
        let mut signature = Signature {
            result: NO_TERMS,
            parameters: Vec::new(),
        };
        if let Some(prototype) = module.prototype(function) {
            signature.result = new_slots(flows, function, prototype.result);
            for &ty in &prototype.parameters {
                signature.parameters.push(new_slots(flows, function, ty));
            }
        }
        for (&declarator, &terms) in module
            .parameters(function)
            .iter()
            .zip(&signature.parameters)
        {
            if let Some(variable) = declared_variable(module, declarator) {
                self.variables[variable] = Some(terms);
            }
        }
        self.signatures[function] = Some(signature.clone());
        signature
    }

    /// Numbers the variables of a solved function's signature that each call may choose.
    pub fn generalize(&mut self, flows: &mut Flows<'_>, function: Id<Function>) {
        let mut open = Vec::new();
        for slot in self.signature(flows, function).slots() {
            let term = flows.classes.terms[slot];
            if let Some(class) = flows.classes.class_mut(term)
                && !class.is_shared
                && class.parameter.is_none()
            {
                class.parameter = Some(open.len() as u32);
                open.push(term);
            }
        }
        self.generalized[function] = Some(open);
    }

    /// The slots that one call of `function` sees. A call at file scope has none until the function is solved.
    pub fn signature_at(
        &mut self,
        flows: &mut Flows<'_>,
        call: ExprId,
        function: Id<Function>,
    ) -> Option<Signature> {
        let mut signature = self.signature(flows, function);
        let classes = &mut flows.classes;
        match self.generalized[function].as_deref() {
            Some([]) => {}
            Some(open) => {
                let copies: Vec<_> = open.iter().filter_map(|&term| classes.copy(term)).collect();
                for terms in &mut signature.parameters {
                    *terms = substitute(classes, *terms, &copies);
                }
                signature.result = substitute(classes, signature.result, &copies);
                self.calls.push(Call {
                    call,
                    function,
                    copies,
                });
            }
            // Outside a function, only the type of the result can count.
            None if flows.module[call].context.function.is_none() => return None,
            // The callee is not solved yet, so the call is recursive, and all its specialisations must be one.
            None => {
                for slot in signature.slots() {
                    classes.update(classes.terms[slot], |class| class.is_shared = true);
                }
            }
        }
        Some(signature)
    }

    pub fn statics_with_pointers(&mut self, flows: &mut Flows<'_>) -> Vec<(Id<Variable>, Terms)> {
        let module = flows.module;
        let mut statics = Vec::new();
        for (id, variable) in module.variables.iter() {
            if variable.class.is_static() && module.types.holds_pointer(variable.ty) {
                statics.push((id, self.variable(flows, id)));
            }
        }
        statics
    }

    pub fn kernel_parameters(&mut self, flows: &mut Flows<'_>) -> Vec<(Id<Declarator>, Terms)> {
        let module = flows.module;
        let mut parameters = Vec::new();
        for kernel in module.kernels() {
            let declarators = module.parameters(kernel).iter().copied();
            parameters.extend(declarators.zip(self.signature(flows, kernel).parameters));
        }
        parameters
    }

    /// The slots of each declarator that has any. A function's declarator has those of its result.
    pub fn of_declarators(&mut self, flows: &mut Flows<'_>) -> FxHashMap<Id<Declarator>, Terms> {
        let module = flows.module;
        let mut found = FxHashMap::default();
        // Another declaration of the same thing can have a type that the slots do not fit.
        let mut add = |flows: &Flows<'_>, id: Id<Declarator>, ty: TypeId, terms: Terms| {
            if terms.start < terms.end && flows.count(ty) == terms.ids().len() {
                found.insert(id, terms);
            }
        };
        for (id, declarator) in module.declarators.iter() {
            let terms = match declarator.declares {
                Declared::Variable(variable) => self.variables[variable],
                Declared::Member(record, index) => flows.members.get(&(record, index)).copied(),
                Declared::Type | Declared::Symbol(_) => self.type_names.get(&id).copied(),
                Declared::Function(function) => {
                    let signature = self.signature(flows, function);
                    let Some(prototype) = module.types.prototype(declarator.ty) else {
                        continue;
                    };
                    add(flows, id, prototype.result, signature.result);
                    let written = declarator
                        .parameters
                        .iter()
                        .flat_map(|list| &list.declarators);
                    for (&parameter, terms) in written.zip(signature.parameters) {
                        add(flows, parameter, module.declarators[parameter].ty, terms);
                    }
                    continue;
                }
            };
            if let Some(terms) = terms {
                add(flows, id, declarator.ty, terms);
            }
        }
        found
    }
}

/// The slots of a parameter or the result of `function`.
fn new_slots(flows: &mut Flows<'_>, function: Id<Function>, ty: TypeId) -> Terms {
    let module = flows.module;
    let types = &module.types;
    let is_kernel = module.family_of(function).is_kernel;
    let terms = if module.functions[function].body.is_some() {
        flows.fresh(ty, is_kernel)
    } else {
        flows.as_written(ty)
    };
    // A kernel can only be given a buffer, and says nothing else when it is written as in CUDA.
    let lacks_space = types
        .target(ty)
        .is_some_and(|target| types.qualifiers(target).space.is_none());
    if is_kernel && types.is_pointer(ty) && lacks_space {
        flows.classes.terms[terms.start] = Term::Fixed(Space::Global);
    }
    terms
}

/// New slots, in which each generalised variable is replaced by its copy.
fn substitute(classes: &mut Classes, terms: Terms, copies: &[Term]) -> Terms {
    let start = classes.terms.next_id();
    for slot in terms.ids() {
        let term = classes.terms[slot];
        let position = classes.class(term).and_then(|class| class.parameter);
        classes
            .terms
            .push(position.map_or(term, |position| copies[position as usize]));
    }
    classes.terms.since(start)
}
