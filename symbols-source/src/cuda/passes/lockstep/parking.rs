//! Lets the threads of a region wait for each other at different collectives.
//!
//! The region becomes a loop, each round of which is a *sweep*. A thread that comes to a collective *parks*: it notes the
//! place, and jumps to the end of the sweep. There all parked threads meet at one collective. In the next sweep, each that
//! may go on jumps back to its place.
//!
//! ```text
//! if (a) { A; barrier; B; }      loop {
//! else   { C; barrier; D; }        jump to the label that `place` names, if any
//!                                  if (a) { A; place = 1; jump to meet; 1: B; }
//!                                  else   { C; place = 2; jump to meet; 2: D; }
//!                                  leave the loop
//!                                  meet: barrier
//!                                }
//! ```
//!
//! Lanes that park at different times are no longer in step. So where lanes wait for each other, they also park in front
//! of all that needs them in step, such as `__activemask`, and `__meet` holds them there until the others have caught up.
//!
//! A helper's variables must last from one sweep to the next, so a helper that waits is inlined.

use std::ops::Range;
use std::rc::Rc;

use super::list::{Flat, Item, LabelName, Local};
use super::pass::Pass;
use super::waits::Waits;
use super::{flatten, renaming, steps};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::tree::{
    Expr, ExprKind, FunctionId, Label, Primitive, Stmt, StmtKind, Support, Type, Variable,
};
use crate::layout::Scalar;
use crate::syntax::Value;
use crate::text::names::{as_written, n};

/// The most items that inlining may add to one function. Helpers that call each other twice double them at each level.
const MOST_INLINED_ITEMS: usize = 100_000;

/// What a parked thread waits for. `__meet` has the same numbers.
#[derive(Clone, Copy)]
enum Awaited {
    Block,
    LanesOfMask,
    LanesBehind,
    NextMeeting,
}

pub fn park(pass: &mut Pass<'_>, flat: &mut Flat, regions: &[Range<usize>]) -> Result<()> {
    let mut items_left = MOST_INLINED_ITEMS;
    for region in regions.iter().rev() {
        let items: Vec<_> = flat.items.drain(region.clone()).collect();
        let mut waits = Waits::default();
        for item in &items {
            if let Item::Collective(call, _) = item {
                waits.add(pass.waits.of(call));
            }
        }
        let splits_warps = waits.for_warp || waits.yields;
        let mut parker = Parker::new(pass, &mut flat.locals, &mut items_left, splits_warps);
        parker.add_all(items)?;
        let sweep = parker.finish();
        flat.items.splice(region.start..region.start, sweep);
    }
    Ok(())
}

struct Parker<'a, 'p> {
    pass: &'a mut Pass<'p>,
    locals: &'a mut Vec<Local>,
    /// How many items inlining may still add to the function.
    items_left: &'a mut usize,
    items: Vec<Item>,
    /// The label at which a thread goes on from each place. The first place is number 1.
    places: Vec<LabelName>,
    /// The number of the place where the thread is parked, or 0.
    place: Rc<Variable>,
    /// The thread's [`Awaited`].
    wait: Rc<Variable>,
    /// The mask, the value and the operation, as an exchange has them.
    operands: [Rc<Variable>; 3],
    /// What the meeting gave, which is negative if the thread must go on waiting.
    outcome: Rc<Variable>,
    /// Whether a meeting can let some parked threads go on and hold others.
    splits_warps: bool,
    /// For each loop that is open, whether lanes catch up with each other in it.
    open_loops: Vec<bool>,
    /// The label in front of the meeting.
    meet: LabelName,
    /// The label after the loop of sweeps.
    done: LabelName,
}

impl<'a, 'p> Parker<'a, 'p> {
    fn new(
        pass: &'a mut Pass<'p>,
        locals: &'a mut Vec<Local>,
        items_left: &'a mut usize,
        splits_warps: bool,
    ) -> Self {
        let names = &mut pass.program.names;
        let meet = names.name("meet");
        let done = names.name("done");
        let mut local = |purpose: &str, ty: Type| {
            let variable = names.variable(purpose, ty);
            locals.push(Local {
                variable: variable.clone(),
                scope_end: done.clone(),
            });
            variable
        };
        // An optimiser that knows the places turns the sweep into jumps, which Intel's then miscompiles.
        let place_type = Type {
            is_volatile: true,
            ..Scalar::UInt.into()
        };
        let place = local("place", place_type);
        let wait = local("wait", Scalar::UInt.into());
        let operands =
            ["mask", "value", "operation"].map(|purpose| local(purpose, Scalar::UInt.into()));
        let outcome = local("outcome", Scalar::Long.into());
        Self {
            pass,
            locals,
            items_left,
            items: Vec::new(),
            places: Vec::new(),
            place,
            wait,
            operands,
            outcome,
            splits_warps,
            open_loops: Vec::new(),
            meet,
            done,
        }
    }

    fn add_all(&mut self, items: Vec<Item>) -> Result<()> {
        for item in items {
            match item {
                Item::Collective(call, result) if self.pass.waits.of(&call).for_others() => {
                    match call.kind {
                        ExprKind::Call(callee) => self.inline(callee, &call, result)?,
                        _ => self.add_primitive(&call, result),
                    }
                }
                Item::Collective(call, result) if call.is_primitive(Primitive::LanesHere) => {
                    self.catch_up();
                    let mask = self.pass.support_call(Support::ActiveMask, Vec::new());
                    self.items.push(Item::Collective(mask, result));
                }
                Item::Collective(ref call, _) if self.splits_warps => {
                    self.catch_up();
                    // The meeting has already done all that a step does.
                    if !call.is_primitive(Primitive::Step) {
                        self.items.push(item);
                    }
                }
                Item::Head { .. } => {
                    self.open_loops.push(false);
                    self.items.push(item);
                }
                Item::Repeat => {
                    // A lane in the next round would seem to be behind those in this one.
                    if self.open_loops.pop() == Some(true) {
                        self.catch_up();
                    }
                    self.items.push(item);
                }
                item => self.items.push(item),
            }
        }
        Ok(())
    }

    /// Parks the thread in place of a primitive that waits.
    fn add_primitive(&mut self, primitive: &Expr, result: Option<Rc<Variable>>) {
        let zero = || Expr::int(0);
        let operand = |index: usize| primitive.operands.get(index).cloned().unwrap_or_else(zero);
        let waits = self.pass.waits.of(primitive);
        if waits.for_block {
            self.add_place(Awaited::Block, [zero(), operand(0), zero()], result);
        } else if waits.for_warp {
            self.add_place(Awaited::LanesOfMask, [0, 1, 2].map(operand), result);
        } else {
            self.add_place(Awaited::NextMeeting, [0, 0, 0].map(Expr::int), result);
        }
    }

    /// Parks the thread until the lanes that are behind it have come.
    fn catch_up(&mut self) {
        if let Some(innermost) = self.open_loops.last_mut() {
            *innermost = true;
        }
        self.add_place(Awaited::LanesBehind, [0, 0, 0].map(Expr::int), None);
    }

    /// Adds the items that park a thread, and those with which it goes on.
    fn add_place(&mut self, wait: Awaited, operands: [Expr; 3], result: Option<Rc<Variable>>) {
        let label = self.pass.program.names.name("parked");
        self.places.push(label.clone());
        self.set(self.wait.clone(), Expr::int(wait as usize));
        for (variable, operand) in self.operands.clone().into_iter().zip(operands) {
            self.set(variable, operand);
        }
        self.set(self.place.clone(), Expr::int(self.places.len()));
        self.items.push(Item::jump(None, &self.meet));

        self.items.push(Item::Label(label));
        self.set(self.place.clone(), Expr::int(0));
        if let Some(result) = result {
            self.set(result, Expr::variable(&self.outcome));
        }
    }

    fn set(&mut self, variable: Rc<Variable>, value: Expr) {
        self.items.push(Item::plain(Stmt::set(&variable, value)));
    }

    fn inline(
        &mut self,
        callee: FunctionId,
        call: &Expr,
        result: Option<Rc<Variable>>,
    ) -> Result<()> {
        let program = &mut *self.pass.program;
        let function = program.functions[callee].clone();
        let refused = |reason: &str| {
            let what = format!(
                "a call of `{}`, which {reason}, while other threads wait somewhere else,",
                as_written(&function.name)
            );
            Failure::refused(call.at, &what)
        };
        if function.body.is_none() {
            return Err(refused("waits for threads in another file"));
        }
        let body = renaming::inlined_body(&function, &call.operands, &mut program.names);
        let mut inlined =
            flatten::flatten(&body, &function.result, self.pass.waits, &mut program.names);
        steps::drop_needless_steps(&mut inlined);
        *self.items_left = self
            .items_left
            .checked_sub(inlined.items.len())
            .ok_or_else(|| refused("is too long with its helpers"))?;
        self.locals.extend(inlined.locals);
        self.add_all(inlined.items)?;
        if let Some(returned) = inlined.result {
            if let Some(result) = result {
                self.set(result, Expr::variable(&returned));
            }
            self.locals.push(Local {
                variable: returned,
                scope_end: self.done.clone(),
            });
        }
        Ok(())
    }

    /// Puts the items into the loop that the top of this file shows. A thread that a meeting holds goes straight to the next.
    fn finish(self) -> Vec<Item> {
        let mut cases = Vec::new();
        for (index, label) in self.places.iter().enumerate() {
            cases.push(StmtKind::Label(Label::Case(Value::int(index as i32 + 1))).into());
            cases.push(Stmt::goto(label));
        }
        let [mask, value, operation] = self.operands.each_ref().map(Expr::variable);
        let meeting = if self.splits_warps {
            let wait = Expr::variable(&self.wait);
            let place = Expr::variable(&self.place);
            self.pass
                .support_call(Support::Meet, vec![wait, place, mask, value, operation])
        } else {
            Expr::primitive(Primitive::Count, vec![value], Scalar::Int)
        };
        let is_held = Expr::variable(&self.outcome).compare(n::LT, Expr::int(0));
        let go_to_place = StmtKind::Switch(Expr::variable(&self.place), cases);
        let mut sweep = vec![
            Item::Head { is_sweep: true },
            Item::jump(Some(is_held), &self.meet),
            Item::Plain(go_to_place.into(), self.places),
        ];
        sweep.extend(self.items);
        sweep.extend([
            Item::jump(None, &self.done),
            Item::Label(self.meet),
            Item::Collective(meeting, Some(self.outcome)),
            Item::Repeat,
            Item::Label(self.done),
        ]);
        sweep
    }
}
