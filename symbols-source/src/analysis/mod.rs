//! What can be proved of a module. Each analysis is a function from the module to a table, and changes nothing.
//!
//! What an analysis does not understand gets the safe answer: written, escaping, synchronising, varying.

mod access;
mod calls;
mod decisions;
mod images;
mod indirection;
mod queries;
mod spaces;
mod structs;
mod synchronization;
mod uniformity;
mod uses;

use rustc_hash::FxHashMap;

pub use self::access::{Access, Effect, addressed};
pub use self::calls::CallGraph;
pub use self::decisions::{Decisions, decisions};
pub use self::images::ImageUse;
pub use self::indirection::{Indirection, indirection};
pub use self::queries::{
    bound_arguments, builtin_name, bytes_call, declared_variable, dereferenced, is_address,
    is_printed, parent_kind, printf_arguments, without_casts,
};
pub use self::spaces::{Spaces, Specialisation, Storing, held_by_parameter};
pub use self::structs::HostStructs;
pub use self::uniformity::varying;
pub use self::uses::{Object, Use};
use crate::check::Environment;
use crate::settings::options::Options;
use crate::syntax::{ExprId, Family, Module, Table};
use crate::text::diagnostic::Fault;

/// The tables that every plan needs.
pub struct Facts {
    pub graph: CallGraph,
    pub uses: Vec<Use>,
    pub spaces: Spaces,
    /// How each use of an image symbol is served, by the expression that names the image and by its slot.
    pub images: FxHashMap<(ExprId, usize), ImageUse>,
    pub structs: HostStructs,
    /// Whether each function may wait for other work-items, or publish to them.
    pub synchronizing: Table<Family, bool>,
}

pub fn analyze(
    module: &Module,
    environment: &Environment<'_>,
    options: &Options,
) -> Result<Facts, Vec<Fault>> {
    let mut faults = Vec::new();
    let graph = CallGraph::new(module);
    let uses = uses::uses(module, environment.catalog, &mut faults);
    let images = images::image_accesses(module, &graph, &uses, environment, options, &mut faults);
    let spaces = match spaces::infer_spaces(module, environment.device) {
        Ok(spaces) => spaces,
        Err(more) => {
            faults.extend(more);
            return Err(faults);
        }
    };
    let structs = structs::host_structs(module, environment, &uses, &spaces, &mut faults);
    let synchronizing = synchronization::synchronizing(module, &graph);
    if faults.is_empty() {
        Ok(Facts {
            graph,
            uses,
            spaces,
            images,
            structs,
            synchronizing,
        })
    } else {
        Err(faults)
    }
}
