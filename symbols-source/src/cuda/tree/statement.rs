//! Statements. The body of each compound one is a list, which is printed in braces.

use std::rc::Rc;

use super::{Expr, ExprKind, FreshNames, Kind, Variable};
use crate::cuda::failure::Failure;
use crate::cuda::skim::tokens::At;
use crate::layout::Scalar;
use crate::syntax::Value;
use crate::text::names::n;

#[derive(Clone)]
pub struct Stmt {
    pub kind: StmtKind,
    /// The token that it comes from, or 0 if it has the place of what is before it.
    pub at: At,
}

#[derive(Clone)]
pub enum StmtKind {
    Expr(Expr),
    Declare(Rc<Variable>, Option<Expr>),
    Block(Vec<Stmt>),
    If {
        test: Expr,
        then: Vec<Stmt>,
        otherwise: Vec<Stmt>,
    },
    Loop(Loop),
    Switch(Expr, Vec<Stmt>),
    Label(Label),
    Break,
    Continue,
    Goto(Rc<str>),
    Return(Option<Expr>),
    Assembly(Assembly),
    /// Statements that run when its block is left, until `lifetimes` puts them there.
    Defer(Rc<[Stmt]>),
    /// A statement that could not be read. A `constexpr` function can still be evaluated if it never reaches this.
    Unreadable(Rc<Failure>),
}

#[derive(Clone, Default)]
pub struct Loop {
    pub test: Option<Expr>,
    pub step: Option<Expr>,
    pub body: Vec<Stmt>,
    /// Whether it is a `do` loop, which has no step.
    pub tests_last: bool,
    pub unroll: Option<Unroll>,
}

#[derive(Clone, Copy)]
pub enum Unroll {
    Fully,
    By(usize),
}

#[derive(Clone)]
pub enum Label {
    Case(Value),
    Default,
    Named(Rc<str>),
}

/// Inline PTX.
#[derive(Clone, Default)]
pub struct Assembly {
    pub is_volatile: bool,
    pub template: Vec<u8>,
    /// Whether a `:` follows the template. Without one, a `%` in it stands for itself.
    pub has_operand_lists: bool,
    /// Each output and each input is a constraint, such as `=r`, and an expression.
    pub outputs: Vec<(Vec<u8>, Expr)>,
    pub inputs: Vec<(Vec<u8>, Expr)>,
    pub clobbers: Vec<Vec<u8>>,
}

impl From<StmtKind> for Stmt {
    fn from(kind: StmtKind) -> Self {
        Self { kind, at: 0 }
    }
}

impl From<Expr> for Stmt {
    fn from(expr: Expr) -> Self {
        Self {
            at: expr.at,
            kind: StmtKind::Expr(expr),
        }
    }
}

impl Stmt {
    pub fn new(kind: StmtKind, at: At) -> Self {
        Self { kind, at }
    }

    pub fn declare(variable: &Rc<Variable>, initial: Option<Expr>) -> Self {
        Self::new(StmtKind::Declare(variable.clone(), initial), variable.at)
    }

    pub fn set(variable: &Rc<Variable>, value: Expr) -> Self {
        Expr::variable(variable).assign(value).into()
    }

    pub fn when(test: Expr, then: Vec<Self>) -> Self {
        Self::branch(test, then, Vec::new())
    }

    pub fn branch(test: Expr, then: Vec<Self>, otherwise: Vec<Self>) -> Self {
        StmtKind::If {
            test,
            then,
            otherwise,
        }
        .into()
    }

    pub fn label(name: &Rc<str>) -> Self {
        StmtKind::Label(Label::Named(name.clone())).into()
    }

    pub fn goto(name: &Rc<str>) -> Self {
        StmtKind::Goto(name.clone()).into()
    }

    /// Runs `body` for each value of `index` from 0 up to `count`.
    pub fn counted_loop(
        index: &Rc<Variable>,
        count: usize,
        body: Vec<Self>,
        unroll: Option<Unroll>,
    ) -> Self {
        let count = Expr::constant(Value::Integer(count as i128, Scalar::Long));
        let test = Expr::variable(index).compare(n::LT, count);
        let step = Expr::new(
            ExprKind::Postfix(n::INCREMENT),
            vec![Expr::variable(index)],
            index.ty.clone(),
        );
        let repeat = Loop {
            test: Some(test),
            step: Some(step),
            body,
            tests_last: false,
            unroll,
        };
        StmtKind::Block(vec![
            Self::declare(index, Some(Expr::int(0))),
            StmtKind::Loop(repeat).into(),
        ])
        .into()
    }

    /// Gives an object that exists the value of an initialiser. C cannot assign an array, so that is copied in a loop.
    pub fn initialize(place: Expr, initial: Expr, names: &mut FreshNames) -> Self {
        if !place.ty.is_array() {
            let is_braced = matches!(initial.kind, ExprKind::Braces(_));
            let value = if is_braced {
                initial.literal()
            } else {
                initial
            };
            return place.assign(value).into();
        }
        let values = names.variable("values", place.ty.clone());
        let copy = Self::copy_elements(place, Expr::variable(&values), names);
        StmtKind::Block(vec![Self::declare(&values, Some(initial)), copy]).into()
    }

    /// An assignment, or for arrays a loop of them.
    pub fn copy_elements(to: Expr, from: Expr, names: &mut FreshNames) -> Self {
        let Kind::Array(_, Some(length)) = to.ty.kind else {
            return to.assign(from).into();
        };
        let index = names.variable("index", Scalar::Long.into());
        let copy = Self::copy_elements(
            to.index(Expr::variable(&index)),
            from.index(Expr::variable(&index)),
            names,
        );
        Self::counted_loop(&index, length, vec![copy], None)
    }

    /// Its own expressions, and not those of the statements in it.
    pub fn expressions(&self) -> Vec<&Expr> {
        match &self.kind {
            StmtKind::Expr(expr) | StmtKind::If { test: expr, .. } | StmtKind::Switch(expr, _) => {
                vec![expr]
            }
            StmtKind::Declare(_, value) | StmtKind::Return(value) => value.iter().collect(),
            StmtKind::Loop(repeat) => repeat.test.iter().chain(&repeat.step).collect(),
            StmtKind::Assembly(assembly) => assembly
                .outputs
                .iter()
                .chain(&assembly.inputs)
                .map(|(_, expr)| expr)
                .collect(),
            _ => Vec::new(),
        }
    }

    /// The statements that are directly in it.
    pub fn children(&self) -> impl Iterator<Item = &Self> {
        let (first, second): (&[Self], &[Self]) = match &self.kind {
            StmtKind::Block(body)
            | StmtKind::Switch(_, body)
            | StmtKind::Loop(Loop { body, .. }) => (body, &[]),
            StmtKind::If {
                then, otherwise, ..
            } => (then, otherwise),
            _ => (&[], &[]),
        };
        first.iter().chain(second)
    }

    /// Whether it is or holds a `case` or a `default` of a `switch` that is around it.
    pub fn has_case_label(&self) -> bool {
        match self.kind {
            StmtKind::Label(Label::Case(_) | Label::Default) => true,
            StmtKind::Switch(..) => false,
            _ => self.children().any(Self::has_case_label),
        }
    }

    /// Visits it and all the statements in it, outermost first.
    pub fn visit(&self, visitor: &mut impl FnMut(&Self)) {
        visitor(self);
        for child in self.children() {
            child.visit(visitor);
        }
    }

    /// Visits every expression in it, outermost first.
    pub fn visit_expressions(&self, visitor: &mut impl FnMut(&Expr)) {
        self.visit(&mut |statement| {
            for expr in statement.expressions() {
                expr.visit(visitor);
            }
        });
    }

    /// A copy in which each list of statements that is directly in it has been replaced.
    pub fn map_children(&self, map: &mut impl FnMut(&[Self]) -> Vec<Self>) -> Self {
        let kind = match &self.kind {
            StmtKind::Block(body) => StmtKind::Block(map(body)),
            StmtKind::Switch(value, body) => StmtKind::Switch(value.clone(), map(body)),
            StmtKind::If {
                test,
                then,
                otherwise,
            } => StmtKind::If {
                test: test.clone(),
                then: map(then),
                otherwise: map(otherwise),
            },
            StmtKind::Loop(repeat) => StmtKind::Loop(Loop {
                test: repeat.test.clone(),
                step: repeat.step.clone(),
                body: map(&repeat.body),
                ..*repeat
            }),
            kind => kind.clone(),
        };
        Self::new(kind, self.at)
    }

    /// Replaces its own expressions, and not those of the statements in it.
    pub fn map_expressions(mut self, map: &mut impl FnMut(&Expr) -> Expr) -> Self {
        let own: Vec<&mut Expr> = match &mut self.kind {
            StmtKind::Expr(expr) | StmtKind::If { test: expr, .. } | StmtKind::Switch(expr, _) => {
                vec![expr]
            }
            StmtKind::Declare(_, value) | StmtKind::Return(value) => value.iter_mut().collect(),
            StmtKind::Loop(repeat) => repeat.test.iter_mut().chain(&mut repeat.step).collect(),
            StmtKind::Assembly(assembly) => assembly
                .outputs
                .iter_mut()
                .chain(&mut assembly.inputs)
                .map(|(_, expr)| expr)
                .collect(),
            _ => Vec::new(),
        };
        for expr in own {
            *expr = map(expr);
        }
        self
    }

    /// A copy in which every expression has been replaced, innermost first.
    pub fn rewritten(&self, rewriter: &mut impl FnMut(Expr) -> Expr) -> Self {
        let copy = self
            .map_children(&mut |list| list.iter().map(|child| child.rewritten(rewriter)).collect());
        copy.map_expressions(&mut |expr| expr.rewritten(rewriter))
    }
}
