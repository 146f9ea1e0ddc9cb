//! The table: what is measured, and the target for each row.

use std::time::Duration;

use crate::race::{Race, Rig, Times};
use crate::{bodies, convolution, large, pointers, reads, settings, taps, writes};
use support::bench::Result;

pub const HEADER: &str = "\
| Name | Work | Symbols | opencl3 | CUDA | ÷ opencl3 | ÷ CUDA | opencl3 ÷ itself | Target | Result |
|---|---|--:|--:|--:|--:|--:|--:|---|---|";

pub struct Row {
    /// What the command line and `cuda.cu` call it.
    pub name: &'static str,
    work: &'static str,
    pub run: fn(&Rig, Race) -> Result<Times>,
    /// The highest ratio to CUDA that will do.
    of_cuda: Option<f64>,
    /// The same for hand-written opencl3. It applies when there is no other.
    of_hand: f64,
}

#[rustfmt::skip]
pub const ROWS: [Row; 29] = [
    row("uniform", "64 taps read in a helper, against `__constant__`", taps::uniform, Some(1.03), 1.05),
    row("divergent", "32 hashed look-ups, against `__device__`", taps::divergent, Some(1.03), 1.05),
    row("writes-constant", "8 writes to constant symbols + launch", writes::constant, Some(0.35), 0.6),
    row("writes-mutable", "8 writes to mutable symbols + launch", writes::mutable, Some(0.55), 0.6),
    row("writes-woven", "The same, between symbols that the kernel writes", writes::woven, None, 1.05),
    row("write-one", "1 write to a constant symbol + launch", writes::one, Some(1.0), 1.05),
    row("read-clean", "Read 8 symbols that no kernel writes", reads::clean, Some(0.02), 1.05),
    row("read-written", "Read a symbol that a kernel wrote", reads::written, Some(1.05), 1.05),
    row("read-eight", "Launch, then read 8 symbols that it wrote", reads::eight_written, Some(0.25), 1.05),
    row("large", "Write 20 MiB", large::write, Some(0.6), 1.05),
    row("large-read", "Read 20 MiB", large::read, Some(0.6), 1.05),
    row("pinned", "Write 20 MiB from pinned memory", large::write, Some(1.05), 1.05),
    row("pinned-read", "Read 20 MiB into pinned memory", large::read, Some(1.05), 1.05),
    row("launch", "Launch alone", writes::none, None, 1.05),
    row("convolution", "Separable convolution, per frame", convolution::frames, Some(1.03), 1.05),
    row("n-body", "N-body, per step", bodies::steps, Some(1.03), 1.05),
    row("chase", "64 steps along a list of pointers", pointers::chase, Some(1.05), 1.15),
    row("through", "Read through a `__device__ float *`", pointers::through, Some(1.05), 1.15),
    row("reach", "A launch that reaches 2,000 buffers", pointers::reach, None, 1.15),
    row("frozen-filter", "2-D filter, against `__constant__`", settings::compare, None, 1.05),
    row("known-filter", "The same, against values compiled in", settings::compare, Some(1.1), 1.05),
    row("frozen-stencil", "27-point periodic stencil, against `__constant__`", settings::compare, None, 1.05),
    row("known-stencil", "The same, against values compiled in", settings::compare, Some(1.1), 1.05),
    row("frozen-nearest", "Nearest of 16 centres, against `__constant__`", settings::compare, None, 1.05),
    row("known-nearest", "The same, against values compiled in", settings::compare, Some(1.1), 1.05),
    row("frozen-power", "Modular power, against `__constant__`", settings::compare, None, 1.05),
    row("known-power", "The same, against values compiled in", settings::compare, Some(1.1), 1.05),
    row("frozen-stream", "Streaming with a bound check, against `__constant__`", settings::compare, Some(1.1), 1.05),
    row("known-stream", "The same, against values compiled in", settings::compare, None, 1.05),
];

/// The rows whose ratios to CUDA have a target together, and the highest geometric mean that will do.
pub const FROZEN: ([&str; 4], f64) = (
    [
        "frozen-filter",
        "frozen-stencil",
        "frozen-nearest",
        "frozen-power",
    ],
    0.5,
);

const fn row(
    name: &'static str,
    work: &'static str,
    run: fn(&Rig, Race) -> Result<Times>,
    of_cuda: Option<f64>,
    of_hand: f64,
) -> Row {
    Row {
        name,
        work,
        run,
        of_cuda,
        of_hand,
    }
}

impl Row {
    /// A missed target is reported, and is not an error.
    pub fn line(&self, times: &Times) -> String {
        let Self { name, work, .. } = self;
        let &Times { ours, hand, .. } = times;
        let ratio = |other: Duration| ours.div_duration_f64(other);
        let (rival, time, most) = match times.cuda.zip(self.of_cuda) {
            Some((time, most)) => ("CUDA", time, most),
            None => ("opencl3", hand, self.of_hand),
        };
        let verdict = if ratio(time) <= most { "met" } else { "missed" };
        let (cuda, to_cuda) = times
            .cuda
            .map(|time| (format!("{time:.2?}"), format!("{:.3}", ratio(time))))
            .unwrap_or_default();
        let to_hand = ratio(hand);
        let noise = times.hand_again.div_duration_f64(hand);
        format!(
            "| {name} | {work} | {ours:.2?} | {hand:.2?} | {cuda} | {to_hand:.3} | {to_cuda} | {noise:.3} | ≤ {most:.2} of {rival} | {verdict} |"
        )
    }
}
