//! Rewrites the tree until it has only what OpenCL C has. Each pass is a function, and [`run`] gives their order.

mod atomics;
mod exchanges;
mod lockstep;
mod numbers;
mod overlaps;
mod polling;
mod restricts;
mod reuse;
mod shared_addresses;
mod stopping;
mod storage;
mod texture_parts;
mod unrolling;
mod volatiles;

use rustc_hash::{FxHashMap, FxHashSet};

use super::failure::Failure;
use super::settings::Settings;
use super::tree::{Linkage, Program};
use crate::settings::purpose::Purpose;
use crate::text::diagnostic::Fault;
use crate::text::names::as_written;

pub fn run(program: &mut Program, settings: Settings<'_>) -> Result<(), Fault> {
    find_definitions(program);
    refuse_recursion(program)?;
    overlaps::assign_by_members(program);
    restricts::drop_where_threads_meet(program);
    reuse::split_pointers(program);
    texture_parts::replace_handles(program);
    stopping::stop_threads(program);
    if !settings.has_warps {
        volatiles::keep_in_step(program);
        polling::yield_while_polling(program);
        exchanges::prepare_exchanges(program);
        lockstep::run_in_lockstep(program, settings)?;
    }
    storage::pass_variables_down(program)?;
    numbers::follow_the_gpu(program, settings.environment.device.has_ptx);
    atomics::define_overloads(program);
    if settings.purpose == Purpose::Signatures {
        for id in program.reached() {
            program.functions[id].body = Some(Vec::new().into());
        }
    }
    Ok(())
}

/// Connects each declaration with its definition in another CUDA unit.
fn find_definitions(program: &mut Program) {
    let mut defined = FxHashMap::default();
    let mut declared = Vec::new();
    for id in program.reached() {
        let function = &program.functions[id];
        if function.body.is_none() {
            declared.push(id);
        } else if function.linkage == Linkage::External {
            defined.insert(function.name.clone(), id);
        }
    }
    for &id in &declared {
        program.functions[id].definition = defined.get(&program.functions[id].name).copied();
    }
}

/// The reader has checked each unit for recursion, but not the units' calls of each other.
fn refuse_recursion(program: &Program) -> Result<(), Fault> {
    // Without recursion, each function comes after all that it calls.
    let mut earlier = FxHashSet::default();
    for id in program.reached() {
        let mut calls = program.functions[id].calls().into_iter();
        if let Some((callee, at)) = calls.find(|(callee, _)| !earlier.contains(callee)) {
            let what = format!(
                "recursion, here of `{}`,",
                as_written(&program.functions[callee].name)
            );
            return Err(program.fault(id, Failure::refused(at, &what)));
        }
        earlier.insert(id);
    }
    Ok(())
}
