//! Makes the edits to each item, by running the other files of this folder on it.
//!
//! Their order matters. An edit goes around those that were made before it, so expressions come first, then declarations,
//! then whole statements. Texts that are put at the start of a body appear in the order in which they were put there.

use std::fmt::Write;

use super::checks::Checks;
use super::shadows::Shadows;
use super::types::{RecordCopy, TypePrinter};
use super::{
    Edition, Lowering, Scope, bounds, cleared_pointers, conversions, declarations, expressions,
    guards, initializers, local_variables, nulls, private_alignment, refusals, runs, template,
    threads, workarounds,
};
use crate::analysis::Specialisation;
use crate::output::emit::Edits;
use crate::plan::Deferred;
use crate::syntax::{At, Declared, Id, Item, Module, Span};
use crate::text::diagnostic::Fault;

/// Tokens to write, with their edits.
pub struct Chunk {
    pub span: Span,
    pub edits: Edits,
}

/// All that is written for one item, in this order.
#[derive(Default)]
pub struct EditedItem {
    /// Other names for the types that the item's own declarations hide.
    pub typedefs: String,
    pub before: Vec<Chunk>,
    /// The item itself, once for each specialisation if it is a function.
    pub specialisations: Vec<Chunk>,
    pub after: Vec<Chunk>,
}

/// All that is written after the prelude.
#[derive(Default)]
pub struct Edited {
    pub items: Vec<EditedItem>,
    pub checks: Checks,
    /// The body of the kernel that gives the host the initial values that it could not work out.
    pub initializer_statements: String,
}

struct Editor<'a, 'p> {
    lowering: &'a Lowering<'a>,
    printer: &'a mut TypePrinter<'p>,
    edited: Edited,
    faults: Vec<Fault>,
}

pub fn edit_all(
    lowering: &Lowering<'_>,
    printer: &mut TypePrinter<'_>,
) -> Result<Edited, Vec<Fault>> {
    let mut editor = Editor {
        lowering,
        printer,
        edited: Edited::default(),
        faults: Vec::new(),
    };
    for item in &lowering.input.module.items {
        editor.add_item(item);
    }
    editor
        .edited
        .checks
        .add_parameters(lowering, editor.printer);
    editor.edited.checks.add_queries(lowering, editor.printer);
    // Writing one copy of a struct can ask for more.
    let mut next = 0;
    while let Some(copy) = editor.printer.copies.get(next).cloned() {
        editor.add_record_copy(&copy);
        next += 1;
    }
    editor.add_given_tags();
    if editor.faults.is_empty() {
        Ok(editor.edited)
    } else {
        Err(editor.faults)
    }
}

/// The position of the item that has the token at `at`.
fn item_at(module: &Module, at: At) -> usize {
    module.items.partition_point(|item| item.span.end <= at)
}

impl Editor<'_, '_> {
    fn add_item(&mut self, item: &Item) {
        let input = self.lowering.input;
        let mut edited = EditedItem::default();
        self.printer.shadows = Shadows::new(input.module, item, &self.lowering.spelling.prefix);
        if let Some(function) = item.function {
            for &specialisation in input.facts.spaces.specialisations(function) {
                self.add_specialisation(item, Some(specialisation), &mut edited);
            }
        } else {
            self.add_specialisation(item, None, &mut edited);
        }
        match std::mem::take(&mut self.printer.shadows).finish(input.module, item) {
            Ok(typedefs) => edited.typedefs = typedefs,
            Err(fault) => self.faults.push(fault),
        }
        self.edited.items.push(edited);
    }

    fn add_specialisation(
        &mut self,
        item: &Item,
        specialisation: Option<Id<Specialisation>>,
        edited: &mut EditedItem,
    ) {
        let scope = Scope {
            item,
            specialisation,
            copy: None,
        };
        refusals::find(self.lowering, scope, &mut self.faults);
        let mut edits = expressions::lower(self.lowering, scope, self.printer, &mut self.faults);
        if edited.specialisations.is_empty() {
            let constants = self.deferred_values(item, &mut edits);
            if item.function.is_some() {
                edited.before = constants;
            } else {
                edited.after = constants;
            }
        }
        self.edit_declarations_and_statements(scope, &mut edits);
        edited.specialisations.push(Chunk {
            span: item.span,
            edits,
        });
    }

    fn edit_declarations_and_statements(&mut self, scope: Scope<'_>, edits: &mut Edits) {
        let lowering = self.lowering;
        let is_template = lowering.edition == Edition::Template;
        cleared_pointers::reserve_zero(lowering, scope, edits);
        lowering.hints.lower(scope.item, edits);
        if is_template {
            lowering.hints.limit_unrolling(scope.item, edits);
        }
        initializers::lower(lowering, scope, edits);
        self.edit_declarations(scope, edits);
        if scope.body(lowering.input.module).is_some() {
            bounds::gather(lowering, scope, edits);
        }
        conversions::start_function(lowering, scope, edits);
        if is_template {
            template::assignments(lowering, scope.item, self.printer, edits);
        }
        private_alignment::initialize(lowering, scope, edits);
        initializers::use_structs_at_once(lowering, scope, edits);
        nulls::declarations(lowering, scope, edits, &mut self.faults);
        threads::declare(lowering, scope, edits);
        workarounds::declare_stand_ins(lowering, scope, edits);
        local_variables::store_addresses(lowering, scope, edits);
        bounds::end_others(lowering, scope, edits);
        guards::lower(lowering, scope, edits);
        runs::lower(lowering, scope, self.printer, edits);
    }

    fn edit_declarations(&mut self, scope: Scope<'_>, edits: &mut Edits) {
        let checks = &mut self.edited.checks;
        declarations::lower(
            self.lowering,
            scope,
            self.printer,
            checks,
            edits,
            &mut self.faults,
        );
    }

    /// Makes a constant of each value in the item that the device is to evaluate, so that the driver's complaints point at
    /// it, and adds the statement that gives it to the host.
    fn deferred_values(&mut self, item: &Item, edits: &mut Edits) -> Vec<Chunk> {
        let module = self.lowering.input.module;
        let prefix = &self.lowering.spelling.prefix;
        let mut constants = Vec::new();
        for id in item.declarators.ids() {
            if let Declared::Variable(variable) = module.declarators[id].declares
                && module.variables[variable].declarator == id
                && let Some(values) = self.lowering.plan.placement.deferred.get(&variable)
            {
                for &Deferred {
                    span,
                    ty,
                    offset_bytes,
                } in values
                {
                    let name = format!(
                        "{prefix}value{offset_bytes}_{}",
                        module.variable_name(variable)
                    );
                    let ty = self.printer.name(ty, &[]);
                    let mut edits = edits.take(span);
                    edits.wrap(span, format!("__constant {ty} {name} = "), ";");
                    constants.push(Chunk { span, edits });
                    let _ = writeln!(
                        self.edited.initializer_statements,
                        "  *(__global {ty} *)({prefix}out + {offset_bytes}) = {name};"
                    );
                }
            }
        }
        constants
    }

    /// Edits the item that defines a struct once more, and keeps only the definition, under the copy's tag.
    fn add_record_copy(&mut self, copy: &RecordCopy) {
        let module = self.lowering.input.module;
        let span = copy.definition.span;
        let open = copy.definition.open;
        let index = item_at(module, open);
        let scope = Scope {
            item: &module.items[index],
            specialisation: None,
            copy: Some(copy),
        };
        let mut edits = expressions::lower(self.lowering, scope, self.printer, &mut self.faults);
        self.edit_declarations(scope, &mut edits);

        let mut edits = edits.take(Span::new(open, span.end));
        let has_tag = module.types.records[copy.record].tag.is_some();
        let old_tag = Span::new(open - At::from(has_tag), open);
        edits.replace(old_tag, format!(" {}", copy.tag));
        edits.insert_after(span.end - 1, ";");
        self.edited.items[index].before.push(Chunk { span, edits });
    }

    /// Writes the tags that the printer has made up for types that had none.
    fn add_given_tags(&mut self) {
        for (open, tag) in self.printer.given_tags() {
            let index = item_at(self.lowering.input.module, open);
            for chunk in &mut self.edited.items[index].specialisations {
                chunk.edits.insert_before(open, format!("{tag} "));
            }
        }
    }
}
