//! Runs one row's contenders in turn, and checks the results of every round.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use symbols_runtime::{Buffer, DeviceType, Program, Runtime};

use crate::cuda::Cuda;
use crate::data::sample_indices;
use crate::hand::Hand;
use support::bench::{Result, trimmed_means};

/// A row has as many rounds as fit in this time. On a CPU the driver's threads share the cores with the program, and a short
/// round's time depends on where they happen to run, so it takes hundreds to get a steady mean.
const ROW_TIME: Duration = Duration::from_secs(3);
const LEAST_ROUNDS: usize = 21;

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

/// Means, for one repeat.
pub struct Times {
    pub ours: Duration,
    pub hand: Duration,
    /// That of the same work, timed as a contender of its own. It differs from `hand` only by noise.
    pub hand_again: Duration,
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
        let mut ours = work.checked("symbols", ours);
        let by_hand = RefCell::new(work.checked("opencl3", hand));
        let mut hand = || by_hand.borrow_mut()();
        let mut hand_again = hand;
        let rounds = rounds_in_time(|| ours().and(hand()).and(hand_again()))?;
        let Some(cuda) = self.cuda else {
            let [ours, hand, hand_again] =
                trimmed_means(rounds, [&mut ours, &mut hand, &mut hand_again])?;
            return Ok(Times {
                ours,
                hand,
                hand_again,
                cuda: None,
            });
        };
        let mut cuda = work.checked("CUDA", |round| cuda.run(self.name, work.size, round));
        let [ours, hand, hand_again, cuda] =
            trimmed_means(rounds, [&mut ours, &mut hand, &mut hand_again, &mut cuda])?;
        Ok(Times {
            ours,
            hand,
            hand_again,
            cuda: Some(cuda),
        })
    }
}

/// How many rounds fit in a row's time. An unoptimised build only checks the results.
fn rounds_in_time(mut round: impl FnMut() -> Result<Duration>) -> Result<usize> {
    const TRIALS: usize = 4;
    if cfg!(debug_assertions) {
        return Ok(1);
    }
    // Drivers compile in the first trial.
    let mut shortest = Duration::MAX;
    for _ in 0..TRIALS {
        let start = Instant::now();
        round()?;
        shortest = shortest.min(start.elapsed());
    }
    Ok(LEAST_ROUNDS.max(ROW_TIME.div_duration_f64(shortest) as usize))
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
