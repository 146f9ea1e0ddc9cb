//! The state that `#pragma pack` is in at each token.

use crate::preprocess::Directive;
use crate::syntax::{Alignment, At};
use crate::text::literal;

/// Each change, with the token that it comes before. `Bytes` is the most that a member is aligned to.
pub struct Packing(Vec<(At, Alignment)>);

impl Packing {
    pub fn new(directives: &[Directive]) -> Self {
        let mut changes = Vec::new();
        let mut stack = Vec::new();
        let mut current = Alignment::Natural;
        for directive in directives {
            let Some(rest) = directive.text.strip_prefix("#pragma pack").map(str::trim) else {
                continue;
            };
            let Some(inside) = rest
                .strip_prefix('(')
                .and_then(|rest| rest.strip_suffix(')'))
            else {
                continue;
            };
            let words: Vec<_> = inside.split(',').map(str::trim).collect();
            current = apply(&words, current, &mut stack).unwrap_or(Alignment::Unknown);
            changes.push((directive.before as At, current));
        }
        Self(changes)
    }

    pub fn at(&self, token: At) -> Alignment {
        let earlier = &self.0[..self.0.partition_point(|&(before, _)| before <= token)];
        earlier
            .last()
            .map_or(Alignment::Natural, |&(_, packing)| packing)
    }
}

/// Carries out `#pragma pack(words)`, and returns the new state, or `None` for a form that is not understood.
fn apply<'a>(
    words: &[&'a str],
    current: Alignment,
    stack: &mut Vec<(Option<&'a str>, Alignment)>,
) -> Option<Alignment> {
    let given = match words.last().and_then(|last| literal::integer(last)) {
        Some(number) => Some(match number.value {
            0 => Alignment::Natural,
            bytes @ (1 | 2 | 4 | 8 | 16) => Alignment::Bytes(bytes as u32),
            _ => return None,
        }),
        None => None,
    };
    let words = if given.is_some() {
        &words[..words.len() - 1]
    } else {
        words
    };
    let kept = match *words {
        [] | ["show"] => current,
        [""] => Alignment::Natural,
        ["push"] | ["push", _] => {
            stack.push((words.get(1).copied(), current));
            current
        }
        ["pop"] => stack.pop().map_or(current, |(_, saved)| saved),
        ["pop", label] => {
            let depth = stack.iter().rposition(|&(other, _)| other == Some(label))?;
            let (_, saved) = stack[depth];
            stack.truncate(depth);
            saved
        }
        _ => return None,
    };
    Some(given.unwrap_or(kept))
}
