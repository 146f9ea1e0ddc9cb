//! Which expressions may have different values for the work-items of a group that reach them.
//!
//! Variation starts at built-ins such as `get_global_id`, and spreads to whatever is assigned from it, passed it, or
//! assigned in a branch that depends on it. The order of statements is ignored, so a variable that varies anywhere
//! varies everywhere. The answer steers speed, and where a barrier may be added among conditional ones.

use rustc_hash::{FxHashMap, FxHashSet};

use super::access::{Access, Effect};
use super::bound_arguments;
use crate::builtins::Reach;
use crate::interface::catalog::{Catalog, Storage};
use crate::syntax::{
    At, Class, Expr, ExprId, ExprKind, Family, Id, Module, Span, Statement, StatementKind, Table,
    Variable,
};

/// A variable that is assigned under more branches than this is taken to vary.
const MOST_BRANCHES: usize = 64;

/// Something that can vary.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Expr(ExprId),
    Variable(Id<Variable>),
    /// What the functions of a family return.
    Result(Id<Family>),
    /// An `if`, a loop or a `switch`, which varies if work-items may take different ways through it.
    Branch(Id<Statement>),
}

/// The graph along which variation spreads. The edge from an expression to its parent is implied, and so is that from
/// a whole expression to its function's result.
#[derive(Default)]
struct Flows {
    edges: FxHashMap<Node, Vec<Node>>,
    /// The nodes that vary by themselves.
    sources: Vec<Node>,
}

impl Flows {
    fn add(&mut self, from: Node, to: Node) {
        self.edges.entry(from).or_default().push(to);
    }
}

/// An `if`, a loop or a `switch`.
#[derive(Clone, Copy)]
struct Branch {
    span: Span,
    statement: Id<Statement>,
}

/// Gives the branches around each of a rising sequence of tokens.
struct Sweep<'a> {
    /// The branches that have not started yet. The next to start is last.
    ahead: &'a [Branch],
    open: Vec<Branch>,
}

impl<'a> Sweep<'a> {
    fn new(ahead: &'a [Branch]) -> Self {
        Self {
            ahead,
            open: Vec::new(),
        }
    }

    /// The branches around a token, outermost first.
    fn around(&mut self, at: At) -> &[Branch] {
        while let Some((&next, rest)) = self.ahead.split_last()
            && next.span.start <= at
        {
            self.close_before(next.span.start);
            self.open.push(next);
            self.ahead = rest;
        }
        self.close_before(at);
        &self.open
    }

    fn close_before(&mut self, at: At) {
        while self.open.last().is_some_and(|branch| branch.span.end <= at) {
            self.open.pop();
        }
    }
}

pub fn varying(module: &Module, catalog: &Catalog) -> Table<Expr, bool> {
    let mut flows = Flows::default();
    let branches = add_conditions(module, &mut flows);
    add_jumps(module, &branches, &mut flows);
    add_values(module, catalog, &mut flows);
    add_initializers(module, &mut flows);
    add_assignments(module, &branches, &mut flows);
    spread(module, flows)
}

fn spread(module: &Module, flows: Flows) -> Table<Expr, bool> {
    let mut varies: Table<Expr, bool> = module.expressions.blank();
    let mut other_nodes = FxHashSet::default();
    let mut pending = flows.sources;
    while let Some(node) = pending.pop() {
        if let Node::Expr(id) = node {
            if varies[id] || module[id].context.is_unevaluated {
                continue;
            }
            varies[id] = true;
            if let Some(parent) = module[id].parent {
                pending.push(Node::Expr(parent));
            } else if let Some(caller) = module.caller(id) {
                pending.push(Node::Result(caller));
            }
        } else if !other_nodes.insert(node) {
            continue;
        }
        pending.extend(flows.edges.get(&node).into_iter().flatten());
    }
    varies
}

/// A branch depends on its condition. Returns all branches, in the order that a [`Sweep`] needs.
fn add_conditions(module: &Module, flows: &mut Flows) -> Vec<Branch> {
    let mut branches = Vec::new();
    for (id, statement) in module.statements.iter() {
        let condition = match statement.kind {
            StatementKind::If(condition) | StatementKind::Switch(condition) => Some(condition),
            StatementKind::Loop(condition) => condition,
            _ => continue,
        };
        if let Some(condition) = condition {
            flows.add(Node::Expr(condition), Node::Branch(id));
        }
        branches.push(Branch {
            span: statement.span,
            statement: id,
        });
    }
    branches.sort_by_key(|branch| std::cmp::Reverse(branch.span.start));
    branches
}

/// A loop that is left early depends on the branches between it and that jump.
fn add_jumps(module: &Module, branches: &[Branch], flows: &mut Flows) {
    let is_loop = |id: Id<Statement>| matches!(module.statements[id].kind, StatementKind::Loop(_));
    let mut sweep = Sweep::new(branches);
    for (_, statement) in module.statements.iter() {
        if !matches!(statement.kind, StatementKind::Jump) {
            continue;
        }
        let around = sweep.around(statement.span.start).iter();
        let outward = around
            .rev()
            .take(MOST_BRANCHES)
            .map(|branch| branch.statement);
        let Some(left) = outward.clone().find(|&id| is_loop(id)) else {
            continue;
        };
        for inner in outward.take_while(|&id| id != left) {
            flows.add(Node::Branch(inner), Node::Branch(left));
        }
    }
}

/// Adds the sources, and what names and arguments pass on.
fn add_values(module: &Module, catalog: &Catalog, flows: &mut Flows) {
    let is_uniform_builtin = |callee| {
        let builtin = module.builtin(callee);
        builtin.is_some_and(|it| matches!(it.reach, Reach::Uniform | Reach::Collective))
    };
    for (id, expression) in module.expressions.iter() {
        let node = Node::Expr(id);
        match expression.kind {
            ExprKind::Variable(variable, _) => flows.add(Node::Variable(variable), node),
            ExprKind::Function(family) => flows.add(Node::Result(family), node),
            ExprKind::Slot(slot) if catalog.slots[slot].storage == Storage::PerItem => {
                flows.sources.push(node)
            }
            ExprKind::CompoundLiteral(..) | ExprKind::Opaque(_) | ExprKind::Code => {
                flows.sources.push(node)
            }
            ExprKind::Call {
                callee, arguments, ..
            } => {
                if let Some(family) = module.family(callee) {
                    for &function in &module.families[family].functions {
                        for (parameter, argument) in bound_arguments(module, function, arguments) {
                            flows.add(Node::Expr(argument), Node::Variable(parameter));
                        }
                    }
                } else if !is_uniform_builtin(callee) {
                    flows.sources.push(node);
                }
            }
            _ => {}
        }
    }
}

fn add_initializers(module: &Module, flows: &mut Flows) {
    for (id, variable) in module.variables.iter() {
        let Some(initializer) = variable.initializer else {
            continue;
        };
        for value in initializer.expressions.ids() {
            if module[value].parent.is_none() {
                flows.add(Node::Expr(value), Node::Variable(id));
            }
        }
    }
}

/// A private variable depends on what is assigned to it, and on the branches around each assignment.
fn add_assignments(module: &Module, branches: &[Branch], flows: &mut Flows) {
    let mut mentions = Vec::new();
    // A variable's life is the span from its first mention to its last.
    let mut lives: Table<Variable, Option<Span>> = module.variables.blank();
    for (name, expression) in module.expressions.iter() {
        if let ExprKind::Variable(variable, _) = expression.kind
            && is_private(module, &module.variables[variable])
        {
            mentions.push((name, variable));
            lives[variable].get_or_insert(expression.span).end = expression.span.end;
        }
    }
    let mut sweep = Sweep::new(branches);
    for (name, variable) in mentions {
        let node = Node::Variable(variable);
        let access = Access::of(module, name);
        let around = sweep.around(module[name].span.start);
        match (access.effect, module[access.whole].parent) {
            (Effect::Write, Some(assignment)) if around.len() <= MOST_BRANCHES => {
                flows.add(Node::Expr(assignment), node);
                for branch in around {
                    // Work-items that take a branch together agree on a variable that is not seen outside it.
                    if lives[variable].is_some_and(|life| !branch.span.contains(life)) {
                        flows.add(Node::Branch(branch.statement), node);
                    }
                }
            }
            (Effect::Write | Effect::Escape, _) => flows.sources.push(node),
            _ => {}
        }
    }
}

fn is_private(module: &Module, variable: &Variable) -> bool {
    let space = module.types.qualifiers(variable.ty).space;
    matches!(variable.class, Class::Parameter | Class::Automatic)
        && space.is_none_or(|space| space == variable.class.space())
}
