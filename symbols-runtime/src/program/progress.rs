//! Reports on a long build.

use std::cell::RefCell;

use symbols_source::Stage;

/// How far a build has got.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// What it is doing.
    pub stage: Stage,
    /// An estimate of how much of the whole build is done. It never falls, and ends at 1.
    pub fraction: f32,
}

type Callback<'a> = Box<dyn FnMut(Progress) + 'a>;

#[derive(Default)]
pub struct Reporter<'a>(Option<RefCell<Listener<'a>>>);

struct Listener<'a> {
    callback: Callback<'a>,
    /// What the callback was last told.
    last: Progress,
}

/// Within a stage, the callback hears of no smaller step than this.
const LEAST_STEP: f32 = 0.005;

impl<'a> Reporter<'a> {
    pub fn new(callback: Callback<'a>) -> Self {
        // This lies before any real progress, so that the first report gets through.
        let last = Progress {
            stage: Stage::Preprocessing,
            fraction: -1.0,
        };
        Self(Some(RefCell::new(Listener { callback, last })))
    }

    /// `fraction` says how much of the stage is done. A stage that is run again stays quiet until it passes where it was.
    pub fn report(&self, stage: Stage, fraction: f32) {
        let Some(state) = &self.0 else { return };
        let (start, end) = match stage {
            Stage::Preprocessing => (0.0, 0.4),
            Stage::Parsing => (0.4, 0.5),
            Stage::Tables => (0.5, 0.75),
            Stage::Compiling => (0.75, 1.0),
            _ => (1.0, 1.0),
        };
        let progress = Progress {
            stage,
            fraction: start + (end - start) * fraction.clamp(0.0, 1.0),
        };
        let Listener { callback, last } = &mut *state.borrow_mut();
        if stage > last.stage || progress.fraction >= last.fraction + LEAST_STEP {
            *last = progress;
            callback(progress);
        }
    }
}
