//! Lets serde read the few fixed strings that a plan holds as `&'static str`.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Deserializer};

/// Under this name, serde does not try to borrow the string from its input.
pub type FixedStr = &'static str;

/// Makes a string live for ever. Each different one is leaked only once.
fn intern(text: String) -> FixedStr {
    static KNOWN: Mutex<BTreeSet<FixedStr>> = Mutex::new(BTreeSet::new());
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(&own) = known.get(text.as_str()) {
        return own;
    }
    let own = text.leak();
    known.insert(own);
    own
}

pub fn one<'de, D: Deserializer<'de>>(from: D) -> Result<FixedStr, D::Error> {
    String::deserialize(from).map(intern)
}

pub fn many<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<FixedStr>, D::Error> {
    Ok(Vec::deserialize(from)?.into_iter().map(intern).collect())
}
