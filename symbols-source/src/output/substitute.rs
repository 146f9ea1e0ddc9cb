//! Replaces bytes of a finished text, to make a variant of it. Each list here is in order, and no two in one overlap.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// What a variant has in place of some bytes. If there are none, the text is inserted there.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Substitution {
    pub bytes: Range<usize>,
    pub text: String,
}

pub fn apply(substitutions: &[Substitution], text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut copied_bytes = 0;
    for substitution in substitutions {
        out += &text[copied_bytes..substitution.bytes.start];
        out += &substitution.text;
        copied_bytes = substitution.bytes.end;
    }
    out + &text[copied_bytes..]
}

/// Moves `pending` to where their bytes are once `applied` have been applied. One whose bytes are replaced is dropped.
pub fn rebase(pending: &[Substitution], applied: &[Substitution]) -> Vec<Substitution> {
    let mut applied = applied.iter().peekable();
    let mut added_bytes = 0;
    let mut removed_bytes = 0;
    let mut moved = Vec::new();
    for Substitution { bytes, text } in pending {
        while let Some(earlier) = applied.next_if(|it| it.bytes.end <= bytes.start) {
            added_bytes += earlier.text.len();
            removed_bytes += earlier.bytes.len();
        }
        let is_replaced = applied.peek().is_some_and(|it| it.bytes.start < bytes.end);
        if !is_replaced {
            let start = bytes.start + added_bytes - removed_bytes;
            moved.push(Substitution {
                bytes: start..start + bytes.len(),
                text: text.clone(),
            });
        }
    }
    moved
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn substitutions_follow_their_bytes_through_others() {
        let put = |bytes, text: &str| Substitution {
            bytes,
            text: text.to_owned(),
        };
        let first = [put(0..0, "// "), put(2..5, "")];
        let second = [
            put(1..2, "B"),
            put(2..3, "C"),
            put(4..5, "E"),
            put(5..6, "FF"),
        ];
        let text = apply(&first, "abcdefg");
        assert_eq!(text, "// abfg");
        assert_eq!(apply(&rebase(&second, &first), &text), "// aBFFg");
    }
}
