//! A module and its plan to OpenCL C. Each use of a symbol goes through a hidden parameter, which is passed down the
//! call graph.
//!
//! ```text
//! int scaled(int v) {                   int scaled(int v, __global struct __sym_struct *__sym_) {
//!   return v * SCALE;                     return v * __sym_->SCALE;
//! }                                     }
//! kernel void k(global int *o) {        kernel void k(__global struct __sym_struct *__sym_, global int *o) {
//!   *o = scaled(2);                       *o = scaled(2, __sym_);
//! }                                     }
//! ```
//!
//! The user's tokens are kept wherever they mean the right thing, and the tree says where to edit them. A function is
//! written once for each of its specialisations. A helper gets only the parameters that it needs, after its own, so that
//! the driver's messages count arguments as the user does.
//!
//! | Files | Job |
//! |---|---|
//! | `items`, `assembly` | Run the others on each item, and write the edited items out behind the `prelude` |
//! | `expressions`, `declarations/`, `functions`, `references` | The edits that every program needs |
//! | `spelling`, `types`, `hosts`, `shadows` | How hidden names and types are written |
//! | `template`, `offsets` | The variants of the text, with frozen values and with offsets |
//! | `bounds/`, `faults`, `runs` | Checks of accesses, and the ways out of a kernel that has faulted |
//! | The rest | One feature or one driver's fault each |

mod aliasing;
mod alignment;
mod assembly;
mod borders;
mod bounds;
mod caches;
mod calls;
mod changes;
mod checks;
mod cleared_pointers;
mod conversions;
mod declarations;
mod disguises;
mod evaluation;
mod expressions;
mod faults;
mod functions;
mod guards;
mod hints;
mod homes;
mod hosts;
mod initializers;
mod items;
mod local_variables;
mod maxima;
mod nulls;
mod offsets;
mod pointers;
mod positions;
mod prelude;
mod printing;
mod private_alignment;
mod references;
mod refusals;
mod runs;
mod selections;
mod shadows;
mod spelling;
mod template;
mod threads;
mod types;
mod workarounds;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use self::functions::FunctionNames;
use self::hints::Hints;
use self::spelling::Spelling;
use self::types::{RecordCopy, TypePrinter};
use crate::analysis::{Object, Specialisation, addressed};
use crate::interface::launch::Hidden;
use crate::layout::Space;
use crate::output::emit::Output;
use crate::output::freeze::Template;
use crate::output::shift::Shift;
use crate::plan::{Input, Plan};
use crate::settings::device::Device;
use crate::syntax::{Declarator, ExprId, Id, Item, Module, Span, Table, Variable};
use crate::text::diagnostic::Fault;
use crate::text::sources::Sources;

pub struct Lowered {
    pub output: Output,
    pub shift: Shift,
    /// What every hidden name starts with.
    pub prefix: String,
    /// The name of the kernel that works out the initial values that the host could not.
    pub initializer: String,
    /// Where that kernel is in the text.
    initializer_bytes: Range<usize>,
    /// Where each item's specialisations are.
    items_bytes: Vec<Range<usize>>,
}

/// Which text of a program is being written.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Edition {
    Plain,
    /// The text that variants with frozen values are made from.
    Template,
}

/// What every part of the lowering reads.
struct Lowering<'a> {
    input: Input<'a>,
    plan: &'a Plan<'a>,
    spelling: &'a Spelling<'a>,
    edition: Edition,
    names: FunctionNames,
    hints: Hints<'a>,
    /// Whether a pointer is made to each variable. It is only filled in for a driver that needs it.
    is_addressed: Table<Variable, bool>,
    /// Whether the text still has a use of each variable that is taken from the driver.
    is_referenced: Table<Variable, bool>,
    /// The kernels' struct parameters of which the driver would not give each work-item its own.
    shared_structs: BTreeSet<Id<Declarator>>,
    /// The spaces whose pointers are tested for having been cleared as bytes.
    cleared_spaces: Vec<Space>,
    /// The casts of CUDA's positions that are kept narrow, each with the call that it casts.
    narrowed: BTreeMap<ExprId, ExprId>,
    /// The calls of `printf` that have to be given a result.
    unset_results: BTreeSet<ExprId>,
}

/// What is being edited: an item, which is a declaration or a function's definition at file scope.
///
/// An item is edited once for each specialisation of its function, and once more for each copy of a struct that it defines.
#[derive(Clone, Copy)]
struct Scope<'a> {
    item: &'a Item,
    specialisation: Option<Id<Specialisation>>,
    /// The copy of a struct that the item defines, if that is what is being written.
    copy: Option<&'a RecordCopy>,
}

pub fn lower(input: Input<'_>, sources: &Sources, plan: &Plan<'_>) -> Result<Lowered, Vec<Fault>> {
    write(input, sources, plan, Edition::Plain)
}

/// Writes the text that variants are made from. Returns `None` if the plan freezes nothing.
pub fn lower_template(
    input: Input<'_>,
    sources: &Sources,
    plan: &Plan<'_>,
) -> Result<Option<Template>, Vec<Fault>> {
    if plan.kernels.iter().all(|kernel| kernel.frozen.is_empty()) {
        return Ok(None);
    }
    let lowered = write(input, sources, plan, Edition::Template)?;
    Ok(Some(template::template(input, plan, lowered)))
}

fn write(
    input: Input<'_>,
    sources: &Sources,
    plan: &Plan<'_>,
    edition: Edition,
) -> Result<Lowered, Vec<Fault>> {
    let spelling = Spelling::new(input, plan);
    let mut printer = TypePrinter::new(input, plan, &spelling);
    let lowering = Lowering::new(input, plan, &spelling, &printer, edition);
    let edited = items::edit_all(&lowering, &mut printer)?;
    let prelude = prelude::prelude(&lowering, &printer);
    Ok(assembly::assemble(&lowering, sources, prelude, &edited))
}

impl<'a> Lowering<'a> {
    fn new(
        input: Input<'a>,
        plan: &'a Plan<'a>,
        spelling: &'a Spelling<'a>,
        printer: &TypePrinter<'_>,
        edition: Edition,
    ) -> Self {
        let module = input.module;
        let device = input.environment.device;
        let needs_addresses = device.merges_private_structs
            || device.shares_argument_copies
            || device.misinitializes_nulls;
        let mut lowering = Self {
            input,
            plan,
            spelling,
            edition,
            names: FunctionNames::new(input, printer),
            hints: Hints::new(module, plan),
            is_addressed: if needs_addresses {
                addressed(module)
            } else {
                module.variables.blank()
            },
            is_referenced: referenced(module, plan),
            shared_structs: disguises::shared_structs(input),
            cleared_spaces: Vec::new(),
            narrowed: positions::narrowed(input),
            unset_results: printing::unset_results(input),
        };
        lowering.cleared_spaces = cleared_pointers::tested_spaces(&lowering);
        lowering
    }

    fn device(&self) -> &'a Device {
        self.input.environment.device
    }

    /// A hidden parameter, as the expression `user` can name it.
    fn hidden_argument(&self, hidden: Hidden, user: ExprId) -> String {
        let module = self.input.module;
        let caller = match module.caller(user) {
            Some(caller) if !module[user].context.is_unevaluated => Some(&module.families[caller]),
            _ => None,
        };
        self.spelling.argument(hidden, caller, false)
    }

    /// The pointer to the lifted tables, as the expression `user` can name it.
    fn tables_pointer(&self, user: ExprId) -> String {
        match self.plan.placement.tables {
            Some(slot) => self.hidden_argument(Hidden::Pointer(slot), user),
            None => String::new(),
        }
    }
}

impl Scope<'_> {
    /// The body of the function that the item defines, if it defines one.
    fn body(self, module: &Module) -> Option<Span> {
        module.functions[self.item.function?].body
    }

    /// The body of the kernel that the item defines, if it defines one.
    fn kernel_body(self, module: &Module) -> Option<Span> {
        let is_kernel = module.family_of(self.item.function?).is_kernel;
        if is_kernel { self.body(module) } else { None }
    }
}

fn referenced(module: &Module, plan: &Plan<'_>) -> Table<Variable, bool> {
    let mut is_referenced = module.variables.blank();
    for reference in &plan.references {
        if let Object::Variable(variable) = reference.used.object {
            is_referenced[variable] = true;
        }
    }
    is_referenced
}
