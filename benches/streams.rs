//! What a program with one stream pays for there being streams at all, and what a second stream costs.
//!
//! The baseline is the driver's entry point with no event, so the ratio holds all of the library's work on a launch:
//! its locks, checks and back-pressure, and not only the part that is for streams.

use std::ptr::{null, null_mut};

use opencl3::memory::ClMem;
use support::bare::Bare;
use support::bench::{Result, Table, check, medians, time};
use symbols_runtime::{Grid, Runtime, Stream, device_symbol};

#[device_symbol]
static STEP: u32 = 1;

const ITEMS: usize = 256;
const LAUNCHES: u32 = 2000;

fn launches(rt: &Runtime, stream: Stream) -> Result<impl FnMut() -> Result<std::time::Duration> + use<>> {
    let kernel = rt.build("kernel void k(global uint *out) { out[get_global_id(0)] += STEP; }")?.kernel("k")?;
    let out = stream.zeros::<u32>(ITEMS)?;
    Ok(move || {
        stream.upload_at(&out, 0, &[0; ITEMS])?;
        stream.synchronize()?;
        // SAFETY: each work-item changes its own element.
        let launch = || unsafe { kernel.launch_on(&stream, Grid::new(ITEMS).local(ITEMS), &out) };
        let elapsed = time(LAUNCHES, launch, || stream.synchronize())?;
        check("symbols", &stream.download(&out)?, &[LAUNCHES; ITEMS]).map(|()| elapsed)
    })
}

fn main() -> Result<()> {
    let (single, several) = (Runtime::new()?, Runtime::new()?);
    let mut one_stream = launches(&single, Stream::clone(&single))?;
    let mut further_stream = launches(&several, several.stream()?)?;

    let bare = Bare::on(single.device())?;
    let kernel =
        bare.kernel("kernel void k(global uint *step, global uint *out) { out[get_global_id(0)] += *step; }", "k")?;
    let (mut step, mut out) = (bare.buffer::<u32>(1)?, bare.buffer::<u32>(ITEMS)?);
    let library = cl3::load_library().as_ref().map_err(ToString::to_string)?;
    // SAFETY: the kernel takes these two buffers, and the transfers block.
    let mut driver = || unsafe {
        bare.queue.enqueue_write_buffer(&mut step, 1, 0, &[1], &[])?;
        bare.queue.enqueue_write_buffer(&mut out, 1, 0, &[0; ITEMS], &[])?;
        kernel.set_arg(0, &step.get()).and_then(|()| kernel.set_arg(1, &out.get()))?;
        let launch = || match library.clEnqueueNDRangeKernel(
            bare.queue.get(),
            kernel.get(),
            1,
            null(),
            &ITEMS,
            &ITEMS,
            0,
            null(),
            null_mut(),
        ) {
            Some(0) => Ok(()),
            status => Err(format!("clEnqueueNDRangeKernel gave {status:?}")),
        };
        let elapsed = time(LAUNCHES, launch, || bare.queue.finish().map_err(|error| error.to_string()))?;
        let mut values = [0; ITEMS];
        bare.queue.enqueue_read_buffer(&out, 1, 0, &mut values, &[])?;
        check("the driver", &values, &[LAUNCHES; ITEMS]).map(|()| elapsed)
    };

    let [one, further, baseline] = medians(101, [&mut one_stream, &mut further_stream, &mut driver])?;
    let table = Table::new(single.device());
    table.times("Launch, with one stream", "`clEnqueueNDRangeKernel` with no event", [one, baseline], Some(1.02));
    table.times("Launch on a further stream", "the same with one stream", [further, one], None);
    Ok(())
}
