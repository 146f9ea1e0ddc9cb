//! CUDA's `__device__` and `__constant__`. The parser sees both as `__global`.

use std::collections::BTreeMap;

use crate::preprocess::Preprocessed;

/// The tokens that were renamed, each with whether it was `__constant__`.
pub type Markers = BTreeMap<usize, bool>;

pub fn rename_markers(Preprocessed { tokens, names, .. }: &mut Preprocessed) -> Markers {
    let (device, constant) = (names.find("__device__"), names.find("__constant__"));
    let mut markers = Markers::new();
    if device.or(constant).is_some() {
        let global = names.word("__global");
        for (at, token) in
            tokens.iter_mut().enumerate().filter(|(_, token)| [device, constant].contains(&Some(token.name)))
        {
            markers.insert(at, constant == Some(token.name));
            token.name = global;
        }
    }
    markers
}
