//! The form of the cache's files, and of the layer's binaries.
//!
//! | Bytes | Hold |
//! |---|---|
//! | 8 | The mark |
//! | 16 | The identity: a hash of what the contents were made for |
//! | any | The contents, as postcard writes them |
//! | 16 | A hash of all that is before it |
//! | 8 | The mark again, so that bytes that are damaged at one end are still known to be ours |
//!
//! The mark comes first because some drivers accept their own binary with anything after it. Without the layer, they
//! must refuse this one.

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_128;

const MARK: &[u8; 8] = b"\x89SYMBOLS";

/// Why bytes cannot be opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// They are not what [`seal`] wrote.
    Damaged,
    /// They were sealed with another identity.
    Foreign,
}

/// Whether the bytes look as if [`seal`] wrote them, even if they have been damaged since.
pub fn has_mark(bytes: &[u8]) -> bool {
    let is_cut_short = !bytes.is_empty() && MARK.starts_with(bytes);
    bytes.starts_with(MARK) || bytes.ends_with(MARK) || is_cut_short
}

/// Writes the contents in the form that the module describes.
pub fn seal(contents: &impl Serialize, identity: u128) -> postcard::Result<Vec<u8>> {
    let start = [&MARK[..], &identity.to_le_bytes()].concat();
    let mut bytes = postcard::to_io(contents, start)?;
    bytes.extend(xxh3_128(&bytes).to_le_bytes());
    bytes.extend(MARK);
    Ok(bytes)
}

/// Reads the contents back.
pub fn open<T: DeserializeOwned>(bytes: &[u8], identity: u128) -> Result<T, Flaw> {
    let (hashed, hash) = bytes
        .strip_suffix(MARK)
        .and_then(<[u8]>::split_last_chunk)
        .ok_or(Flaw::Damaged)?;
    if xxh3_128(hashed).to_le_bytes() != *hash {
        return Err(Flaw::Damaged);
    }
    let (made_for, contents) = hashed
        .strip_prefix(MARK)
        .and_then(<[u8]>::split_first_chunk)
        .ok_or(Flaw::Damaged)?;
    if *made_for != identity.to_le_bytes() {
        return Err(Flaw::Foreign);
    }
    postcard::from_bytes(contents).map_err(|_| Flaw::Damaged)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_damage_and_any_other_identity_is_noticed() {
        let good = seal(&"contents", 7).unwrap();
        assert_eq!(open(&good, 7), Ok("contents".to_owned()));
        assert_eq!(open::<String>(&good, 8), Err(Flaw::Foreign));
        for at in 0..good.len() {
            let mut flipped = good.clone();
            flipped[at] ^= 1;
            for damaged in [&flipped[..], &good[..at]] {
                assert_eq!(open::<String>(damaged, 7), Err(Flaw::Damaged));
            }
        }
    }
}
