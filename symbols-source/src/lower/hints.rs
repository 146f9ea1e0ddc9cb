//! Pragmas about the loop that follows, such as `#pragma unroll N`. They change no result.
//!
//! A hint is plain text, so this file keeps it valid when the variables that it names are taken from the driver, or when
//! an edit goes between it and its loop.

use rustc_hash::FxHashMap;

use crate::output::emit::Edits;
use crate::plan::{Fate, Plan};
use crate::preprocess::Directive;
use crate::syntax::{At, ExprId, ExprKind, Item, Module, Span, StatementKind, Value};
use crate::text::literal::quote;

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

/// The headers of the item's loops that name only constants, and the counters of such loops.
fn fixed_headers(module: &Module, item: &Item) -> Vec<Span> {
    let statements = &module.statements[item.statements];
    // A loop's body is the longest other statement that ends where the loop does.
    let header = |whole: Span| {
        let spans = statements.iter().map(|it| it.span);
        let ends = spans.filter(|it| it.start > whole.start && it.end == whole.end);
        Span::new(
            whole.start,
            ends.map(|it| it.start).min().unwrap_or(whole.end),
        )
    };
    let loops = statements
        .iter()
        .filter(|it| matches!(it.kind, StatementKind::Loop(_)));
    let mut headers: Vec<_> = loops.map(|it| header(it.span)).collect();
    headers.sort_by_key(|header| header.start);
    let mut fixed: Vec<Span> = Vec::new();
    for header in headers {
        let is_known = |id: ExprId| match module[id].kind {
            ExprKind::Variable(variable, _) => {
                let variable = &module.variables[variable];
                let declared = module.declarators[variable.declarator].span;
                variable.value.is_some()
                    || fixed
                        .iter()
                        .chain([&header])
                        .any(|it| it.contains(declared))
            }
            ExprKind::Call { .. } | ExprKind::Slot(_) | ExprKind::State { .. } => false,
            _ => true,
        };
        let mut inside = item
            .expressions
            .ids()
            .filter(|&id| header.contains(module[id].span));
        if inside.all(is_known) {
            fixed.push(header);
        }
    }
    fixed
}

impl<'a> Hints<'a> {
    pub fn new(module: &'a Module, plan: &Plan<'_>) -> Self {
        let mut taken = FxHashMap::default();
        for (id, variable) in module.variables.iter() {
            if plan.lifting.fates[id] == Fate::Kept {
                continue;
            }
            let value = match variable.value {
                Some(Value::Integer(value, _)) => Some(value),
                _ => None,
            };
            // Variables that share a name have a value here only if they agree on it.
            let known = taken.entry(module.variable_name(id)).or_insert(value);
            if *known != value {
                *known = None;
            }
        }
        Self { module, taken }
    }

    /// The hints in front of the tokens of `span`, each with its position among the directives.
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
        let is_separator = |c: char| !c.is_alphanumeric() && c != '_';
        // The operands come after `#pragma` and the hint's own name.
        let end_of_name = hint.text.match_indices([' ', '(']).nth(1);
        let (head, operands) = hint
            .text
            .split_at(end_of_name.map_or(hint.text.len(), |(at, _)| at));
        let mut text = head.to_owned();
        for piece in operands.split_inclusive(is_separator) {
            let word = piece.trim_end_matches(is_separator);
            match self.taken.get(word) {
                None => text += piece,
                Some(Some(value)) => text += &format!("{value}{}", &piece[word.len()..]),
                Some(None) => return String::new(),
            }
        }
        text
    }

    pub fn lower(&self, item: &Item, edits: &mut Edits) {
        if self.taken.is_empty() {
            return;
        }
        for (index, hint) in self.within(item.span) {
            edits.replace_directive(index, self.text(hint));
        }
    }

    /// Takes away each request to unroll a whole loop whose length the source does not fix.
    ///
    /// Once a frozen value gives the length, a driver would obey it however long the loop is, and PoCL then crashes.
    pub fn limit_unrolling(&self, item: &Item, edits: &mut Edits) {
        let is_unbounded = |hint: &Directive| {
            let words: Vec<_> = hint.text.split([' ', '(', ')']).skip(1).collect();
            words == ["unroll"] || words.contains(&"full") || words.contains(&"enable")
        };
        let mut hints = self
            .within(item.span)
            .filter(|(_, hint)| is_unbounded(hint))
            .peekable();
        if hints.peek().is_none() {
            return;
        }
        let fixed = fixed_headers(self.module, item);
        for (index, hint) in hints {
            if !fixed
                .iter()
                .any(|header| header.start as usize == hint.before)
            {
                edits.remove_directive(index);
            }
        }
    }

    /// Takes away the hints before the token at `at`, and gives them in a form that can go anywhere.
    pub fn take(&self, at: At, edits: &mut Edits) -> String {
        let mut moved = String::new();
        for (index, hint) in self.within(Span::of(at)) {
            let was_there = edits.remove_directive(index);
            if was_there && let Some(text) = self.text(hint).strip_prefix("#pragma ") {
                moved += &format!("_Pragma({}) ", quote(text));
            }
        }
        moved
    }
}
