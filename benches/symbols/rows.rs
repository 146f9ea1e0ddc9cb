//! The table: what is measured, and the target for each row.

use std::time::Duration;

use crate::race::{Race, Rig, Times};
use crate::{bodies, convolution, large, pointers, reads, settings, taps, writes};
use support::bench::Result;

pub const HEADER: &str = "\
| Name | Work | Symbols | opencl3 | CUDA | ÷ opencl3 | ÷ CUDA | Target | Result |
|---|---|--:|--:|--:|--:|--:|---|---|";

pub struct Row {
    /// What the command line and `cuda.cu` call it.
    pub name: &'static str,
    work: &'static str,
    pub run: fn(&Rig, Race) -> Result<Times>,
    /// The highest ratio to CUDA that will do.
    of_cuda: Option<f64>,
    /// The same for hand-written opencl3. It applies when there is no other.
    of_hand: Option<f64>,
}

#[rustfmt::skip]
pub const ROWS: [Row; 29] = [
    row("uniform", "64 taps read in a helper, against `__constant__`", taps::uniform, Some(1.03), Some(1.05)),
    row("divergent", "32 hashed look-ups, against `__device__`", taps::divergent, Some(1.03), Some(1.05)),
    row("writes-constant", "8 writes to constant symbols + launch", writes::constant, Some(0.35), Some(0.6)),
    row("writes-mutable", "8 writes to mutable symbols + launch", writes::mutable, Some(0.55), Some(0.6)),
    row("writes-woven", "The same, between symbols that the kernel writes", writes::woven, None, None),
    row("write-one", "1 write to a constant symbol + launch", writes::one, Some(1.0), None),
    row("read-clean", "Read 8 symbols that no kernel writes", reads::clean, Some(0.02), None),
    row("read-written", "Read a symbol that a kernel wrote", reads::written, Some(1.15), None),
    row("read-eight", "Launch, then read 8 symbols that it wrote", reads::eight_written, Some(0.25), None),
    row("large", "Write 20 MiB", large::write, Some(0.6), None),
    row("large-read", "Read 20 MiB", large::read, Some(0.6), None),
    row("pinned", "Write 20 MiB from pinned memory", large::write, Some(1.05), None),
    row("pinned-read", "Read 20 MiB into pinned memory", large::read, Some(1.05), None),
    row("launch", "Launch alone", writes::none, None, Some(1.05)),
    row("convolution", "Separable convolution, per frame", convolution::frames, Some(1.03), Some(1.05)),
    row("n-body", "N-body, per step", bodies::steps, Some(1.03), Some(1.05)),
    row("chase", "64 steps along a list of pointers", pointers::chase, Some(1.05), None),
    row("through", "Read through a `__device__ float *`", pointers::through, Some(1.05), None),
    row("reach", "A launch that reaches 2,000 buffers", pointers::reach, None, Some(1.5)),
    row("frozen-filter", "2-D filter, against `__constant__`", settings::compare, None, None),
    row("known-filter", "The same, against values compiled in", settings::compare, Some(1.1), None),
    row("frozen-stencil", "27-point periodic stencil, against `__constant__`", settings::compare, None, None),
    row("known-stencil", "The same, against values compiled in", settings::compare, Some(1.1), None),
    row("frozen-nearest", "Nearest of 16 centres, against `__constant__`", settings::compare, None, None),
    row("known-nearest", "The same, against values compiled in", settings::compare, Some(1.1), None),
    row("frozen-power", "Modular power, against `__constant__`", settings::compare, None, None),
    row("known-power", "The same, against values compiled in", settings::compare, Some(1.1), None),
    row("frozen-stream", "Streaming with a bound check, against `__constant__`", settings::compare, Some(1.1), None),
    row("known-stream", "The same, against values compiled in", settings::compare, None, None),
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
    of_hand: Option<f64>,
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
    pub fn line(&self, &Times { ours, hand, cuda }: &Times) -> String {
        let ratio = |other: Duration| ours.div_duration_f64(other);
        let judge = |rival, time: Option<Duration>, most: Option<f64>| {
            let (time, most) = time.zip(most)?;
            Some(format!(
                "≤ {most:.2} of {rival} | {}",
                if ratio(time) <= most { "met" } else { "missed" }
            ))
        };
        let verdict = judge("CUDA", cuda, self.of_cuda)
            .or_else(|| judge("opencl3", Some(hand), self.of_hand));
        let (cuda, to_cuda) = cuda
            .map(|time| (format!("{time:.2?}"), format!("{:.3}", ratio(time))))
            .unwrap_or_default();
        let (Self { name, work, .. }, to_hand, verdict) =
            (self, ratio(hand), verdict.as_deref().unwrap_or("|"));
        format!(
            "| {name} | {work} | {ours:.2?} | {hand:.2?} | {cuda} | {to_hand:.3} | {to_cuda} | {verdict} |"
        )
    }
}
