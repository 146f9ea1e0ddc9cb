//! Finds where a kernel can fault, and which functions a fault can stop.
//!
//! `__record_fault("message")` notes the fault and goes on. `__stop_at_fault("message")`, `abort()` and
//! `__builtin_trap()` also stop the work-item: its function returns, and so does each caller, which finds a flag set.

use std::collections::{BTreeMap, BTreeSet};

use super::Input;
use super::stopping::{self, Stopping};
use crate::builtins::{Faulting, faulting};
use crate::check::text_bytes;
use crate::interface::fault::Site;
use crate::interface::launch::Hidden;
use crate::syntax::{ExprId, ExprKind, Family, Module, Table};
use crate::text::diagnostic::{Fault, Result};
use crate::text::sources::Sources;

#[derive(Default)]
pub struct Faults {
    /// The calls that record a fault.
    pub calls: BTreeMap<ExprId, Call>,
    /// The sites of those calls and of the checks, each with its expression. They are numbered from 1, and their `place`
    /// is still empty.
    sites: Vec<(ExprId, Site)>,
    pub stopping: Stopping,
}

pub struct Call {
    pub site: u32,
    pub stops: bool,
}

impl Faults {
    /// Adds a site at this expression, and returns the site's number.
    pub fn add_site(&mut self, at: ExprId, site: Site) -> u32 {
        self.sites.push((at, site));
        self.sites.len() as u32
    }

    /// The sites in each function, by their numbers.
    pub fn sites_by_function(
        &self,
        module: &Module,
        sources: &Sources,
    ) -> Table<Family, Vec<(u32, Site)>> {
        let mut all: Table<Family, Vec<(u32, Site)>> = module.families.blank();
        for (number, (at, site)) in (1..).zip(&self.sites) {
            let pos = module.text.pos(module[*at].span.start);
            let place = sources
                .file_of(pos)
                .map(|file| format!("{}:{}", file.source.name(), file.line(pos)));
            let site = Site {
                place: place.unwrap_or_default(),
                ..site.clone()
            };
            if let Some(caller) = module.caller(*at) {
                all[caller].push((number, site));
            }
        }
        all
    }
}

/// Adds the hidden parameters that faults take to `needs`.
pub fn find(
    input: Input<'_>,
    needs: &mut Table<Family, BTreeSet<Hidden>>,
    errors: &mut Vec<Fault>,
) -> Faults {
    let module = input.module;
    let mut faults = Faults::default();
    for (call, _) in module.expressions.iter() {
        match message_of(module, call) {
            Ok(Some((message, kind))) => {
                let site = Site {
                    message,
                    ..Site::default()
                };
                let site = faults.add_site(call, site);
                let stops = kind != Faulting::Records;
                faults.calls.insert(call, Call { site, stops });
            }
            Ok(None) => {}
            Err(error) => errors.push(error),
        }
    }
    let mut stops = Vec::new();
    for (&call, own) in &faults.calls {
        let is_evaluated = !module[call].context.is_unevaluated;
        if is_evaluated && let Some(caller) = module.caller(call) {
            needs[caller].insert(Hidden::Fault);
            if own.stops {
                stops.push(call);
            }
        }
    }
    faults.stopping = stopping::plan(input, &stops, needs, errors);
    faults
}

/// What a call reports and does, if it records a fault.
fn message_of(module: &Module, call: ExprId) -> Result<Option<(String, Faulting)>> {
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
    Ok(Some((message, kind)))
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

/// The text of the only argument, if that is a string literal.
fn literal(module: &Module, arguments: &[ExprId]) -> Option<String> {
    let &[argument] = arguments else {
        return None;
    };
    let mut bytes = text_bytes(module, argument)?;
    bytes.pop();
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
