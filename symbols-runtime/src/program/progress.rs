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
pub struct Reporter<'a>(Option<RefCell<(Callback<'a>, Progress)>>);

impl<'a> Reporter<'a> {
    pub fn new(callback: Callback<'a>) -> Self {
        Self(Some(RefCell::new((
            callback,
            Progress {
                stage: Stage::Preprocessing,
                fraction: -1.0,
            },
        ))))
    }

    /// `fraction` is of the stage. A stage that is run again stays quiet until it passes where it was.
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
        let (callback, last) = &mut *state.borrow_mut();
        if stage > last.stage || progress.fraction >= last.fraction + 0.005 {
            *last = progress;
            callback(progress);
        }
    }
}
