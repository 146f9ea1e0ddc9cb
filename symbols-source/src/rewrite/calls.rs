//! Adds the hidden parameters to definitions and prototypes, and the matching arguments to calls.

use std::collections::{BTreeMap, BTreeSet};

use super::Rewriter;
use super::access::Effect;
use super::passing::is_aggregate;
use super::signatures::Signatures;
use super::spelling::Spelling;
use super::uses::Use;
use crate::builtins::is_builtin_function;
use crate::names::n;
use crate::parse::{Function, Signature, Target};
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

    pub(super) fn add_parameters(&mut self, signatures: &Signatures, spelling: &Spelling<'_>) {
        let needs = &signatures.needs;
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
            let declare = |&hidden: &Hidden| {
                (hidden, spelling.parameter(hidden, function.is_kernel, self.qualifiers(signatures, id, hidden)))
            };
            let parameters: BTreeMap<_, _> = needs[id].iter().chain([&Hidden::Struct]).map(declare).collect();
            for signature in &function.signatures {
                if !function.is_kernel {
                    self.add_helper_specifiers(function, signature, &needs[id]);
                }
                match signature.open {
                    Some(open) => {
                        self.extend_list(open, signature.parameters.is_empty(), id, &needs[id], |hidden| {
                            parameters[&hidden].clone()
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

    fn add_helper_specifiers(&mut self, helper: &Function, signature: &Signature, needs: &BTreeSet<Hidden>) {
        // A pointer to a kernel's argument must vanish, or the argument is copied for each work-item.
        if !helper.is_noinline
            && needs.iter().any(|hidden| matches!(hidden, Hidden::Value(slot) if is_aggregate(&self.slots[*slot].ty)))
        {
            self.edits.insert_before(signature.first_token, "__attribute__((always_inline)) ");
        }
        // rusticl aborts on a sampler parameter of a function that is not `static`.
        let has_linkage = |other: &Signature| {
            (other.first_token..other.name_token).any(|at| matches!(self.unit.text(at), "static" | "extern"))
        };
        let is_old = self.input.options.standard().is_some_and(|standard| standard < "CL1.2");
        if needs.iter().any(|hidden| matches!(hidden, Hidden::Sampler(_)))
            && !is_old
            && !helper.signatures.iter().any(has_linkage)
        {
            self.edits.insert_before(signature.first_token, "static ");
        }
    }

    pub(super) fn add_arguments(&mut self, needs: &[BTreeSet<Hidden>], spelling: &Spelling<'_>) {
        let unit = self.unit;
        let arities =
            |function: &Function| function.signatures.iter().map(|signature| signature.parameters.len()).collect();
        let arities: Vec<BTreeSet<_>> = unit.functions.iter().map(arities).collect();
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
            if !arities[id].contains(&given) {
                let wanted = function.signatures[0].parameters.len();
                let (amount, plural) =
                    (if given < wanted { "few" } else { "many" }, if wanted == 1 { "" } else { "s" });
                self.error(
                    reference.token,
                    format!("too {amount} arguments: `{name}` takes {wanted} argument{plural}, but was given {given}"),
                );
            }
            self.extend_list(open, given == 0, id, &needs[id], |hidden| match reference.context.function {
                Some(caller) => spelling.argument(hidden, unit.functions[caller].is_kernel, function.is_kernel),
                None => spelling.placeholder(hidden),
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
