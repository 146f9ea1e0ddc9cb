//! Restores a snapshot. Its [`Plan`] has checked everything, so what is left only writes and binds.

use std::sync::Arc;

use super::Snapshot;
use super::manifest::Value;
use super::plan::{Home, Plan};
use crate::heap::View;
use crate::queue::{Encoder, Loan, SamplerObject, Ticket};
use crate::store::{Cell, Direct, Initial, Object, Storage};
use crate::{Result, Runtime};

pub fn restore(runtime: &Runtime, snapshot: &Snapshot) -> Result<()> {
    let (mut tickets, mut loans) = (Vec::new(), Vec::new());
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

fn write<'a>(
    plan: &Plan<'a>,
    encoder: &mut Encoder,
    tickets: &mut Vec<Ticket>,
    loans: &mut Vec<Loan<'a>>,
) -> Result<()> {
    for (block, (home, bytes)) in plan
        .homes
        .iter()
        .zip(&plan.contents)
        .enumerate()
        .filter(|(_, (_, bytes))| !bytes.1.is_empty())
    {
        match home {
            Home::Apart => {}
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

fn install(
    plan: &Plan<'_>,
    storage: &mut Storage,
    encoder: &mut Encoder,
    samplers: Vec<Arc<SamplerObject>>,
) -> Result<()> {
    let mut samplers = samplers.into_iter();
    for (entry, address, _) in plan.all_entries() {
        let (block, store) = (
            entry.value.block(),
            storage
                .stores
                .of(address)
                .expect("the slot was found in this call"),
        );
        let (bytes, home) = (
            block.map_or(&[][..], |block| plan.contents[block].as_ref()),
            block.map(|block| &plan.homes[block]),
        );
        let view = if let Some(Home::Memory(view)) = home {
            Some(view)
        } else {
            None
        };
        match (&mut store.cells[address.index], &entry.value) {
            (Cell::Member(own), Value::Zeros { .. }) => store.small.stage(own.clone()).fill(0),
            (Cell::Member(own), _) => store.small.stage(own.clone()).copy_from_slice(bytes),
            (Cell::Direct(direct), &Value::Bytes { rows, .. }) => {
                direct.install(view.map(|it| it.allocation.clone()), bytes.len(), rows)
            }
            (Cell::Direct(direct), &Value::Zeros { size_bytes }) => {
                let kept = direct.reusable(size_bytes);
                kept.iter()
                    .map(|it| it.locate(0..size_bytes))
                    .try_for_each(|(memory, bytes)| encoder.internal().fill(&memory, bytes, 0))?;
                direct.install(kept, size_bytes, 0);
            }
            (Cell::Direct(direct), _) => *direct = Direct::new(0, Initial::Zero),
            (Cell::Bound(object), Value::Buffer { bytes, .. }) => {
                let part = |View {
                                allocation,
                                bytes: whole,
                            }: &View| View {
                    allocation: allocation.clone(),
                    bytes: whole.start + bytes.start..whole.start + bytes.end,
                };
                *object = view.map(part).map(Object::Buffer);
            }
            (Cell::Bound(object), Value::Sampler(_)) => {
                *object = samplers.next().map(Object::Sampler)
            }
            (Cell::Bound(object), _) => {
                *object = if let Some(Home::Image(image)) = home {
                    Some(Object::Image(image.clone()))
                } else {
                    None
                }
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
                (scratch.memory, scratch.value_bytes, scratch.last) = (
                    view.map(|it| it.locate(0..0).0),
                    Some(value_bytes),
                    (count, is_interleaved),
                );
            }
            (Cell::Scratch(scratch), _) => {
                (scratch.memory, scratch.value_bytes, scratch.last) = (None, None, (0, false))
            }
        }
    }
    Ok(())
}
