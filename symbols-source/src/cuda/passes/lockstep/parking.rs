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

use rustc_hash::FxHashMap;

use super::flatten::{Flat, Item, LabelName, Local};
use super::waits::Waits;
use super::{Pass, flatten, steps};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::tree::{
    Expr, ExprKind, FreshNames, FunctionId, Label, Primitive, Stmt, StmtKind, Storage, Support,
    Type, Variable,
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
    meet: LabelName,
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
        let [meet, done] = ["meet", "done"].map(|purpose| names.name(purpose));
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
                    let program = &self.pass.program;
                    let mask =
                        program.support_call(self.pass.unit, Support::ActiveMask, Vec::new());
                    self.items.push(Item::Collective(mask, result));
                }
                Item::Collective(ref call, _) if self.splits_warps => {
                    self.catch_up();
                    // The meeting has been all that a step is.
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

    fn catch_up(&mut self) {
        if let Some(innermost) = self.open_loops.last_mut() {
            *innermost = true;
        }
        self.add_place(Awaited::LanesBehind, [0, 0, 0].map(Expr::int), None);
    }

    fn add_place(&mut self, wait: Awaited, operands: [Expr; 3], result: Option<Rc<Variable>>) {
        let label = self.pass.program.names.name("parked");
        self.places.push(label.clone());
        let mut parking = vec![Stmt::set(&self.wait, Expr::int(wait as usize))];
        for (variable, operand) in self.operands.iter().zip(operands) {
            parking.push(Stmt::set(variable, operand));
        }
        parking.push(Stmt::set(&self.place, Expr::int(self.places.len())));
        let mut waking = vec![Stmt::set(&self.place, Expr::int(0))];
        waking.extend(result.map(|result| Stmt::set(&result, Expr::variable(&self.outcome))));
        self.items.extend(parking.into_iter().map(Item::plain));
        self.items
            .extend([Item::jump(None, &self.meet), Item::Label(label)]);
        self.items.extend(waking.into_iter().map(Item::plain));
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
        let mut renamer = Renamer {
            names: &mut program.names,
            renamed: FxHashMap::default(),
            arguments: FxHashMap::default(),
        };
        let mut body = Vec::new();
        for (parameter, argument) in function.parameters.iter().zip(&call.operands) {
            if parameter.ty.is_opaque() {
                renamer
                    .arguments
                    .insert(parameter.name.clone(), argument.clone());
            } else {
                body.push(Stmt::declare(
                    &renamer.variable(parameter),
                    Some(argument.clone()),
                ));
            }
        }
        body.extend(renamer.list(function.statements()));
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
            self.items.extend(
                result.map(|result| Item::plain(Stmt::set(&result, Expr::variable(&returned)))),
            );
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
            let (wait, place) = (Expr::variable(&self.wait), Expr::variable(&self.place));
            let arguments = vec![wait, place, mask, value, operation];
            self.pass
                .program
                .support_call(self.pass.unit, Support::Meet, arguments)
        } else {
            Expr::primitive(Primitive::Count, vec![value], Scalar::Int)
        };
        let mut sweep = vec![
            Item::Head { is_sweep: true },
            Item::jump(
                Some(Expr::variable(&self.outcome).compare(n::LT, Expr::int(0))),
                &self.meet,
            ),
            Item::Plain(
                StmtKind::Switch(Expr::variable(&self.place), cases).into(),
                self.places,
            ),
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

/// Copies a helper's statements with new names for its variables and labels.
struct Renamer<'a> {
    names: &'a mut FreshNames,
    /// A label and a variable may share an entry, since C keeps their names apart.
    renamed: FxHashMap<Rc<str>, Rc<str>>,
    /// What stands for each parameter that no variable can hold, such as an image.
    arguments: FxHashMap<Rc<str>, Expr>,
}

impl Renamer<'_> {
    fn name(&mut self, old: &Rc<str>) -> Rc<str> {
        self.renamed
            .entry(old.clone())
            .or_insert_with(|| self.names.name(&as_written(old)))
            .clone()
    }

    fn variable(&mut self, old: &Variable) -> Rc<Variable> {
        Variable {
            name: self.name(&old.name),
            is_restrict: false,
            ..old.clone()
        }
        .into()
    }

    fn expression(&mut self, expr: Expr) -> Expr {
        match &expr.kind {
            ExprKind::Variable(old) if old.storage == Storage::Automatic => {
                match self.arguments.get(&old.name) {
                    Some(argument) => argument.clone(),
                    None => Expr::variable(&self.variable(old)),
                }
            }
            _ => expr,
        }
    }

    fn list(&mut self, statements: &[Stmt]) -> Vec<Stmt> {
        let mut out = Vec::new();
        for statement in statements {
            let inside_done = statement.map_children(&mut |list| self.list(list));
            let mut copy = inside_done
                .map_expressions(&mut |expr| expr.rewritten(&mut |expr| self.expression(expr)));
            match &mut copy.kind {
                StmtKind::Declare(variable, _) => *variable = self.variable(variable),
                StmtKind::Label(Label::Named(label)) | StmtKind::Goto(label) => {
                    *label = self.name(label)
                }
                _ => {}
            }
            out.push(copy);
        }
        out
    }
}
