//! Notes how each function that reaches a collective is called, and so which versions of it are needed.

use rustc_hash::FxHashMap;

use super::dependence::Variance;
use crate::cuda::naming;
use crate::cuda::tree::{FunctionId, Kind, Program};

#[derive(Default)]
pub struct Versions {
    /// The versions that calls have asked for, by the original and by whether they are masked.
    requests: FxHashMap<(FunctionId, bool), Version>,
}

pub struct Version {
    pub original: FunctionId,
    /// The function that gets the rewritten body. That is the original itself, unless the version is masked.
    pub id: FunctionId,
    /// Whether it has one more parameter, which says whether the thread is active.
    pub is_masked: bool,
    /// The worst variance that any call gives each parameter.
    pub parameters: Vec<Variance>,
}

impl Versions {
    /// Notes a call with such arguments, and returns the function that it must go to.
    pub fn request(
        &mut self,
        program: &mut Program,
        original: FunctionId,
        is_masked: bool,
        arguments: &[Variance],
    ) -> FunctionId {
        let entry = self.requests.entry((original, is_masked));
        let version = entry.or_insert_with(|| Version {
            original,
            id: if is_masked {
                add_masked_copy(program, original)
            } else {
                original
            },
            is_masked,
            parameters: arguments.to_vec(),
        });
        for (parameter, &argument) in version.parameters.iter_mut().zip(arguments) {
            *parameter = argument.max(*parameter);
        }
        version.id
    }

    /// Removes the requested versions of a function. The masked one comes first, since it is made from the original,
    /// which the other replaces.
    pub fn take(&mut self, original: FunctionId) -> Vec<Version> {
        let masked = self.requests.remove(&(original, true));
        let unmasked = self.requests.remove(&(original, false));
        masked.into_iter().chain(unmasked).collect()
    }
}

fn add_masked_copy(program: &mut Program, original: FunctionId) -> FunctionId {
    let mut masked = program.functions[original].clone();
    masked.name = naming::encoded("m", "") + &masked.name;
    let is_active = program.names.variable("is_active", Kind::Bool.into());
    masked.parameters.push(is_active);
    program.functions.push(masked)
}
