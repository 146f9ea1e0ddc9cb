//! A `PerItem` array in the layout that the library picks for the device, against the other one.

use symbols_runtime::__private::pretend;
use symbols_runtime::{Device, PerItem, device_symbol};

use support::bench::{Result, Table, check, medians, time};

const LENGTH: usize = 64;
const ROUNDS: usize = 21;

#[device_symbol(scratch)]
static SUMS: PerItem<[f32; LENGTH]>;

/// The bound is an argument, so that the compiler cannot keep the array in registers.
const SOURCE: &str = "
    kernel void sums(global float *out, int length) {
        for (int i = 0; i < length; i++) SUMS[i] = (get_global_id(0) + i) % 16;
        for (int i = 1; i < length; i++) SUMS[i] += SUMS[i - 1];
        float total = 0;
        for (int i = 0; i < length; i++) total += SUMS[i];
        out[get_global_id(0)] = total;
    }";

pub fn compare(device: &Device, report: &Table) -> Result<()> {
    let items = if device.is_gpu() { 1 << 20 } else { 1 << 16 };
    let total = |item: usize| {
        (0..LENGTH)
            .map(|i| (item + i) % 16 * (LENGTH - i))
            .sum::<usize>() as f32
    };
    let want: &[f32] = &(0..items).map(total).collect::<Vec<_>>();
    let contender = |is_gpu| -> Result<_> {
        let rt = pretend(device, |device| device.is_gpu = is_gpu)?;
        let (kernel, out) = (rt.build(SOURCE)?.kernel("sums")?, rt.zeros::<f32>(items)?);
        Ok(move || {
            // SAFETY: `out` has an element for each work-item, and the length is that of SUMS.
            let each = time(
                4,
                || unsafe { kernel.launch(items, (&out, LENGTH as i32)) },
                || rt.synchronize(),
            )?;
            check("the sums", &rt.download(&out)?, want).map(|()| each)
        })
    };
    let times = medians(
        ROUNDS,
        [
            &mut contender(device.is_gpu())?,
            &mut contender(!device.is_gpu())?,
        ],
    )?;
    let (chosen, other) = if device.is_gpu() {
        ("interleaved", "contiguous")
    } else {
        ("contiguous", "interleaved")
    };
    report.times(
        &format!("`PerItem<[f32; {LENGTH}]>` over {items} items, {chosen}"),
        other,
        times,
        Some(1.0),
    );
    Ok(())
}
