//! Adds the hidden parameters to definitions and prototypes, and the matching arguments to calls.

use std::collections::BTreeSet;

use super::Rewriter;
use super::access::Effect;
use super::spelling::Spelling;
use super::uses::Use;
use crate::builtins::is_builtin_function;
use crate::names::n;
use crate::parse::{Function, Target};
use crate::plan::Hidden;

/// The hidden parameters that come after the user's.
pub fn trailing(function: &Function, needs: &BTreeSet<Hidden>) -> impl Iterator<Item = Hidden> {
    needs.iter().copied().filter(|&hidden| !(function.is_kernel && hidden == Hidden::Struct))
}

fn is_changed(function: &Function, needs: &BTreeSet<Hidden>) -> bool {
    function.is_kernel || !needs.is_empty()
}

impl Rewriter<'_> {
    /// Adds to the list at `open`. If `is_empty`, all that it holds is `void` or nothing.
    fn extend_list(
        &mut self,
        open: usize,
        is_empty: bool,
        id: usize,
        needs: &BTreeSet<Hidden>,
        spell: impl Fn(Hidden) -> String,
    ) {
        let (function, close) = (&self.unit.functions[id], self.unit.partner(open));
        let first = function.is_kernel.then(|| spell(Hidden::Struct));
        let last = trailing(function, needs).map(&spell);
        if is_empty {
            let list: Vec<_> = first.into_iter().chain(last).collect();
            self.edits.replace(open..close, format!("({}", list.join(", ")));
            return;
        }
        if let Some(first) = first {
            self.edits.insert_after(open, &format!("{first}, "));
        }
        for text in last {
            self.edits.insert_before(close, &format!(", {text}"));
        }
    }

    pub(super) fn add_parameters(&mut self, needs: &[BTreeSet<Hidden>], spelling: &Spelling<'_>) {
        for (id, function) in
            self.unit.functions.iter().enumerate().filter(|&(id, function)| is_changed(function, &needs[id]))
        {
            let name = self.unit.names.text(function.name);
            if function.is_overloadable && is_builtin_function(name) {
                let message = format!(
                    "this overload of the built-in `{name}` uses a device symbol, but its calls cannot be told from \
                     the built-in's; give it another name"
                );
                self.error(function.signatures[0].name_token, message);
            }
            for signature in &function.signatures {
                match signature.open {
                    Some(open) => {
                        self.extend_list(open, signature.parameters.is_empty(), id, &needs[id], |hidden| {
                            spelling.parameter(hidden)
                        });
                    }
                    None => self.error(
                        signature.name_token,
                        format!(
                            "`{name}` cannot reach device symbols if a typedef declares it; write out its parameters"
                        ),
                    ),
                }
            }
        }
    }

    pub(super) fn add_arguments(&mut self, needs: &[BTreeSet<Hidden>], spelling: &Spelling<'_>) {
        let unit = self.unit;
        for reference in &unit.references {
            let Target::Function(id) = reference.target else { continue };
            let (function, name) = (&unit.functions[id], unit.text(reference.token));
            if !is_changed(function, &needs[id]) {
                continue;
            }
            let open = unit.with_parentheses(reference.token..reference.token + 1).end;
            if unit.name(open) != n::LPAREN {
                let message =
                    format!("`{name}` cannot reach device symbols through a pointer or attribute; call it by name");
                self.error(reference.token, message);
                continue;
            }
            // The driver's message would count the hidden arguments.
            let given = unit.list(open).len();
            if !function.signatures.iter().any(|signature| signature.parameters.len() == given) {
                let wanted = function.signatures[0].parameters.len();
                let (amount, plural) =
                    (if given < wanted { "few" } else { "many" }, if wanted == 1 { "" } else { "s" });
                self.error(
                    reference.token,
                    format!("too {amount} arguments: `{name}` takes {wanted} argument{plural}, but was given {given}"),
                );
            }
            self.extend_list(open, given == 0, id, &needs[id], |hidden| {
                spelling.argument(hidden, reference.context.function.is_some())
            });
        }
    }

    /// A block can capture the hidden parameters only from an enclosing function, and a kernel that the device
    /// enqueues is out of the host's sight.
    pub(super) fn check_blocks(&mut self, uses: &[Use], needs: &[BTreeSet<Hidden>]) {
        let unit = self.unit;
        let enqueues = unit.references.iter().filter(|reference| {
            reference.target == Target::Undeclared && unit.text(reference.token) == "enqueue_kernel"
        });
        let enqueuers: BTreeSet<_> = enqueues.map(|reference| reference.context.function).chain([None]).collect();
        let direct =
            uses.iter().filter(|used| used.access.effect != Effect::None).map(|used| (used.name.start, used.context));
        let calls = unit.references.iter().filter_map(|reference| match reference.target {
            Target::Function(id) if !needs[id].is_empty() => Some((reference.token, reference.context)),
            _ => None,
        });
        for (token, context) in
            direct.chain(calls).filter(|(_, context)| context.in_block && enqueuers.contains(&context.function))
        {
            let block = if context.function.is_some() { "passed to `enqueue_kernel`" } else { "at file scope" };
            let message = format!(
                "a block {block} cannot reach device symbols, which `{}` needs; give the block the value or a pointer in a variable",
                unit.text(token)
            );
            self.error(token, message);
        }
    }
}
