//! The state that `#pragma pack` is in at each token.

use crate::literal;
use crate::preprocess::Directive;
use crate::syntax::{Alignment, At};

/// Each change, with the token that it comes before. `Bytes` is the most that a member is aligned to.
pub struct Packing(Vec<(At, Alignment)>);

impl Packing {
    pub fn new(directives: &[Directive]) -> Self {
        let (mut changes, mut stack, mut current) = (Vec::new(), Vec::new(), Alignment::Natural);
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

/// `None` for a form that is not understood.
fn apply<'a>(
    words: &[&'a str],
    current: Alignment,
    stack: &mut Vec<(Option<&'a str>, Alignment)>,
) -> Option<Alignment> {
    let (words, given) = match words
        .split_last()
        .and_then(|(last, rest)| Some((rest, literal::integer(last)?.value)))
    {
        Some((rest, 0)) => (rest, Some(Alignment::Natural)),
        Some((rest, bytes @ (1 | 2 | 4 | 8 | 16))) => (rest, Some(Alignment::Bytes(bytes as u32))),
        Some(_) => return None,
        None => (words, None),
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
            stack.drain(depth..).next()?.1
        }
        _ => return None,
    };
    Some(given.unwrap_or(kept))
}
