//! A 20 MB table, against a bare `clEnqueueWriteBuffer`.
//!
//! A second transfer would double the time of the row with launches. `tests/driver/` counts transfers exactly.

use std::ptr::null;

use opencl3::memory::ClMem;
use opencl3::types::CL_BLOCKING;
use symbols_runtime::{Runtime, device_symbol};

use crate::peak_bytes;
use support::bare::Bare;
use support::bench::{Result, Table, check, medians, time};

const LENGTH: usize = 5_000_000;
const ROUNDS: usize = 101;
const LAUNCHES: usize = 12;

#[device_symbol(constant)]
static TABLE: [u32; LENGTH];

type BareBuffer = opencl3::memory::Buffer<u32>;

pub fn compare(rt: &Runtime, report: &Table) -> Result<()> {
    let values: Vec<_> = (0..LENGTH as u32)
        .map(|index| index.wrapping_mul(2_654_435_761))
        .collect();
    let bare = Bare::on(rt.device())?;
    let set = || rt.memcpy_to_symbol_at(&TABLE, 0, &values);
    // SAFETY: the write blocks, and every buffer that it is given has room for the values.
    let write = |to: &mut BareBuffer| unsafe {
        bare.queue
            .enqueue_write_buffer(to, CL_BLOCKING, 0, &values, &[])
            .map(drop)
    };

    let bytes = [
        peak_bytes(|| Ok(set().and_then(|()| rt.synchronize())?))?,
        size_of_val(&values[..]),
    ];
    report.bytes(
        "Host memory allocated to set a 20 MB table",
        "the table",
        bytes,
        Some(1.0),
    );

    let mut first = || {
        rt.reset()?;
        time(1, set, || rt.synchronize())
    };
    let mut bare_first = || {
        let mut kept = None;
        time(
            1,
            || write(kept.insert(bare.buffer(LENGTH)?)),
            || bare.queue.finish(),
        )
    };
    let times = medians(ROUNDS, [&mut first, &mut bare_first])?;
    report.times(
        "Set it for the first time",
        "`clCreateBuffer`, `clEnqueueWriteBuffer`",
        times,
        Some(1.05),
    );

    let mut table = bare.buffer(LENGTH)?;
    let mut again = || time(1, set, || rt.synchronize());
    let times = medians(
        ROUNDS,
        [&mut again, &mut || {
            time(1, || write(&mut table), || bare.queue.finish())
        }],
    )?;
    report.times("Set it again", "`clEnqueueWriteBuffer`", times, Some(1.05));
    check("the table", &rt.memcpy_from_symbol_to_vec(&TABLE)?, &values)?;

    let indices = [1, LENGTH / 2, LENGTH - 1];
    let (out, bare_out) = (
        rt.zeros::<u32>(indices.len())?,
        bare.buffer::<u32>(indices.len())?,
    );
    let (mut kernels, mut bare_kernels) = (Vec::new(), Vec::new());
    for (slot, index) in indices.into_iter().enumerate() {
        let source = |more| {
            format!("kernel void k(global uint *out{more}) {{ out[{slot}] = TABLE[{index}]; }}")
        };
        kernels.push(rt.build(&source(""))?.kernel("k")?);
        let kernel = bare.kernel(&source(", global const uint *TABLE"), "k")?;
        // SAFETY: both parameters are pointers, and the buffers outlive the launches.
        unsafe {
            kernel
                .set_arg(0, &bare_out.get())
                .and_then(|()| kernel.set_arg(1, &table.get()))?
        };
        bare_kernels.push(kernel);
    }
    let set_and_use = || {
        set()?;
        // SAFETY: each kernel reads one element of the table and writes one of `out`.
        kernels
            .iter()
            .cycle()
            .take(LAUNCHES)
            .try_for_each(|kernel| unsafe { kernel.launch(1, &out) })
    };
    let mut write_and_use = || {
        write(&mut table)?;
        // SAFETY: as above.
        bare_kernels
            .iter()
            .cycle()
            .take(LAUNCHES)
            .try_for_each(|kernel| unsafe {
                bare.queue
                    .enqueue_nd_range_kernel(kernel.get(), 1, null(), &1, null(), &[])
                    .map(drop)
            })
    };
    let mut ours = || time(1, set_and_use, || rt.synchronize());
    let times = medians(
        ROUNDS,
        [&mut ours, &mut || {
            time(1, &mut write_and_use, || bare.queue.finish())
        }],
    )?;
    let work = format!(
        "Set it, then {LAUNCHES} launches from {} programs",
        indices.len()
    );
    report.times(&work, "one write, the same launches", times, Some(1.05));

    let (want, mut bare_got) = (indices.map(|index| values[index]), [0; 3]);
    // SAFETY: the read blocks, and the lengths agree.
    unsafe {
        bare.queue
            .enqueue_read_buffer(&bare_out, CL_BLOCKING, 0, &mut bare_got, &[])?
    };
    check("the look-ups", &rt.download(&out)?, &want)?;
    check("the bare look-ups", &bare_got, &want)
}
