//! Reads the functions that a root, such as a kernel, reaches. To *read* a function is to parse its body into a tree.
//!
//! A function's calls are known only once it has been read, so the depth-first search finds the call graph as it goes.

use rustc_hash::FxHashMap;

use super::Unit;
use super::describe::title;
use crate::cuda::failure::Failure;
use crate::cuda::read::parse::bodies;
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::FunctionId;

/// A chain of calls that is longer is shown without its middle.
const MOST_CALLS_SHOWN: usize = 8;

/// Reads functions depth first, so that it knows the calls that lead to a failure, and finds recursion.
#[derive(Default)]
pub struct Search {
    /// The functions that have been met, each with whether all its callees have been read.
    is_done: FxHashMap<FunctionId, bool>,
    /// The chain of calls from the root to the function that is being visited.
    path: Vec<Visit>,
    pub failures: Vec<Failure>,
}

struct Visit {
    function: FunctionId,
    /// Where the function before it on the path calls it. For the root, this is 0.
    called_at: At,
    calls_left: std::vec::IntoIter<(FunctionId, At)>,
}

impl Search {
    /// Reads a function and all that it reaches in a search of its own, and returns whether nothing has failed.
    pub fn can_read(unit: &mut Unit<'_>, root: FunctionId) -> bool {
        let mut search = Self::default();
        search.read(unit, root);
        search.failures.is_empty()
    }

    /// Reads a function and all that it reaches.
    pub fn read(&mut self, unit: &mut Unit<'_>, root: FunctionId) {
        self.call(unit, root, 0);
        while let Some(visit) = self.path.last_mut() {
            match visit.calls_left.next() {
                Some((callee, at)) => self.call(unit, callee, at),
                None => {
                    self.is_done.insert(visit.function, true);
                    self.path.pop();
                }
            }
        }
    }

    fn call(&mut self, unit: &mut Unit<'_>, function: FunctionId, at: At) {
        match self.is_done.get(&function) {
            Some(true) => {}
            // A function with no source is a dispatcher of calls through pointers, and gets its body later.
            None if !unit.functions.sources.contains_key(&function) => {}
            // The function is still on the path.
            Some(false) => {
                let title = title(unit, unit.functions.sources[&function]);
                self.fail(
                    unit,
                    Failure::refused(at, &format!("recursion, here of `{title}`,")),
                );
            }
            None => {
                self.is_done.insert(function, false);
                let outcome = bodies::read(unit, function);
                let calls = if outcome.is_ok() {
                    unit.program.functions[function].calls()
                } else {
                    Vec::new()
                };
                self.path.push(Visit {
                    function,
                    called_at: at,
                    calls_left: calls.into_iter(),
                });
                if let Err(failure) = outcome {
                    self.fail(unit, failure);
                }
            }
        }
    }

    /// Records a failure, with the calls that lead to it. A failure in CUDA's own header is moved to the user's call.
    fn fail(&mut self, unit: &Unit<'_>, mut failure: Failure) {
        if let [_, .., last] = &self.path[..] {
            let mut call = last.called_at;
            let is_built_in = |visit: &&Visit| unit.program.functions[visit.function].is_built_in;
            if let Some(outermost) = self.path.iter().rev().take_while(is_built_in).last() {
                call = outermost.called_at;
                failure.at = call;
            }
            let quoted = |visit: &Visit| {
                format!("`{}`", title(unit, unit.functions.sources[&visit.function]))
            };
            let mut titles: Vec<_> = self.path.iter().map(quoted).collect();
            if titles.len() > MOST_CALLS_SHOWN {
                titles.splice(MOST_CALLS_SHOWN / 2..titles.len() - 3, ["...".to_owned()]);
            }
            failure = failure.with_note(call, format!("it is reached by {}", titles.join(" -> ")));
        }
        self.failures.push(failure);
    }
}
