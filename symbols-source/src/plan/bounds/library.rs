//! Lets a check that fails inside one of the library's functions, such as `atomicAdd`, name the user's call.
//!
//! Each such call gets a site, which the function takes as a hidden parameter and passes on.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::context::Context;
use crate::interface::fault::Site;
use crate::plan::{Faults, Input};
use crate::syntax::{ExprId, Family, Id, Table};
use crate::text::names::as_written;

/// The library's functions that reach a check.
pub fn checked_functions(
    context: Context<'_>,
    reaches_check: &Table<Family, bool>,
) -> BTreeSet<Id<Family>> {
    let mut found = BTreeSet::new();
    for (id, family) in context.input.module.families.iter() {
        if reaches_check[id] && family.functions.iter().any(|&it| context.is_of_library(it)) {
            found.insert(id);
        }
    }
    found
}

/// Gives a site to each call that the user's code makes of one of these functions.
pub fn call_sites(
    context: Context<'_>,
    functions: &BTreeSet<Id<Family>>,
    faults: &mut Faults,
) -> FxHashMap<ExprId, u32> {
    let Input { module, facts, .. } = context.input;
    let mut sites = FxHashMap::default();
    for &(name, family) in &facts.graph.mentions {
        let caller = module[name].context.function;
        if functions.contains(&family)
            && caller.is_some_and(|caller| !context.is_of_library(caller))
            && let Some(call) = module[module.outer(name)].parent
        {
            let site = Site {
                message: as_written(module.family_name(family)),
                ..Site::default()
            };
            sites.insert(call, faults.add_site(call, site));
        }
    }
    sites
}
