//! What the library adds to a launch, on one stream and on several, and what one thread's wait costs another.
//!
//! The baseline is the driver's entry point with no event, so the ratio holds all of the library's work on a launch:
//! its locks, checks and back-pressure, and not only the part that is for streams.

use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use opencl3::memory::ClMem;
use support::Gate;
use support::bare::Bare;
use support::bench::{Result, Table, check, medians, time};
use symbols_runtime::{Device, Grid, Runtime, Stream, device_symbol};

#[device_symbol]
static STEP: u32 = 1;

const ITEMS: usize = 256;
const LAUNCHES: u32 = 2000;
const HELD_LAUNCHES: u32 = 50;

/// If `is_held`, they are all made behind a user event, which is then set.
fn launches(
    rt: &Runtime,
    stream: Stream,
    is_held: bool,
) -> Result<impl FnMut() -> Result<Duration> + use<>> {
    let (rt, count) = (rt.clone(), if is_held { HELD_LAUNCHES } else { LAUNCHES });
    let kernel = rt
        .build("kernel void k(global uint *out) { out[get_global_id(0)] += STEP; }")?
        .kernel("k")?;
    let out = stream.zeros::<u32>(ITEMS)?;
    Ok(move || {
        stream.upload_at(&out, 0, &[0; ITEMS])?;
        stream.synchronize()?;
        let gate = is_held.then(|| Gate::new(&rt));
        gate.iter()
            .try_for_each(|gate| stream.wait_for(&[&gate.1]))?;
        // SAFETY: each work-item changes its own element.
        let launch = || unsafe { kernel.launch_on(&stream, Grid::new(ITEMS).local(ITEMS), &out) };
        let elapsed = time(count, launch, || {
            drop(gate);
            stream.synchronize()
        })?;
        check("symbols", &stream.download(&out)?, &[count; ITEMS]).map(|()| elapsed)
    })
}

/// The same with only the driver, in a context of its own.
fn bare_launches(device: &Device) -> Result<impl FnMut() -> Result<Duration> + use<>> {
    let bare = Bare::on(device)?;
    let kernel = bare.kernel(
        "kernel void k(global uint *step, global uint *out) { out[get_global_id(0)] += *step; }",
        "k",
    )?;
    let (mut step, mut out) = (bare.buffer::<u32>(1)?, bare.buffer::<u32>(ITEMS)?);
    let library = cl3::load_library().as_ref().map_err(ToString::to_string)?;
    // SAFETY: the kernel takes these two buffers, and the transfers block.
    Ok(move || unsafe {
        bare.queue
            .enqueue_write_buffer(&mut step, 1, 0, &[1], &[])?;
        bare.queue
            .enqueue_write_buffer(&mut out, 1, 0, &[0; ITEMS], &[])?;
        kernel
            .set_arg(0, &step.get())
            .and_then(|()| kernel.set_arg(1, &out.get()))?;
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
        let elapsed = time(LAUNCHES, launch, || {
            bare.queue.finish().map_err(|error| error.to_string())
        })?;
        let mut values = [0; ITEMS];
        bare.queue
            .enqueue_read_buffer(&out, 1, 0, &mut values, &[])?;
        check("the driver", &values, &[LAUNCHES; ITEMS]).map(|()| elapsed)
    })
}

/// The slowest of another thread's small writes, to a symbol and to a buffer, while one waits for a long kernel.
/// Also returns how long that one waited.
fn writes_beside_a_wait(rt: &Runtime) -> Result<[Duration; 2]> {
    const WAIT: Duration = Duration::from_secs(2);
    let source = "kernel void k(global uint *out, uint rounds) {
        uint value = 1;
        for (uint i = 0; i < rounds; i++) value = value * value + i;
        *out = value;
    }";
    let (spin, out, other) = (
        rt.build(source)?.kernel("k")?,
        rt.zeros::<u32>(1)?,
        rt.zeros::<u32>(1)?,
    );
    let wait = |rounds: u32| -> symbols_runtime::Result<Duration> {
        let start = Instant::now();
        // SAFETY: one work-item writes one element.
        unsafe { spin.launch(1, (&out, rounds)) }?;
        rt.download(&out).map(|_| start.elapsed())
    };
    let sample = 50_000_000;
    let rounds = wait(1)
        .and_then(|_| wait(sample))
        .map(|time| f64::from(sample) * WAIT.div_duration_f64(time))?;
    std::thread::scope(|scope| {
        let (waiter, mut slowest) = (scope.spawn(|| wait(rounds as u32)), Duration::ZERO);
        for value in 1..=20 {
            std::thread::sleep(WAIT / 40);
            let start = Instant::now();
            rt.memcpy_to_symbol(&STEP, &value)
                .and_then(|()| rt.upload_at(&other, 0, &[value]))?;
            slowest = slowest.max(start.elapsed());
        }
        check("the writes", &rt.download(&other)?, &[20])?;
        Ok([
            slowest,
            waiter.join().map_err(|_| "the waiting thread panicked")??,
        ])
    })
}

fn main() -> Result<()> {
    let (single, several) = (Runtime::new()?, Runtime::new()?);
    let mut one_stream = launches(&single, Stream::clone(&single), false)?;
    let mut further_stream = launches(&several, several.stream()?, false)?;
    let mut held = launches(&several, several.stream()?, true)?;
    let sharing = Runtime::new()?;
    let _queue = sharing.opencl3_queue()?;
    let mut shared = launches(&sharing, Stream::clone(&sharing), false)?;
    let mut shared_and_held = launches(&sharing, Stream::clone(&sharing), true)?;

    let mut driver = bare_launches(single.device())?;
    let mut driver_again = bare_launches(single.device())?;

    let [one, further, shared, baseline, again] = medians(
        101,
        [
            &mut one_stream,
            &mut further_stream,
            &mut shared,
            &mut driver,
            &mut driver_again,
        ],
    )?;
    let table = Table::new(single.device());
    let bare = "`clEnqueueNDRangeKernel` with the same arguments and no event";
    table.times("Launch, with one stream", bare, [one, baseline], Some(1.05));
    table.times(
        "Launch on a further stream",
        bare,
        [further, baseline],
        Some(1.3),
    );
    table.times(
        "Launch on a queue that the program has too",
        bare,
        [shared, baseline],
        Some(1.3),
    );
    table.times(
        "The noise: that call in another context",
        bare,
        [again, baseline],
        None,
    );
    let [held, shared_and_held, baseline] =
        medians(11, [&mut held, &mut shared_and_held, &mut driver])?;
    table.times(
        "Launch that is held behind a user event",
        bare,
        [held, baseline],
        None,
    );
    table.times(
        "The same, on a queue that the program has too",
        bare,
        [shared_and_held, baseline],
        None,
    );
    for (streams, has_further) in [("one stream", false), ("two streams", true)] {
        let rt = Runtime::new()?;
        let _further = has_further.then(|| rt.stream()).transpose()?;
        let [slowest, waited] = writes_beside_a_wait(&rt)?;
        let work =
            format!("Slowest small write while another thread waits {waited:.1?}, with {streams}");
        table.times(
            &work,
            "a millisecond",
            [slowest, Duration::from_millis(1)],
            Some(1.0),
        );
    }
    Ok(())
}
