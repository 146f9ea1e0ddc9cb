//! The edits to the declarations of one item.
//!
//! A declaration is left as it is unless one of its types ends up different. Then each declarator gets its type written
//! out, and its own specifiers if it can no longer share them. A variable that is taken from the driver stays as a
//! typedef, through which its uses are cast:
//!
//! ```text
//! const int *p = out, *q = mine;               __global const int *p = out; const int *q = mine;
//! __device__ Cell cells[] = { {1}, {2} };      typedef struct Cell __sym_var0_cells[2];
//! ```
//!
//! A table of numbers that only other initialisers name leaves nothing. A library can have thousands, and the driver would
//! read their typedefs at every start.

mod rewrite;
mod wanted;

use rustc_hash::FxHashSet;

use self::rewrite::{Rewriter, has_certain_layout};
use self::wanted::{Judge, Wanted};
use super::checks::Checks;
use super::disguises::{self, is_disguised};
use super::functions::{add_parameters, new_name};
use super::types::{Spelled, TypePrinter};
use super::{Lowering, Scope, hosts, offsets};
use crate::analysis::Specialisation;
use crate::output::emit::{Edits, Output};
use crate::plan::{Fate, Input};
use crate::syntax::{
    Class, Declaration, Declarator, Declared, Function, Id, Item, Module, Site, Span, Variable,
};
use crate::text::diagnostic::{Fault, Result};

/// Walks an item's declarations. The judge says what each declarator must become, and the rewriter makes it so.
struct Editor<'a, 'p> {
    lowering: &'a Lowering<'a>,
    scope: Scope<'a>,
    judge: Judge<'a>,
    rewriter: Rewriter<'a, 'p>,
}

pub fn lower(
    lowering: &Lowering<'_>,
    scope: Scope<'_>,
    printer: &mut TypePrinter<'_>,
    checks: &mut Checks,
    edits: &mut Edits,
    faults: &mut Vec<Fault>,
) {
    let module = lowering.input.module;
    let mut editor = Editor {
        lowering,
        scope,
        judge: Judge::new(lowering, scope),
        rewriter: Rewriter {
            lowering,
            printer,
            checks,
        },
    };
    // The parameters of a function are edited with it, since they belong to its specialisation.
    let parameters = parameter_declarations(module, scope.item);
    // An inner declaration is after the one that holds it, and must be edited first.
    for id in scope.item.declarations.ids().rev() {
        if !parameters.contains(&id)
            && let Err(fault) = editor.declaration(&module.declarations[id], edits)
        {
            faults.push(fault);
        }
    }
    hosts::replace_twins(lowering, scope.item, edits);
}

/// The declarations of the parameters of the functions that an item declares.
fn parameter_declarations(module: &Module, item: &Item) -> FxHashSet<Id<Declaration>> {
    let mut found = FxHashSet::default();
    for declarator in &module.declarators[item.declarators] {
        if let Declared::Function(_) = declarator.declares
            && let Some(list) = &declarator.parameters
        {
            found.extend(
                list.declarators
                    .iter()
                    .map(|&id| module.declarators[id].declaration),
            );
        }
    }
    found
}

impl Editor<'_, '_> {
    fn declaration(&mut self, declaration: &Declaration, edits: &mut Edits) -> Result<()> {
        let module = self.lowering.input.module;
        if self.judge.leaves_alone(declaration) {
            return Ok(());
        }
        if let Some(span) = self.unneeded_tables(declaration) {
            edits.replace(span, String::new());
            return Ok(());
        }
        let is_definition = self.scope.item.function.is_some() && declaration.site == Site::File;
        let mut prototypes = String::new();
        if !is_definition {
            for &id in &declaration.declarators {
                prototypes += &self.further_prototypes(declaration, id, edits)?;
            }
        }
        let mut wanted = Vec::with_capacity(declaration.declarators.len());
        for &id in &declaration.declarators {
            let specialisation = self.specialisation_of(declaration, id);
            wanted.push(self.declarator(declaration, id, specialisation, edits)?);
        }
        self.rewriter.rewrite(declaration, &wanted, edits)?;
        if !prototypes.is_empty()
            && let Some(&last) = declaration.declarators.last()
        {
            edits.insert_after(module.declarators[last].separator, &prototypes);
        }
        Ok(())
    }

    /// A prototype stands for its function's first specialisation. Any other declarator belongs to the one being written.
    fn specialisation_of(
        &self,
        declaration: &Declaration,
        id: Id<Declarator>,
    ) -> Option<Id<Specialisation>> {
        let Input { module, facts, .. } = self.lowering.input;
        if let Declared::Function(function) = module.declarators[id].declares {
            let is_definition =
                self.scope.item.function == Some(function) && declaration.site == Site::File;
            if !is_definition {
                return Some(facts.spaces.specialisations(function)[0]);
            }
        }
        self.scope.specialisation
    }

    /// All of a declaration's tokens, if it has only arrays whose typedefs would be neither named nor checked.
    fn unneeded_tables(&self, declaration: &Declaration) -> Option<Span> {
        let module = self.lowering.input.module;
        let is_unneeded = |&id: &Id<Declarator>| {
            let Declared::Variable(variable) = module.declarators[id].declares else {
                return false;
            };
            let Variable { ty, class, .. } = module.variables[variable];
            self.lowering.plan.lifting.fates[variable] != Fate::Kept
                && class != Class::ThreadLocal
                && !self.lowering.is_referenced[variable]
                && module.types.is_array(ty)
                && has_certain_layout(module, ty)
        };
        let &last = declaration.declarators.last()?;
        let is_plain = declaration.site == Site::File && declaration.definition.is_none();
        let end = module.declarators[last].separator + 1;
        (is_plain && declaration.declarators.iter().all(is_unneeded))
            .then(|| Span::new(declaration.specifiers.start, end))
    }

    /// Edits the name and the parameters, if it declares a function, and says what the rest of the declarator is to be.
    fn declarator(
        &mut self,
        declaration: &Declaration,
        id: Id<Declarator>,
        specialisation: Option<Id<Specialisation>>,
        edits: &mut Edits,
    ) -> Result<Wanted> {
        let module = self.lowering.input.module;
        let declarator = &module.declarators[id];
        if let Declared::Function(function) = declarator.declares {
            if let Some(list) = &declarator.parameters {
                for &parameter in &list.declarators {
                    self.parameter(function, parameter, specialisation, edits)?;
                }
                add_parameters(self.lowering, function, list, edits);
                offsets::declarator(self.lowering, function, id, list, edits);
            }
            if let Some(name) = specialisation.and_then(|it| new_name(self.lowering, it)) {
                edits.replace(Span::of(module.name_token(id)), name);
            }
        }
        Ok(self
            .judge
            .wanted(declaration, id, specialisation, self.rewriter.printer))
    }

    fn parameter(
        &mut self,
        function: Id<Function>,
        id: Id<Declarator>,
        specialisation: Option<Id<Specialisation>>,
        edits: &mut Edits,
    ) -> Result<()> {
        let module = self.lowering.input.module;
        let declaration = &module.declarations[module.declarators[id].declaration];
        let wanted = self.declarator(declaration, id, specialisation, edits)?;
        if !is_disguised(self.lowering, function, id) {
            return self.rewriter.rewrite(declaration, &[wanted], edits);
        }
        let own = self
            .rewriter
            .printer
            .spell(wanted.ty, wanted.qualifiers, &wanted.spaces);
        disguises::parameter(self.lowering, function, id, own, edits);
        Ok(())
    }

    /// The prototypes of the specialisations after the first, if `id` declares a function.
    fn further_prototypes(
        &mut self,
        declaration: &Declaration,
        id: Id<Declarator>,
        edits: &Edits,
    ) -> Result<String> {
        let Input { module, facts, .. } = self.lowering.input;
        let declarator = &module.declarators[id];
        let mut text = String::new();
        let Declared::Function(function) = declarator.declares else {
            return Ok(text);
        };
        for &specialisation in &facts.spaces.specialisations(function)[1..] {
            let mut edits = edits.copy(declarator.core);
            let wanted = self.declarator(declaration, id, Some(specialisation), &mut edits)?;
            let mut core = Output::new(String::new());
            core.span(&module.text, declarator.core, &edits);
            let Spelled { base, left, right } = self.rewriter.spell(declaration, &wanted);
            let attributes = module
                .text
                .spell(Span::new(declarator.span.end, declarator.end));
            text += format!(" {base} {left}{}{right} {attributes}", core.text).trim_end();
            text.push(';');
        }
        Ok(text)
    }
}
