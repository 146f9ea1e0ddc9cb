//! Turns a function's body into a list in which all control flow around collectives is jumps and labels.
//!
//! ```text
//! if (t < 32) { v = sum(v); }        jump to 1 unless t < 32;  value = sum(v);  v = value;  label 1
//! ```
//!
//! A compound statement that has no collective stays whole. All other declarations move to the start of the function.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::list::{Flat, Item, LabelName, Local};
use super::loops;
use super::waits::{Waits, WaitsByFunction};
use crate::cuda::tree::hoisting;
use crate::cuda::tree::{
    Expr, ExprKind, FreshNames, Kind, Label, Loop, Stmt, StmtKind, Type, Variable,
};
use crate::text::names::n;

pub fn flatten(
    body: &[Stmt],
    result: &Type,
    waits: &WaitsByFunction,
    names: &mut FreshNames,
) -> Flat {
    // An array in braces must outlast the guard around its statement, so it gets a variable too.
    let must_hoist = |expr: &Expr| {
        waits.of(expr).any() || (matches!(expr.kind, ExprKind::Literal) && expr.ty.is_array())
    };
    let body = hoisting::hoist(body, names, &must_hoist);
    let end = names.name("end");
    let result = (!result.is_void()).then(|| names.variable("result", result.clone()));
    let flat = Flat {
        locals: Vec::new(),
        items: Vec::new(),
        result,
    };
    let targets = Targets {
        of_return: end.clone(),
        of_break: None,
        of_continue: None,
    };
    let mut flattener = Flattener {
        flat,
        waits,
        names,
        contents: FxHashMap::default(),
        targets,
        cases: Vec::new(),
    };
    flattener.scope(&body);
    let mut flat = flattener.flat;
    flat.items.push(Item::Label(end));
    flat.items = loops::find_loops(flat.items, names);
    flat
}

/// The labels that the jump statements lead to. A `break` or `continue` has none inside a statement that stays whole.
#[derive(Clone)]
struct Targets {
    of_return: LabelName,
    of_break: Option<LabelName>,
    of_continue: Option<LabelName>,
}

/// A `break`, `continue`, `goto` or `return` that leads to a label of the list.
struct Exit {
    /// The assignment that comes first in a `return` with a value.
    set_result: Option<Stmt>,
    target: LabelName,
}

/// What a statement has in it.
#[derive(Clone, Copy, Default)]
struct Contents {
    waits: Waits,
    has_named_label: bool,
    // A label or a jump only counts if it belongs to a statement around this one.
    has_case: bool,
    has_break: bool,
    has_continue: bool,
    has_return_or_goto: bool,
}

struct Flattener<'a> {
    flat: Flat,
    waits: &'a WaitsByFunction,
    names: &'a mut FreshNames,
    /// Each statement's contents, by its address. Caching them keeps the work linear.
    contents: FxHashMap<*const Stmt, Contents>,
    targets: Targets,
    /// The cases of the innermost `switch`, each with the label that stands for it.
    cases: Vec<(Label, LabelName)>,
}

impl Flattener<'_> {
    fn contents_of_list<'s>(&mut self, statements: impl IntoIterator<Item = &'s Stmt>) -> Contents {
        let mut all = Contents::default();
        for statement in statements {
            let more = self.contents(statement);
            all.waits.add(more.waits);
            all.has_named_label |= more.has_named_label;
            all.has_case |= more.has_case;
            all.has_break |= more.has_break;
            all.has_continue |= more.has_continue;
            all.has_return_or_goto |= more.has_return_or_goto;
        }
        all
    }

    fn contents(&mut self, statement: &Stmt) -> Contents {
        if let Some(&known) = self.contents.get(&std::ptr::from_ref(statement)) {
            return known;
        }
        let mut own = self.contents_of_list(statement.children());
        match &statement.kind {
            StmtKind::Label(Label::Named(_)) => own.has_named_label = true,
            StmtKind::Label(_) => own.has_case = true,
            StmtKind::Break => own.has_break = true,
            StmtKind::Continue => own.has_continue = true,
            StmtKind::Return(_) | StmtKind::Goto(_) => own.has_return_or_goto = true,
            StmtKind::Loop(_) => {
                own.has_break = false;
                own.has_continue = false;
            }
            StmtKind::Switch(..) => {
                own.has_break = false;
                own.has_case = false;
            }
            _ => {}
        }
        if let Some((expr, _)) = hoisting::whole_expression(statement) {
            own.waits = self.waits.of(expr);
        }
        self.contents.insert(statement, own);
        own
    }

    fn push(&mut self, item: Item) {
        self.flat.items.push(item);
    }

    fn local(&mut self, purpose: &str, ty: Type, scope_end: &LabelName) -> Rc<Variable> {
        let variable = self.names.variable(purpose, ty);
        self.flat.locals.push(Local {
            variable: variable.clone(),
            scope_end: scope_end.clone(),
        });
        variable
    }

    fn scope(&mut self, statements: &[Stmt]) {
        let scope_end = self.names.name("scope");
        for statement in statements {
            if let StmtKind::Declare(variable, _) = &statement.kind {
                self.flat.locals.push(Local {
                    variable: variable.clone(),
                    scope_end: scope_end.clone(),
                });
            }
            self.statement(statement);
        }
        self.push(Item::Label(scope_end));
    }

    fn statement(&mut self, statement: &Stmt) {
        let own = self.contents(statement);
        // To open a compound statement is to turn it into jumps and labels.
        let must_open = own.waits.any() || own.has_named_label || own.has_case;
        // A jump that stands by itself can be proved uniform, so a branch around one is opened too.
        let leaves = own.has_break || own.has_continue || own.has_return_or_goto;
        match &statement.kind {
            StmtKind::Expr(call) if must_open => self.push(Item::Collective(call.clone(), None)),
            StmtKind::Declare(result, Some(call)) if must_open => {
                self.push(Item::Collective(call.clone(), Some(result.clone())))
            }
            StmtKind::Declare(_, None) => {}
            StmtKind::Declare(variable, Some(initial)) => {
                let assignment =
                    Stmt::initialize(Expr::variable(variable), initial.clone(), self.names);
                self.push(Item::plain(Stmt {
                    at: statement.at,
                    ..assignment
                }));
            }
            StmtKind::Label(Label::Named(name)) => self.push(Item::Label(name.clone())),
            StmtKind::Label(case) => {
                let name = self.names.name("case");
                self.cases.push((case.clone(), name.clone()));
                self.push(Item::Label(name));
            }
            StmtKind::Block(body) if must_open || leaves => self.scope(body),
            StmtKind::If {
                test,
                then,
                otherwise,
            } if must_open || leaves => {
                self.selection(test.clone().located(statement.at), then, otherwise)
            }
            StmtKind::Loop(repeat) if must_open => self.repeat(repeat),
            StmtKind::Switch(value, body) if must_open => self.switch(value, body),
            _ => self.unopened(statement),
        }
    }

    /// Adds a jump statement as a jump, and any other statement whole.
    fn unopened(&mut self, statement: &Stmt) {
        if let Some(exit) = self.exit_of(statement, &self.targets) {
            if let Some(set_result) = exit.set_result {
                self.push(Item::plain(set_result));
            }
            self.push(Item::jump(None, &exit.target));
        } else {
            let mut exits = Vec::new();
            let plain = self.with_gotos(statement, &self.targets, &mut exits);
            self.push(Item::Plain(plain, exits));
        }
    }

    /// What the statement does, if it jumps to a label of the list.
    fn exit_of(&self, statement: &Stmt, targets: &Targets) -> Option<Exit> {
        let target = match &statement.kind {
            StmtKind::Break => targets.of_break.clone()?,
            StmtKind::Continue => targets.of_continue.clone()?,
            StmtKind::Goto(label) => label.clone(),
            StmtKind::Return(_) => targets.of_return.clone(),
            _ => return None,
        };
        let set_result = match (&statement.kind, &self.flat.result) {
            (StmtKind::Return(Some(value)), Some(result)) => Some(Stmt {
                at: statement.at,
                ..Stmt::set(result, value.clone())
            }),
            _ => None,
        };
        Some(Exit { set_result, target })
    }

    /// A copy in which each jump out of the statement is a `goto`. Their labels are added to `exits`.
    fn with_gotos(&self, statement: &Stmt, targets: &Targets, exits: &mut Vec<LabelName>) -> Stmt {
        if let Some(exit) = self.exit_of(statement, targets) {
            let mut block = Vec::from_iter(exit.set_result);
            block.push(Stmt::goto(&exit.target));
            exits.push(exit.target);
            return StmtKind::Block(block).into();
        }
        let inner = match statement.kind {
            StmtKind::Loop(_) => Targets {
                of_break: None,
                of_continue: None,
                ..targets.clone()
            },
            StmtKind::Switch(..) => Targets {
                of_break: None,
                ..targets.clone()
            },
            _ => targets.clone(),
        };
        statement.map_children(&mut |list| {
            list.iter()
                .map(|child| self.with_gotos(child, &inner, exits))
                .collect()
        })
    }

    fn selection(&mut self, test: Expr, then: &[Stmt], otherwise: &[Stmt]) {
        if let [only] = then
            && let Some(exit) = self.exit_of(only, &self.targets)
            && exit.set_result.is_none()
        {
            self.push(Item::jump(Some(test), &exit.target));
            return self.scope(otherwise);
        }
        // A barrier also waits for the threads of the other arm, so the arm that waits for less goes first.
        let mut weight = |arm: &[Stmt]| {
            let waits = self.contents_of_list(arm).waits;
            u8::from(waits.for_block) + u8::from(waits.any())
        };
        let is_swapped = !otherwise.is_empty() && weight(then) > weight(otherwise);
        let (first, second) = if is_swapped {
            (otherwise, then)
        } else {
            (then, otherwise)
        };
        let at = test.at;
        let skip_test = if is_swapped {
            test
        } else {
            test.negated().located(at)
        };
        let after_first = self.names.name("else");
        self.push(Item::jump(Some(skip_test), &after_first));
        self.scope(first);
        if second.is_empty() {
            return self.push(Item::Label(after_first));
        }
        let end = self.names.name("end_if");
        self.push(Item::jump(None, &end));
        self.push(Item::Label(after_first));
        self.scope(second);
        self.push(Item::Label(end));
    }

    /// Adds a loop. Its test stands before the first round and after each, so that no round is walked for nothing at the end.
    fn repeat(&mut self, repeat: &Loop) {
        let head = self.names.name("loop");
        let next = self.names.name("continue");
        let end = self.names.name("break");
        let mut test = repeat
            .test
            .clone()
            .filter(|test| !matches!(test.kind, ExprKind::Constant(value) if value.is_true()));
        if !repeat.tests_last
            && let Some(test) = &mut test
        {
            // The body is walked once even if all threads skip it, and the test may hold after that.
            let is_entered = self.local("is_entered", Kind::Bool.into(), &end);
            self.push(Item::plain(Stmt::set(&is_entered, test.clone())));
            let is_skipped = Expr::variable(&is_entered).negated();
            self.push(Item::jump(Some(is_skipped), &end));
            *test = Expr::variable(&is_entered).binary(n::AND, test.clone(), Kind::Bool);
        }
        self.push(Item::Label(head.clone()));
        let inner = Targets {
            of_break: Some(end.clone()),
            of_continue: Some(next.clone()),
            ..self.targets.clone()
        };
        let outer = std::mem::replace(&mut self.targets, inner);
        self.scope(&repeat.body);
        self.targets = outer;
        self.push(Item::Label(next));
        if let Some(step) = &repeat.step {
            self.push(Item::plain(step.clone().into()));
        }
        if let Some(test) = test {
            self.push(Item::jump(Some(test.negated()), &end));
        }
        self.push(Item::jump(None, &head));
        self.push(Item::Label(end));
    }

    /// Adds a `switch`. Each case gets a jump of its own, in front of the body.
    fn switch(&mut self, value: &Expr, body: &[Stmt]) {
        let end = self.names.name("break");
        let chosen = self.local("chosen", value.ty.decayed(), &end);
        self.push(Item::plain(Stmt::set(&chosen, value.clone())));
        let start = self.flat.items.len();
        let outer_cases = std::mem::take(&mut self.cases);
        let outer_break = self.targets.of_break.replace(end.clone());
        self.scope(body);
        self.targets.of_break = outer_break;
        let mut jumps = Vec::new();
        let mut default = end.clone();
        for (case, label) in std::mem::replace(&mut self.cases, outer_cases) {
            match case {
                Label::Case(value) => {
                    let is_chosen = Expr::variable(&chosen).compare(n::EQ, Expr::constant(value));
                    jumps.push(Item::jump(Some(is_chosen), &label));
                }
                _ => default = label,
            }
        }
        jumps.push(Item::jump(None, &default));
        self.flat.items.splice(start..start, jumps);
        self.push(Item::Label(end));
    }
}
