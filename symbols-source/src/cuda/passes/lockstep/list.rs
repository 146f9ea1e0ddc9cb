//! The flat list of statements, collectives, jumps and labels that the lock-step pass works on. A *position* is an index
//! into it.

use std::rc::Rc;

use crate::cuda::tree::{Expr, Stmt, Variable};

pub type LabelName = Rc<str>;

/// The body of one function.
pub struct Flat {
    pub locals: Vec<Local>,
    /// The last item is the label that a `return` jumps to.
    pub items: Vec<Item>,
    /// The variable that the function returns once it is at that label.
    pub result: Option<Rc<Variable>>,
}

pub struct Local {
    pub variable: Rc<Variable>,
    /// The label at the end of its scope.
    pub scope_end: LabelName,
}

pub enum Item {
    /// A statement with no collective, and the labels of the list that a `goto` in it can lead to.
    Plain(Stmt, Vec<LabelName>),
    /// A collective whose operands have none, and the variable that gets its result.
    Collective(Expr, Option<Rc<Variable>>),
    Jump(Jump),
    Label(LabelName),
    /// The start of a loop. `parking` explains what a sweep is.
    Head {
        is_sweep: bool,
    },
    /// The end of a loop, from which the active threads go back to its head.
    Repeat,
}

pub struct Jump {
    /// The jump is taken if this is true, or always if there is no test.
    pub test: Option<Expr>,
    pub target: LabelName,
}

impl Item {
    pub fn plain(statement: Stmt) -> Self {
        Self::Plain(statement, Vec::new())
    }

    pub fn jump(test: Option<Expr>, target: &LabelName) -> Self {
        Self::Jump(Jump {
            test,
            target: target.clone(),
        })
    }

    /// The labels that the item can jump to.
    pub fn targets(&self) -> &[LabelName] {
        match self {
            Self::Plain(_, exits) => exits,
            Self::Jump(jump) => std::slice::from_ref(&jump.target),
            _ => &[],
        }
    }
}
