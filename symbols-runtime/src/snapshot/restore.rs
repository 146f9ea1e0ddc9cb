//! Restores a snapshot. Its [`Plan`] has checked everything, so what is left only writes and binds.

use std::sync::Arc;

use super::Snapshot;
use super::homes::{Home, Matched};
use super::manifest::Value;
use super::plan::Plan;
use crate::queue::{Encoder, Loan, SamplerObject, Ticket};
use crate::store::{Cell, Direct, Initial, Object, Storage};
use crate::{Result, Runtime};

pub fn restore(runtime: &Runtime, snapshot: &Snapshot) -> Result<()> {
    let mut tickets = Vec::new();
    let mut loans = Vec::new();
    runtime.ordered(|storage, encoder| {
        let plan = Plan::new(snapshot, storage, encoder)?;
        let samplers = plan.samplers(encoder)?;
        encoder.transfer_immediately();
        write(&plan, encoder, &mut tickets, &mut loans)?;
        install(&plan, storage, encoder, samplers)
    })?;
    loans.into_iter().try_for_each(Loan::wait)?;
    tickets
        .into_iter()
        .try_for_each(|ticket| runtime.completion(ticket).wait())
}

/// Starts writing each block to its home. The caller must wait for `tickets` and `loans`.
fn write<'a>(
    plan: &Plan<'a>,
    encoder: &mut Encoder,
    tickets: &mut Vec<Ticket>,
    loans: &mut Vec<Loan<'a>>,
) -> Result<()> {
    for (block, home) in plan.homes.iter().enumerate() {
        let bytes = &plan.contents[block];
        if bytes.range.is_empty() {
            continue;
        }
        match home {
            Home::None => {}
            Home::Memory(view) => {
                let (memory, place) = view.locate(0..0);
                tickets.push(encoder.internal().write_owned(
                    &memory,
                    place.start,
                    bytes.clone(),
                )?);
            }
            Home::Image(image) => loans.push(encoder.internal().write_image(
                image,
                image.whole(),
                plan.snapshot.blocks[block].as_ref(),
            )?),
        }
    }
    Ok(())
}

/// Makes each slot hold its entry's value, or the memory that [`write()`] has put that in.
fn install(
    plan: &Plan<'_>,
    storage: &mut Storage,
    encoder: &mut Encoder,
    samplers: Vec<Arc<SamplerObject>>,
) -> Result<()> {
    let mut samplers = samplers.into_iter();
    for Matched { entry, address, .. } in plan.all_entries() {
        let store = storage
            .stores
            .of(address)
            .expect("the slot was found in this call");
        let block = entry.value.block();
        let bytes = block.map_or(&[][..], |block| plan.contents[block].as_ref());
        let home = block.map_or(&Home::None, |block| &plan.homes[block]);
        let view = match home {
            Home::Memory(view) => Some(view),
            _ => None,
        };
        match (&mut store.cells[address.index], &entry.value) {
            (Cell::Member(own), Value::Zeros { .. }) => store.small.stage(own.clone()).fill(0),
            (Cell::Member(own), _) => store.small.stage(own.clone()).copy_from_slice(bytes),
            (Cell::Direct(direct), &Value::Bytes { rows, .. }) => {
                direct.install(view.map(|it| it.allocation.clone()), bytes.len(), rows)
            }
            (Cell::Direct(direct), &Value::Zeros { size_bytes }) => {
                install_zeros(direct, size_bytes, encoder)?
            }
            (Cell::Direct(direct), _) => *direct = Direct::new(0, Initial::Zero),
            (Cell::Bound(object), value) => {
                *object = match (value, home) {
                    (Value::Buffer { bytes, .. }, Home::Memory(view)) => {
                        Some(Object::Buffer(view.part(bytes.clone())))
                    }
                    (Value::Sampler(_), _) => samplers.next().map(Object::Sampler),
                    (_, Home::Image(image)) => Some(Object::Image(image.clone())),
                    _ => None,
                };
            }
            (
                Cell::Scratch(scratch),
                &Value::Scratch {
                    value_bytes,
                    count,
                    is_interleaved,
                    ..
                },
            ) => {
                scratch.memory = view.map(|it| it.locate(0..0).0);
                scratch.value_bytes = Some(value_bytes);
                scratch.last = (count, is_interleaved);
            }
            (Cell::Scratch(scratch), _) => {
                scratch.memory = None;
                scratch.value_bytes = None;
                scratch.last = (0, false);
            }
        }
    }
    Ok(())
}

fn install_zeros(direct: &mut Direct, size_bytes: usize, encoder: &mut Encoder) -> Result<()> {
    let kept = direct.reusable(size_bytes);
    if let Some(allocation) = &kept {
        let (memory, bytes) = allocation.locate(0..size_bytes);
        encoder.internal().fill(&memory, bytes, 0)?;
    }
    direct.install(kept, size_bytes, 0);
    Ok(())
}
