//! Takes one version of a function through the steps of the lock-step pass, or finds that it can keep its text.

use super::finders::{Finders, Regions};
use super::list::{Flat, Item};
use super::pass::Pass;
use super::uniformity::{self, Analysis, Entry, RealJumps};
use super::versions::Version;
use super::{flatten, guards, parking, steps};
use crate::cuda::failure::Result;
use crate::cuda::tree::{Expr, ExprKind, Linkage};
use crate::settings::options::Options;

pub fn rewrite(pass: &mut Pass<'_>, version: &Version, finders: &mut Finders<'_>) -> Result<()> {
    let Version {
        original,
        id,
        is_masked,
        ..
    } = *version;
    let function = pass.program.functions[original].clone();
    if let Some(definition) = function.definition {
        let definition =
            pass.versions
                .request(pass.program, definition, is_masked, &version.parameters);
        pass.program.functions[id].definition = Some(definition);
        return Ok(());
    }

    let entry = Entry::new(&function, &version.parameters, is_masked);
    let names = &mut pass.program.names;
    let mut flat = flatten::flatten(function.statements(), &function.result, pass.waits, names);
    let has_steps = flat.items.iter().any(steps::is_step);
    steps::drop_needless_steps(&mut flat);
    let analysis = uniformity::analyze(&flat, &entry, RealJumps::All, pass.facts);
    let yields = function.linkage == Linkage::Kernel && pass.waits.of_function(original).yields;
    let regions = if yields {
        // The thread that ends the wait may be anywhere.
        Regions::everything(&flat)
    } else {
        finders.regions(pass.program, original, &flat, &entry, &analysis.positions)
    };

    let mut rewritten = pass.program.functions[id].clone();
    rewritten.ranked_axes = regions.ranked_axes;
    let needs_guards = has_steps
        || !regions.ranges.is_empty()
        || analysis.has_partial_collective
        || must_lose_uniform_branches(pass, &flat, &entry);
    if needs_guards {
        parking::park(pass, &mut flat, &regions.ranges)?;
        steps::drop_needless_waits(&mut flat);
        // The list has changed, and fewer of its jumps may now be real ones.
        let analysis = uniformity::analyze(&flat, &entry, RealJumps::Safe, pass.facts);
        let is_active = if is_masked {
            rewritten.parameters.last()
        } else {
            None
        };
        rewritten.body = Some(guards::write(pass, &flat, &analysis, is_active).into());
    } else {
        // All threads reach every collective together, so the function keeps its text.
        request_callees(pass, &flat, &analysis);
        rewritten.rewrite(&mut |expr| pass.lower_primitive(expr, Expr::int(1)));
    }
    pass.program.functions[id] = rewritten;
    Ok(())
}

/// Whether a uniform branch leads past a collective, where the driver may not cope with that. PoCL copies the code after
/// each such branch, and version 5 can end the process once checks have added to that code.
fn must_lose_uniform_branches(pass: &Pass<'_>, flat: &Flat, entry: &Entry) -> bool {
    pass.settings.environment.device.crashes_on_checked_branches
        && pass.settings.options.has(Options::CHECK)
        && uniformity::analyze(flat, entry, RealJumps::Safe, pass.facts).has_partial_collective
}

/// Notes the calls of a function that keeps its text.
fn request_callees(pass: &mut Pass<'_>, flat: &Flat, analysis: &Analysis) {
    for (position, item) in flat.items.iter().enumerate() {
        if let Item::Collective(call, _) = item
            && let ExprKind::Call(callee) = call.kind
        {
            let arguments = analysis.variances_of_operands(call, position, pass.facts);
            pass.versions
                .request(pass.program, callee, false, &arguments);
        }
    }
}
