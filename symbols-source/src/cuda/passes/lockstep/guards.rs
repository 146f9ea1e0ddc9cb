//! Writes a list as statements again. What only active threads do gets a guard, and each loop gets the vote that it needs.
//!
//! `resume` is 0 in an active thread. In any other it is the number of the label at which the thread becomes active again.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::dependence::{Facts, Variance};
use super::list::{Flat, Item, Jump, LabelName};
use super::loops;
use super::pass::Pass;
use super::uniformity::Analysis;
use crate::cuda::tree::{
    Expr, ExprKind, Kind, Loop, Stmt, StmtKind, Storage, Support, Type, Variable,
};
use crate::layout::Scalar;
use crate::syntax::Value;
use crate::text::names::n;

/// The function's new body. `is_active` is the parameter that a masked version has.
pub fn write(
    pass: &mut Pass<'_>,
    flat: &Flat,
    analysis: &Analysis,
    is_active: Option<&Rc<Variable>>,
) -> Vec<Stmt> {
    let is_sweep = |item: &Item| matches!(item, Item::Head { is_sweep: true });
    let has_sweep = flat.items.iter().any(is_sweep);
    let device = pass.settings.environment.device;
    // An optimiser that can follow `resume` through a sweep turns the guards into jumps, which rusticl's then miscompiles.
    let resume_type = Type {
        is_volatile: device.misfollows_guards && has_sweep,
        ..Scalar::UInt.into()
    };
    let resume = pass.program.names.variable("resume", resume_type);
    let needs_guards = !is_harmless_throughout(flat, analysis, pass.facts);
    let mut writer = GuardWriter {
        needs_guards,
        pass,
        analysis,
        resume,
        temporaries: Vec::new(),
        out: Vec::new(),
        guarded: Vec::new(),
        outer: Vec::new(),
        real_targets: FxHashSet::default(),
        numbers: FxHashMap::default(),
    };
    for position in 0..flat.items.len() - 1 {
        writer.item(flat, position);
    }
    writer.end_guard();
    // No thread needs to become active again at the end.
    if let Some(Item::Label(end)) = flat.items.last()
        && writer.real_targets.contains(end)
    {
        writer.out.push(Stmt::label(end));
    }
    let mut variables = variables(flat, &writer.temporaries);
    if has_sweep && device.mishandles_parked_pointers {
        make_pointers_volatile(&mut variables);
    }
    let mut body: Vec<_> = variables.iter().map(declaration).collect();
    body.push(Stmt::declare(&writer.resume, Some(first_resume(is_active))));
    body.extend(writer.out);
    if let Some(result) = &flat.result {
        body.push(StmtKind::Return(Some(Expr::variable(result))).into());
    }
    body
}

/// The first value of `resume`. A thread that is inactive from the start gets the number of no label.
fn first_resume(is_active: Option<&Rc<Variable>>) -> Expr {
    let Some(is_active) = is_active else {
        return Expr::int(0);
    };
    let never = Expr::constant(Value::Integer(u32::MAX.into(), Scalar::UInt));
    Expr::variable(is_active).select(Expr::int(0), never, Scalar::UInt.into())
}

/// The variables to declare at the start of the function.
fn variables(flat: &Flat, temporaries: &[Rc<Variable>]) -> Vec<Rc<Variable>> {
    let locals = flat.locals.iter().map(|local| &local.variable);
    // The copies of an unrolled loop's body share their variables.
    let mut declared = FxHashSet::default();
    let mut out = Vec::new();
    for variable in locals.chain(&flat.result).chain(temporaries) {
        if declared.insert(&variable.name) {
            out.push(variable.clone());
        }
    }
    out
}

/// Keeps the pointers in memory. Intel's runtime can miscompile a sweep in which a register takes a `local` variable's address.
fn make_pointers_volatile(variables: &mut [Rc<Variable>]) {
    for variable in variables {
        if matches!(variable.ty.kind, Kind::Pointer(_)) {
            Rc::make_mut(variable).ty.is_volatile = true;
        }
    }
}

/// Numbers and pointers start as zero. An inactive thread passes and returns variables that it has never set, and a
/// compiler may assume that no program does so.
fn declaration(variable: &Rc<Variable>) -> Stmt {
    let is_aggregate = matches!(variable.ty.kind, Kind::Array(..) | Kind::Record(_));
    Stmt::declare(variable, (!is_aggregate).then(|| Expr::zero(&variable.ty)))
}

struct GuardWriter<'a, 'p> {
    pass: &'a mut Pass<'p>,
    analysis: &'a Analysis,
    needs_guards: bool,
    resume: Rc<Variable>,
    temporaries: Vec<Rc<Variable>>,
    /// The statements of the innermost loop so far.
    out: Vec<Stmt>,
    /// The statements that follow `out` and share one guard.
    guarded: Vec<Stmt>,
    /// The statements of the function so far, and of each loop around the innermost.
    outer: Vec<Vec<Stmt>>,
    /// The labels that a real `goto` leads to.
    real_targets: FxHashSet<LabelName>,
    /// The number of each label that `resume` can hold.
    numbers: FxHashMap<LabelName, usize>,
}

impl GuardWriter<'_, '_> {
    fn is_active(&self) -> Expr {
        Expr::variable(&self.resume).negated()
    }

    fn end_guard(&mut self) {
        if !self.guarded.is_empty() {
            let guard = Stmt::when(self.is_active(), std::mem::take(&mut self.guarded));
            self.out.push(guard);
        }
    }

    fn for_all(&mut self, statement: Stmt) {
        self.end_guard();
        self.out.push(statement);
    }

    fn for_active(&mut self, statement: Stmt, position: usize) {
        if self.needs_guards && self.analysis.verdicts[position].is_partial {
            self.guarded.push(statement);
        } else {
            self.for_all(statement);
        }
    }

    fn temporary(&mut self, purpose: &str, ty: Type) -> Expr {
        let variable = self.pass.program.names.variable(purpose, ty);
        self.temporaries.push(variable.clone());
        Expr::variable(&variable)
    }

    /// The statement that makes a thread inactive up to a label.
    fn wait_for(&mut self, label: &LabelName) -> Stmt {
        let next = self.numbers.len() + 1;
        let number = *self.numbers.entry(label.clone()).or_insert(next);
        Stmt::set(&self.resume, Expr::int(number))
    }

    fn item(&mut self, flat: &Flat, position: usize) {
        let items = &flat.items;
        let is_uniform = self.analysis.verdicts[position].variance != Variance::Varying;
        match &items[position] {
            Item::Plain(statement, _) if is_uniform => self.for_all(statement.clone()),
            Item::Plain(statement, exits) if exits.is_empty() => {
                self.for_active(statement.clone(), position)
            }
            Item::Plain(statement, _) => {
                let after = self.pass.program.names.name("after");
                let mut leave = |label: &LabelName| {
                    StmtKind::Block(vec![self.wait_for(label), Stmt::goto(&after)]).into()
                };
                let statement = loops::replace_gotos(statement, &mut leave);
                self.for_active(statement, position);
                self.for_all(Stmt::label(&after));
            }
            // The jump's test becomes the loop's condition.
            Item::Jump(_) if is_uniform && loops::last_test(items, position).is_some() => {}
            Item::Jump(jump) if is_uniform => {
                self.real_targets.insert(jump.target.clone());
                self.for_all(conditionally(jump, Stmt::goto(&jump.target)));
            }
            Item::Jump(jump) => {
                let wait = self.wait_for(&jump.target);
                self.for_active(conditionally(jump, wait), position);
                self.end_guard();
            }
            Item::Label(label) => self.label(label),
            Item::Collective(call, result) => self.collective(call, result.as_ref(), position),
            Item::Head { .. } => {
                self.end_guard();
                self.outer.push(std::mem::take(&mut self.out));
            }
            Item::Repeat => self.repeat(flat, position),
        }
    }

    fn label(&mut self, label: &LabelName) {
        if self.real_targets.contains(label) {
            self.for_all(Stmt::label(label));
        }
        if let Some(&number) = self.numbers.get(label) {
            let is_here = Expr::variable(&self.resume).compare(n::EQ, Expr::int(number));
            let activate = Stmt::set(&self.resume, Expr::int(0));
            self.for_all(Stmt::when(is_here, vec![activate]));
        }
    }

    fn collective(&mut self, call: &Expr, result: Option<&Rc<Variable>>, position: usize) {
        let is_partial = self.analysis.verdicts[position].is_partial;
        let is_guarded = is_partial && self.needs_guards;
        let facts = self.pass.facts;
        let variances = self.analysis.variances_of_operands(call, position, facts);
        let mut arguments = Vec::new();
        for (operand, &variance) in call.operands.iter().zip(&variances) {
            if is_guarded && variance == Variance::Varying && !is_harmless(operand, facts) {
                // Only the active threads evaluate this operand, ahead of the call.
                let argument = self.temporary("argument", operand.ty.decayed());
                let evaluation = argument.clone().assign(operand.clone());
                self.guarded.push(evaluation.into());
                arguments.push(argument);
            } else {
                arguments.push(operand.clone());
            }
        }
        let is_active = if is_partial {
            self.is_active()
        } else {
            Expr::int(1)
        };
        let lowered = if let ExprKind::Call(callee) = call.kind {
            let Pass {
                program, versions, ..
            } = &mut *self.pass;
            let version = versions.request(program, callee, is_partial, &variances);
            if is_partial {
                arguments.push(is_active);
            }
            Expr::new(ExprKind::Call(version), arguments, call.ty.clone()).located(call.at)
        } else {
            self.pass
                .lower_primitive(call.with_operands(arguments), is_active)
        };
        match result {
            None => self.for_all(lowered.into()),
            Some(result) if !is_guarded => self.for_all(Stmt::set(result, lowered)),
            // A parked thread may still need what it got here in an earlier sweep.
            Some(result) => {
                let returned = self.temporary("returned", call.ty.decayed());
                self.for_all(returned.clone().assign(lowered).into());
                self.guarded.push(Stmt::set(result, returned));
            }
        }
    }

    fn repeat(&mut self, flat: &Flat, position: usize) {
        self.end_guard();
        let outer = self.outer.pop().unwrap_or_default();
        let body = std::mem::replace(&mut self.out, outer);
        let head = self.analysis.positions.loops[position].map_or(0, |own| own.head);
        let test = match self.loop_test(&flat.items, head, position) {
            LoopTest::OwnActivity => self.is_active(),
            LoopTest::Vote => self.vote(),
            LoopTest::Uniform(goes_on) => goes_on,
            LoopTest::UniformIfAnyIsActive(goes_on) => {
                let is_any_active = self.temporary("is_any_active", Kind::Bool.into());
                let vote_ahead = is_any_active.clone().assign(self.vote());
                self.out.push(vote_ahead.into());
                is_any_active.binary(n::AND, goes_on, Kind::Bool)
            }
        };
        let repeat = Loop {
            test: Some(test),
            step: None,
            body,
            tests_last: true,
            // rusticl aborts on `#pragma unroll` in front of such a loop.
            unroll: None,
        };
        self.out.push(StmtKind::Loop(repeat).into());
    }

    /// A call that says whether any thread of the block is active.
    fn vote(&self) -> Expr {
        self.pass
            .support_call(Support::Vote, vec![self.is_active()])
    }

    /// The test that the loop between these positions needs.
    fn loop_test(&self, items: &[Item], head: usize, end: usize) -> LoopTest {
        let Analysis {
            positions,
            verdicts,
            loops,
            ..
        } = self.analysis;
        let own = loops[&head];
        if !own.has_collective {
            return LoopTest::OwnActivity;
        }
        let variance = verdicts[end - 1].variance;
        let leaves = match loops::last_test(items, end - 1) {
            Some(leaves) if variance != Variance::Varying => leaves,
            _ => return LoopTest::Vote,
        };
        let goes_on = leaves.clone().negated();
        let exit = positions.labels[&items[end - 1].targets()[0]];
        let may_be_skipped_by_all = own.farthest_pending.is_some_and(|label| label > exit);
        if variance == Variance::Uniform && may_be_skipped_by_all {
            LoopTest::UniformIfAnyIsActive(goes_on)
        } else {
            LoopTest::Uniform(goes_on)
        }
    }
}

/// What decides whether a loop goes round again.
enum LoopTest {
    /// The loop has no collective, so each thread goes round while it is active.
    OwnActivity,
    /// All threads go round while any is active.
    Vote,
    /// The loop's own test, on which all threads agree.
    Uniform(Expr),
    /// The loop's own test, after one vote ahead of the loop. With no thread active, the branch that all have skipped may be what
    /// keeps the loop finite.
    UniformIfAnyIsActive(Expr),
}

fn conditionally(jump: &Jump, statement: Stmt) -> Stmt {
    match &jump.test {
        Some(test) => Stmt {
            at: test.at,
            ..Stmt::when(test.clone(), vec![statement])
        },
        None => statement,
    }
}

/// Whether a thread that is inactive from the start can run all of the function, as it can one that only sums by shuffles.
/// Its result is not used, and it still tells each collective that it is inactive. No thread can become inactive later,
/// since such a function has only uniform jumps.
fn is_harmless_throughout(flat: &Flat, analysis: &Analysis, facts: &Facts) -> bool {
    let is_harmless_item = |(position, item): (usize, &Item)| match item {
        Item::Label(_) => true,
        Item::Jump(_) => analysis.verdicts[position].variance != Variance::Varying,
        Item::Collective(call, _) => call.operands.iter().all(|it| is_harmless(it, facts)),
        Item::Plain(statement, _) => match &statement.kind {
            StmtKind::Expr(expr) => !has_member(expr) && !facts.of_expression(expr).is_risky,
            _ => false,
        },
        Item::Head { .. } | Item::Repeat => false,
    };
    flat.items.iter().enumerate().all(is_harmless_item)
}

/// Structs do not start as zero, so an inactive thread may find a member unset.
fn has_member(expr: &Expr) -> bool {
    expr.contains(&|part| matches!(part.kind, ExprKind::Member(_)))
}

/// Whether an inactive thread can evaluate the argument too.
fn is_harmless(argument: &Expr, facts: &Facts) -> bool {
    match &argument.kind {
        ExprKind::Text(_) => true,
        ExprKind::Variable(variable) => {
            variable.storage == Storage::Automatic
                || variable.ty.is_array()
                || variable.ty.is_opaque()
        }
        ExprKind::Prefix(n::AMP) => matches!(argument.operands[0].kind, ExprKind::Variable(_)),
        _ if has_member(argument) => false,
        _ => {
            let dependence = facts.of_expression(argument);
            !dependence.is_risky && dependence.written.is_empty()
        }
    }
}
