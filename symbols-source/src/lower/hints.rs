//! Pragmas about the loop that follows, such as `#pragma unroll N`. They are text, and change no result.

use rustc_hash::FxHashMap;

use crate::emit::Edits;
use crate::literal::quote;
use crate::plan::{Fate, Plan};
use crate::preprocess::Directive;
use crate::syntax::{At, Item, Module, Span, Value};

pub struct Hints<'a> {
    module: &'a Module,
    /// The variables that the driver no longer has, each with its value if that is an integer.
    taken: FxHashMap<&'a str, Option<i128>>,
}

pub fn is_hint(directive: &Directive) -> bool {
    let words: Vec<_> = directive.text.split([' ', '(']).skip(1).take(2).collect();
    matches!(
        words[..],
        [
            "unroll"
                | "nounroll"
                | "unroll_and_jam"
                | "nounroll_and_jam"
                | "ivdep"
                | "ii"
                | "loop_coalesce",
            ..
        ] | ["clang", "loop"]
            | ["GCC", "unroll" | "nounroll"]
    )
}

impl<'a> Hints<'a> {
    pub fn new(module: &'a Module, plan: &Plan<'_>) -> Self {
        let mut taken = FxHashMap::default();
        for (id, variable) in module
            .variables
            .iter()
            .filter(|&(id, _)| plan.lifting.fates[id] != Fate::Kept)
        {
            let value = if let Some(Value::Integer(value, _)) = variable.value {
                Some(value)
            } else {
                None
            };
            let known = taken.entry(module.variable_name(id)).or_insert(value);
            *known = known.filter(|_| *known == value);
        }
        Self { module, taken }
    }

    fn within(&self, span: Span) -> impl Iterator<Item = (usize, &'a Directive)> {
        let all = &self.module.text.directives;
        let first = all.partition_point(|directive| directive.before < span.start as usize);
        (first..)
            .zip(&all[first..])
            .take_while(move |(_, it)| it.before < span.end as usize)
            .filter(|(_, it)| is_hint(it))
    }

    /// The hint with values for the variables that are gone. It is empty if one has no value.
    fn text(&self, hint: &Directive) -> String {
        let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
        let (head, operands) = hint.text.split_at(
            hint.text
                .match_indices([' ', '('])
                .nth(1)
                .map_or(hint.text.len(), |it| it.0),
        );
        let pieces = operands.split_inclusive(|c| !is_in_word(c)).map(|piece| {
            let word = piece.trim_end_matches(|c| !is_in_word(c));
            self.taken
                .get(word)
                .map_or(Some(piece.to_owned()), |&value| {
                    Some(format!("{}{}", value?, &piece[word.len()..]))
                })
        });
        pieces
            .collect::<Option<String>>()
            .map(|operands| format!("{head}{operands}"))
            .unwrap_or_default()
    }

    pub fn lower(&self, item: &Item, edits: &mut Edits) {
        for (index, hint) in self.within(item.span).filter(|_| !self.taken.is_empty()) {
            edits.replace_directive(index, self.text(hint));
        }
    }

    /// Takes away the hints before the token at `at`, and gives them in a form that can go anywhere.
    pub fn take(&self, at: At, edits: &mut Edits) -> String {
        let mut moved = String::new();
        for (index, hint) in self.within(Span::of(at)) {
            if !edits.remove_directive(index) {
                continue;
            }
            moved.extend(
                self.text(hint)
                    .strip_prefix("#pragma ")
                    .map(|text| format!("_Pragma({}) ", quote(text))),
            );
        }
        moved
    }
}
