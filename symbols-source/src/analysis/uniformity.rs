//! Which expressions may have different values for the work-items of a group that reach them.
//!
//! Variation starts at built-ins such as `get_global_id`, and spreads to whatever is assigned from it, passed it, or
//! assigned in a branch that depends on it. The order of statements is ignored, so a variable that varies anywhere
//! varies everywhere. The answer steers speed, and where a barrier may be added among conditional ones.

use rustc_hash::{FxHashMap, FxHashSet};

use super::access::{Access, Effect};
use crate::builtins::Reach;
use crate::interface::catalog::{Catalog, Storage};
use crate::syntax::{
    At, Class, Declared, Expr, ExprId, ExprKind, Family, Id, Module, Span, Statement,
    StatementKind, Table, Variable,
};

/// A variable that is assigned under more branches than this is taken to vary.
const MOST_BRANCHES: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Expr(ExprId),
    Variable(Id<Variable>),
    /// What its functions return.
    Result(Id<Family>),
    /// Whether work-items take it together.
    Branch(Id<Statement>),
}

/// What varies if something else does, besides the expression and the function around it.
#[derive(Default)]
struct Flows {
    edges: FxHashMap<Node, Vec<Node>>,
    sources: Vec<Node>,
}

impl Flows {
    fn add(&mut self, from: Node, to: Node) {
        self.edges.entry(from).or_default().push(to);
    }
}

/// Gives the branches around each of a rising sequence of tokens.
struct Sweep<'a> {
    /// By where they start, last first.
    ahead: &'a [(Span, Id<Statement>)],
    open: Vec<(Span, Id<Statement>)>,
}

impl Sweep<'_> {
    fn around(&mut self, at: At) -> &[(Span, Id<Statement>)] {
        while let Some((&next, rest)) = self
            .ahead
            .split_last()
            .filter(|((span, _), _)| span.start <= at)
        {
            while self
                .open
                .pop_if(|(span, _)| span.end <= next.0.start)
                .is_some()
            {}
            self.ahead = rest;
            self.open.push(next);
        }
        while self.open.pop_if(|(span, _)| span.end <= at).is_some() {}
        &self.open
    }
}

pub fn varying(module: &Module, catalog: &Catalog) -> Table<Expr, bool> {
    let mut flows = Flows::default();
    let branches = branches(module, &mut flows);
    values(module, catalog, &mut flows);
    assignments(module, &branches, &mut flows);

    let (mut varies, mut others, mut pending) = (
        module.expressions.blank::<bool>(),
        FxHashSet::default(),
        flows.sources,
    );
    while let Some(node) = pending.pop() {
        match node {
            Node::Expr(id) if varies[id] || module[id].context.is_unevaluated => continue,
            Node::Expr(id) => {
                varies[id] = true;
                pending.extend(
                    module[id]
                        .parent
                        .map(Node::Expr)
                        .or(module.caller(id).map(Node::Result)),
                );
            }
            _ if !others.insert(node) => continue,
            _ => {}
        }
        pending.extend(flows.edges.get(&node).into_iter().flatten());
    }
    varies
}

/// Every `if`, loop and `switch`, last first. A loop that is left early depends on the branches around that jump.
fn branches(module: &Module, flows: &mut Flows) -> Vec<(Span, Id<Statement>)> {
    let mut branches = Vec::new();
    for (id, statement) in module.statements.iter() {
        let condition = match statement.kind {
            StatementKind::If(condition) | StatementKind::Switch(condition) => Some(condition),
            StatementKind::Loop(condition) => condition,
            _ => continue,
        };
        condition
            .into_iter()
            .for_each(|condition| flows.add(Node::Expr(condition), Node::Branch(id)));
        branches.push((statement.span, id));
    }
    branches.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
    let mut sweep = Sweep {
        ahead: &branches,
        open: Vec::new(),
    };
    for (_, jump) in module
        .statements
        .iter()
        .filter(|(_, statement)| matches!(statement.kind, StatementKind::Jump))
    {
        let around = sweep
            .around(jump.span.start)
            .iter()
            .rev()
            .take(MOST_BRANCHES)
            .map(|&(_, id)| id);
        let is_loop =
            |&id: &Id<Statement>| matches!(module.statements[id].kind, StatementKind::Loop(_));
        if let Some(left) = around.clone().find(is_loop) {
            around
                .take_while(|&id| id != left)
                .for_each(|id| flows.add(Node::Branch(id), Node::Branch(left)));
        }
    }
    branches
}

/// The sources, and what names, arguments and initialisers pass on.
fn values(module: &Module, catalog: &Catalog, flows: &mut Flows) {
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
            } => match module.family(callee) {
                Some(family) => {
                    for &function in &module.families[family].functions {
                        for (&parameter, &argument) in module
                            .parameters(function)
                            .iter()
                            .zip(&module.lists[arguments])
                        {
                            if let Declared::Variable(variable) =
                                module.declarators[parameter].declares
                            {
                                flows.add(Node::Expr(argument), Node::Variable(variable));
                            }
                        }
                    }
                }
                None if module
                    .builtin(callee)
                    .is_some_and(|it| matches!(it.reach, Reach::Uniform | Reach::Collective)) => {}
                None => flows.sources.push(node),
            },
            _ => {}
        }
    }
    for (variable, initializer) in module
        .variables
        .iter()
        .filter_map(|(id, it)| Some((id, it.initializer?)))
    {
        let roots = initializer
            .expressions
            .ids()
            .filter(|&id| module[id].parent.is_none());
        roots.for_each(|root| flows.add(Node::Expr(root), Node::Variable(variable)));
    }
}

fn assignments(module: &Module, branches: &[(Span, Id<Statement>)], flows: &mut Flows) {
    let is_private = |variable: Id<Variable>| {
        let variable = &module.variables[variable];
        matches!(variable.class, Class::Parameter | Class::Automatic)
            && module
                .types
                .qualifiers(variable.ty)
                .space
                .is_none_or(|space| space == variable.class.space())
    };
    let names = module
        .expressions
        .iter()
        .filter_map(|(id, expression)| match expression.kind {
            ExprKind::Variable(variable, _) if is_private(variable) => Some((id, variable)),
            _ => None,
        });
    let mut lives: Table<Variable, Option<Span>> = module.variables.blank();
    for (name, variable) in names.clone() {
        lives[variable].get_or_insert(module[name].span).end = module[name].span.end;
    }
    let mut sweep = Sweep {
        ahead: branches,
        open: Vec::new(),
    };
    for (name, variable) in names {
        let (access, node) = (Access::of(module, name), Node::Variable(variable));
        match (
            access.effect,
            module[access.whole].parent,
            sweep.around(module[name].span.start),
        ) {
            (Effect::Write, Some(assignment), around) if around.len() <= MOST_BRANCHES => {
                flows.add(Node::Expr(assignment), node);
                // Work-items that take a branch together agree on a variable that is not seen outside it.
                let outlived = around
                    .iter()
                    .filter(|(span, _)| lives[variable].is_some_and(|life| !span.contains(life)));
                outlived.for_each(|&(_, branch)| flows.add(Node::Branch(branch), node));
            }
            (Effect::Write | Effect::Escape, ..) => flows.sources.push(node),
            _ => {}
        }
    }
}
