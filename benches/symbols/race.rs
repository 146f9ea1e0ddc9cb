//! Runs one row's contenders in turn, and checks the results of every round.

use std::time::{Duration, Instant};

use symbols_runtime::{Buffer, DeviceType, Program, Runtime};

use crate::cuda::Cuda;
use crate::data::sample_indices;
use crate::hand::Hand;
use support::bench::{Result, medians};

const ROUNDS: usize = if cfg!(debug_assertions) { 1 } else { 21 };

/// The two OpenCL contenders, with their programs built.
pub struct Rig {
    pub rt: Runtime,
    pub program: Program,
    pub hand: Hand,
}

impl Rig {
    pub fn new(rt: Runtime) -> Result<Self> {
        let source = concat!(
            include_str!("../../kernels/benches/filter.cl"),
            include_str!("../../kernels/benches/versus.cl")
        );
        let program = rt
            .program(source)
            .define("LARGE_LENGTH", crate::large::LENGTH)
            .build()?;
        Ok(Self {
            hand: Hand::on(rt.device())?,
            rt,
            program,
        })
    }

    /// The figure that suits the device.
    pub fn pick(&self, gpu: usize, cpu: usize) -> usize {
        if self.rt.device().is_gpu() { gpu } else { cpu }
    }

    pub fn samples<T: DeviceType + Default + Into<f64>>(
        &self,
        buffer: &Buffer<T>,
    ) -> Result<Vec<f64>> {
        let read = |index| {
            let mut value = [T::default()];
            self.rt.download_into(buffer, index, &mut value)?;
            Ok(value[0].into())
        };
        sample_indices(buffer.len()).map(read).collect()
    }
}

/// What one contender is asked to do. The results depend on the seed, so an earlier round's cannot pass.
#[derive(Clone, Copy)]
pub struct Round {
    pub seed: u32,
    pub repeats: usize,
}

impl Round {
    /// The time of all the repeats, from an idle device until `finish` has waited for the last.
    pub fn time<E>(
        self,
        work: impl FnMut(usize) -> std::result::Result<(), E>,
        finish: impl Fn() -> std::result::Result<(), E>,
    ) -> std::result::Result<Duration, E> {
        finish()?;
        let start = Instant::now();
        (0..self.repeats).try_for_each(work)?;
        finish()?;
        Ok(start.elapsed())
    }
}

/// A round's time, and its results.
pub type Outcome = Result<(Duration, Vec<f64>)>;

/// What all contenders agree on.
pub struct Work<'a> {
    /// Passed on to CUDA. Its unit depends on the row.
    pub size: usize,
    pub repeats: usize,
    /// Computes a round's results on the host.
    pub reference: &'a dyn Fn(Round) -> Vec<f64>,
    /// How far a result may be from the reference.
    pub tolerance: f64,
}

/// Medians, for one repeat.
pub struct Times {
    pub ours: Duration,
    pub hand: Duration,
    pub cuda: Option<Duration>,
}

pub struct Race<'a> {
    pub name: &'static str,
    pub cuda: Option<&'a mut Cuda>,
}

impl Race<'_> {
    pub fn run(
        self,
        work: Work,
        ours: impl FnMut(Round) -> Outcome,
        hand: impl FnMut(Round) -> Outcome,
    ) -> Result<Times> {
        let (mut ours, mut hand) = (work.checked("symbols", ours), work.checked("opencl3", hand));
        let Some(cuda) = self.cuda else {
            let [ours, hand] = medians(ROUNDS, [&mut ours, &mut hand])?;
            return Ok(Times {
                ours,
                hand,
                cuda: None,
            });
        };
        let mut cuda = work.checked("CUDA", |round| cuda.run(self.name, work.size, round));
        let [ours, hand, cuda] = medians(ROUNDS, [&mut ours, &mut hand, &mut cuda])?;
        Ok(Times {
            ours,
            hand,
            cuda: Some(cuda),
        })
    }
}

impl Work<'_> {
    /// Each timed round follows a short one, which pays for the device's switch from another contender's context.
    fn checked(
        &self,
        who: &str,
        mut contender: impl FnMut(Round) -> Outcome,
    ) -> impl FnMut() -> Result<Duration> {
        let mut seed = 0;
        move || {
            let mut run = |repeats| -> Result<Duration> {
                seed += 1;
                let round = Round { seed, repeats };
                let checked =
                    contender(round).and_then(|(time, got)| self.check(round, &got).map(|()| time));
                Ok(checked.map_err(|error| format!("{who}: {error}"))? / repeats as u32)
            };
            run(self.repeats.div_ceil(16))?;
            run(self.repeats)
        }
    }

    fn check(&self, round: Round, got: &[f64]) -> Result<()> {
        let want = (self.reference)(round);
        if got.len() != want.len() {
            return Err(format!("{} results, not {}", got.len(), want.len()).into());
        }
        let is_close = |index: usize| (got[index] - want[index]).abs() <= self.tolerance;
        match (0..want.len()).find(|&index| !is_close(index)) {
            Some(index) => {
                Err(format!("result {index} is {}, not {}", got[index], want[index]).into())
            }
            None => Ok(()),
        }
    }
}
