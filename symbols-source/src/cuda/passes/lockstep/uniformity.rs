//! Finds out which jumps all threads take together, and where some threads may be inactive.
//!
//! A uniform statement is run by all threads, active or not. So its variables stay the same in all of them, and a uniform
//! jump can be a real one. Every other statement is guarded, and every other jump only sets `resume`. A label is *pending*
//! from such a jump until the walk gets there, and from the head of each loop that the jump leaves. Then:
//!
//! - An item is *partial* while any label is pending, since some threads may be inactive.
//! - A jump that would lead past a pending label is not uniform, since the threads that wait there would miss it.
//! - A variable is not uniform if it is written while a label in its scope is pending, since the threads that wait there
//!   must find their old value.
//!
//! PoCL miscompiles many functions in which a jump leads past a barrier, or a loop with a barrier has several exits. So
//! in a function that is written anew, no such jump is a real one, however uniform it is.
//!
//! Everything starts as uniform, and the list is walked until nothing gets worse.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::dependence::{Dependence, Facts, Variance};
use super::list::{Flat, Item, Jump};
use super::loops::{self, LoopSpan, Positions};
use crate::cuda::tree::{Expr, Function, Variable};

/// After this many walks nothing counts as uniform any more, which keeps the time linear. Real code takes a few.
const MOST_WALKS: usize = 16;

/// Which uniform jumps may be real ones.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RealJumps {
    All,
    /// The jumps that lead past no collective and out of no loop, and the last test of a loop that has no other exit.
    Safe,
}

/// How a function is called.
pub struct Entry {
    /// Each parameter, with the worst variance that a call gives it.
    pub parameters: Vec<(Rc<Variable>, Variance)>,
    /// Whether some threads may be inactive from the start.
    pub is_masked: bool,
}

impl Entry {
    pub fn new(function: &Function, arguments: &[Variance], is_masked: bool) -> Self {
        let parameters = function.parameters.iter().cloned();
        Self {
            parameters: parameters.zip(arguments.iter().copied()).collect(),
            is_masked,
        }
    }
}

pub struct Analysis {
    pub positions: Positions,
    /// The verdict on each item.
    pub verdicts: Vec<Verdict>,
    /// The verdict on each loop, by the position of its head.
    pub loops: FxHashMap<usize, LoopVerdict>,
    /// Whether some threads may be inactive at some collective.
    pub has_partial_collective: bool,
    variables: FxHashMap<Rc<str>, Variance>,
}

#[derive(Clone, Copy, Default)]
pub struct Verdict {
    /// Whether some threads may be inactive at the item.
    pub is_partial: bool,
    pub variance: Variance,
}

#[derive(Clone, Copy, Default)]
pub struct LoopVerdict {
    pub has_collective: bool,
    /// The nearest label after the loop for which a thread can leave it by itself.
    pub pending_exit: Option<usize>,
    /// Whether a thread can jump into it from outside.
    pub is_entered: bool,
    /// The farthest label that is pending at its head.
    pub farthest_pending: Option<usize>,
}

impl Analysis {
    /// The variances of the arguments of the collective at this position.
    pub fn variances_of_operands(
        &self,
        call: &Expr,
        position: usize,
        facts: &Facts,
    ) -> Vec<Variance> {
        call.operands
            .iter()
            .map(|operand| self.variance_of(&facts.of_expression(operand), position))
            .collect()
    }

    /// The variance of something that the item at this position evaluates.
    fn variance_of(&self, dependence: &Dependence, position: usize) -> Variance {
        if dependence.is_risky && self.verdicts[position].is_partial {
            return Variance::Varying;
        }
        let of_variables = dependence
            .named
            .iter()
            .filter_map(|name| self.variables.get(name));
        of_variables.fold(dependence.variance, |worst, &variance| worst.max(variance))
    }
}

pub fn analyze(flat: &Flat, entry: &Entry, real_jumps: RealJumps, facts: &Facts) -> Analysis {
    let items = &flat.items[..];
    let positions = Positions::new(items);
    let mut walker = Walker {
        items,
        dependences: items
            .iter()
            .map(|item| dependence_of(item, facts))
            .collect(),
        scope_ends: scope_ends(flat, &entry.parameters, &positions),
        analysis: Analysis {
            positions,
            verdicts: vec![Verdict::default(); items.len()],
            loops: FxHashMap::default(),
            has_partial_collective: false,
            variables: initial_variances(flat, entry),
        },
        next_collectives: next_collectives(items),
        is_masked: entry.is_masked,
        real_jumps,
        has_changed: true,
    };
    let mut walks = 0;
    while walker.has_changed {
        walker.has_changed = false;
        walker.walk(walks >= MOST_WALKS);
        walks += 1;
    }
    walker.analysis
}

/// The variances that are known before any walk. The result varies, and so does a variable whose address is taken.
fn initial_variances(flat: &Flat, entry: &Entry) -> FxHashMap<Rc<str>, Variance> {
    let mut variances = FxHashMap::default();
    for (parameter, variance) in &entry.parameters {
        variances.insert(parameter.name.clone(), *variance);
    }
    if let Some(result) = &flat.result {
        variances.insert(result.name.clone(), Variance::Varying);
    }
    let mut note_addresses = |expr: &Expr| {
        for variable in expr.addressed_variables() {
            variances.insert(variable.name.clone(), Variance::Varying);
        }
    };
    for item in &flat.items {
        match item {
            Item::Plain(statement, _) => statement.visit_expressions(&mut note_addresses),
            Item::Collective(expr, _)
            | Item::Jump(Jump {
                test: Some(expr), ..
            }) => expr.visit(&mut note_addresses),
            _ => {}
        }
    }
    variances
}

/// For each position, the position of the first collective from there on.
fn next_collectives(items: &[Item]) -> Vec<usize> {
    let mut next = vec![usize::MAX; items.len() + 1];
    for (position, item) in items.iter().enumerate().rev() {
        next[position] = if let Item::Collective(..) = item {
            position
        } else {
            next[position + 1]
        };
    }
    next
}

fn dependence_of(item: &Item, facts: &Facts) -> Dependence {
    match item {
        Item::Plain(statement, exits) if exits.is_empty() => facts.of_statement(statement),
        Item::Plain(statement, _) => Dependence {
            variance: Variance::Varying,
            ..facts.of_statement(statement)
        },
        Item::Jump(Jump {
            test: Some(test), ..
        }) => facts.of_expression(test),
        Item::Collective(call, result) => {
            let mut own = facts.of_expression(call);
            if let Some(result) = result {
                own.written.push(result.name.clone());
            }
            own
        }
        _ => Dependence::default(),
    }
}

/// For each variable, the position after the last statement that can name it.
fn scope_ends(
    flat: &Flat,
    parameters: &[(Rc<Variable>, Variance)],
    positions: &Positions,
) -> FxHashMap<Rc<str>, usize> {
    let mut after_last_statement = Vec::new();
    let mut after = 0;
    for (position, item) in flat.items.iter().enumerate() {
        after_last_statement.push(after);
        if !matches!(item, Item::Label(_)) {
            after = position + 1;
        }
    }
    let mut ends = FxHashMap::default();
    for local in &flat.locals {
        let end = after_last_statement[positions.labels[&local.scope_end]];
        ends.insert(local.variable.name.clone(), end);
    }
    for (parameter, _) in parameters {
        ends.insert(parameter.name.clone(), after);
    }
    ends
}

struct Walker<'a> {
    items: &'a [Item],
    dependences: Vec<Dependence>,
    scope_ends: FxHashMap<Rc<str>, usize>,
    analysis: Analysis,
    next_collectives: Vec<usize>,
    is_masked: bool,
    real_jumps: RealJumps,
    has_changed: bool,
}

/// What one walk knows at the item that it has come to.
#[derive(Default)]
struct Walk {
    /// The positions of the pending labels.
    pending: BTreeSet<usize>,
    /// The loops around the item, outermost first.
    open_loops: Vec<LoopSpan>,
    /// Nothing in front of this position is uniform.
    varying_until: usize,
}

impl Walker<'_> {
    fn walk(&mut self, gives_up: bool) {
        let mut walk = Walk::default();
        if self.is_masked {
            walk.pending.insert(self.items.len() - 1);
        }
        if gives_up {
            walk.varying_until = self.items.len();
        }
        for (position, item) in self.items.iter().enumerate() {
            walk.pending.remove(&position);
            if let Item::Head { is_sweep } = *item
                && let Some(span) = self.analysis.positions.loops[position]
            {
                self.enter_loop(&mut walk, span, is_sweep);
            }
            let variance = self.judge(&walk, position);
            self.raise_variables(position, variance);
            if variance == Variance::Varying {
                for target in item.targets() {
                    let target = self.analysis.positions.labels[target];
                    walk.pending.insert(target);
                    self.note_exit(&walk.open_loops, target);
                }
            }
            if let Item::Repeat = item {
                walk.open_loops.pop();
            }
        }
    }

    fn enter_loop(&mut self, walk: &mut Walk, span: LoopSpan, is_sweep: bool) {
        let own = self.analysis.loops.entry(span.head).or_default();
        own.is_entered = walk.pending.first().is_some_and(|&label| label < span.end);
        own.has_collective = self.next_collectives[span.head] < span.end;
        own.farthest_pending = walk.pending.last().copied();
        // A thread may have left in an earlier round.
        walk.pending.extend(own.pending_exit);
        // The threads do not go round such a loop together.
        if is_sweep || !own.has_collective {
            walk.varying_until = walk.varying_until.max(span.end);
        }
        walk.open_loops.push(span);
    }

    /// Writes the verdict on the item at this position, and returns its variance.
    fn judge(&mut self, walk: &Walk, position: usize) -> Variance {
        let nearest = walk.pending.first().copied();
        self.analysis.verdicts[position].is_partial = nearest.is_some();
        if nearest.is_some() && matches!(self.items[position], Item::Collective(..)) {
            self.analysis.has_partial_collective = true;
        }
        let variance = if position < walk.varying_until {
            Variance::Varying
        } else {
            self.variance(position, nearest)
        };
        self.analysis.verdicts[position].variance = variance;
        variance
    }

    /// The variance of the item at this position. `nearest` is the position of the first pending label.
    fn variance(&self, position: usize, nearest: Option<usize>) -> Variance {
        let positions = &self.analysis.positions;
        let dependence = &self.dependences[position];
        let is_pending_before = |end: usize| nearest.is_some_and(|label| label < end);
        let spoils_variable = dependence.written.iter().any(|name| {
            self.scope_ends
                .get(name)
                .is_some_and(|&end| is_pending_before(end))
        });
        let cannot_be_real = self.items[position].targets().iter().any(|target| {
            let target = positions.labels[target];
            let enters_loop = positions.loops[target].is_some_and(|own| own.head > position);
            is_pending_before(target)
                || enters_loop
                || (self.real_jumps == RealJumps::Safe && !self.is_safe(position, target))
        });
        if spoils_variable || cannot_be_real {
            Variance::Varying
        } else {
            self.analysis.variance_of(dependence, position)
        }
    }

    /// Whether [`RealJumps::Safe`] allows a real jump between these positions.
    fn is_safe(&self, position: usize, target: usize) -> bool {
        match self.analysis.positions.loops[position] {
            Some(LoopSpan { head, end }) if end < target => {
                let own = self.analysis.loops[&head];
                loops::last_test(self.items, position).is_some()
                    && own.pending_exit.is_none()
                    && !own.is_entered
            }
            _ => target <= self.next_collectives[position],
        }
    }

    fn raise_variables(&mut self, position: usize, variance: Variance) {
        for name in &self.dependences[position].written {
            let known = self.analysis.variables.entry(name.clone()).or_default();
            self.has_changed |= variance > *known;
            *known = variance.max(*known);
        }
    }

    /// Notes a jump by some threads in each loop that it leaves.
    fn note_exit(&mut self, open_loops: &[LoopSpan], target: usize) {
        for left in open_loops.iter().rev().take_while(|own| own.end < target) {
            let own = self.analysis.loops.entry(left.head).or_default();
            if own.pending_exit.is_none_or(|known| target < known) {
                own.pending_exit = Some(target);
                self.has_changed = true;
            }
        }
    }
}
