//! Finds where a kernel can fault, and which functions a fault can stop.
//!
//! `__record_fault("message")` notes the fault and goes on. `__stop_at_fault("message")`, `abort()` and
//! `__builtin_trap()` also stop the work-item: its function returns, and so does each caller, which finds a flag set.

use std::collections::{BTreeMap, BTreeSet};

use super::Input;
use super::stopping::{self, Stopping};
use crate::builtins::{Faulting, faulting};
use crate::check::text_bytes;
use crate::diagnostic::{Fault, Result};
use crate::launch::Hidden;
use crate::syntax::{ExprId, ExprKind, Family, Module, Table};

#[derive(Default)]
pub struct Faults {
    /// The calls that record a fault.
    pub sites: BTreeMap<ExprId, Site>,
    pub stopping: Stopping,
}

pub struct Site {
    /// Its position among the program's.
    pub number: usize,
    pub message: String,
    pub stops: bool,
}

/// Adds the hidden parameters that faults take to `needs`.
pub fn find(
    input: Input<'_>,
    needs: &mut Table<Family, BTreeSet<Hidden>>,
    errors: &mut Vec<Fault>,
) -> Faults {
    let module = input.module;
    let mut sites = BTreeMap::new();
    for (call, _) in module.expressions.iter() {
        match site(module, call, sites.len()) {
            Ok(found) => sites.extend(found.map(|site| (call, site))),
            Err(error) => errors.push(error),
        }
    }
    let mut stops = Vec::new();
    for (&call, site) in &sites {
        let is_evaluated = !module[call].context.is_unevaluated;
        if let Some(caller) = module.caller(call).filter(|_| is_evaluated) {
            needs[caller].insert(Hidden::Fault);
            stops.extend(site.stops.then_some(call));
        }
    }
    let stopping = stopping::plan(input, &stops, needs, errors);
    Faults { sites, stopping }
}

fn site(module: &Module, call: ExprId, number: usize) -> Result<Option<Site>> {
    let ExprKind::Call {
        callee, arguments, ..
    } = module[call].kind
    else {
        return Ok(None);
    };
    let Some(name) = undefined_name(module, callee) else {
        return Ok(None);
    };
    let Some(kind) = faulting(name) else {
        return Ok(None);
    };
    let message = match (kind, &module.lists[arguments]) {
        (Faulting::Aborts, []) => format!("{name}() was called"),
        (Faulting::Aborts, _) => {
            return Err(module.fault(call, format!("`{name}` takes no arguments")));
        }
        (_, arguments) => literal(module, arguments)
            .ok_or_else(|| module.fault(call, format!("`{name}` takes one string literal")))?,
    };
    Ok(Some(Site {
        number,
        message,
        stops: kind != Faulting::Records,
    }))
}

/// The name of the function that is called, unless the source defines it.
fn undefined_name(module: &Module, callee: ExprId) -> Option<&str> {
    let Some(family) = module.family(callee) else {
        return Some(module.spelling(module.driver_name(callee)?));
    };
    let mut functions = module.families[family].functions.iter();
    let is_defined = functions.any(|&function| module.functions[function].body.is_some());
    (!is_defined).then(|| module.family_name(family))
}

fn literal(module: &Module, arguments: &[ExprId]) -> Option<String> {
    let &[argument] = arguments else {
        return None;
    };
    let mut bytes = text_bytes(module, argument)?;
    bytes.pop();
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
