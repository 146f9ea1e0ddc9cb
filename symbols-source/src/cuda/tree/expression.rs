//! Expressions. Each is immutable and counts its references, so a copy is cheap and a discarded one is freed.

use std::rc::Rc;

use super::{FunctionId, Inline, Kind, Stmt, Storage, Type, Variable};
use crate::cuda::skim::tokens::At;
use crate::layout::Scalar;
use crate::syntax::Value;
use crate::text::names::{Name, n};

#[derive(Clone)]
pub struct Expr(Rc<Node>);

#[derive(Clone)]
pub struct Node {
    pub kind: ExprKind,
    /// The operands are in the order in which they are written.
    pub operands: Vec<Expr>,
    pub ty: Type,
    /// The token that it comes from, or 0 if it has the place of what is around it.
    pub at: At,
    /// Whether it may assign, step or call.
    pub has_effect: bool,
    /// The height of its tree, which is 0 if it has no operands.
    pub depth: usize,
    /// Whether it is an `&` that the source does not write, as when a reference is bound. Then there must be an object.
    pub is_reference: bool,
}

#[derive(Clone)]
pub enum ExprKind {
    Constant(Value),
    Text(Rc<[u8]>),
    Variable(Rc<Variable>),
    /// One of the driver's macros.
    Macro(Rc<str>),
    Prefix(Name),
    Postfix(Name),
    /// A binary operator, which may be the comma.
    Binary(Name),
    /// A compound assignment has its arithmetic operator.
    Assign(Option<Name>),
    Conditional,
    Cast,
    /// A conversion from a real number to the nearest integer of the type.
    Saturate,
    Member(Rc<str>),
    Index,
    Call(FunctionId),
    /// A call of one of OpenCL C's functions.
    Native(Rc<str>),
    Primitive(Primitive),
    /// An initialiser in braces. That of a union names its member.
    Braces(Option<Rc<str>>),
    /// An item of an array's initialiser, which gives its operand to the elements from the first position to the second.
    Repeated([usize; 2]),
    /// A compound literal, whose operand is its initialiser.
    Literal,
    /// A vector that is made of its operands.
    Vector,
    /// Statements inside an expression, until `unnesting` moves them out.
    Statements(Rc<Inline>),
    /// The address of a temporary, which is its operand, with the statements that destroy that. `lifetimes` moves those.
    Temporary(Rc<[Stmt]>),
    /// An operand of which only the type counts, as in `sizeof`. No function's body has one.
    Unevaluated,
}

/// What CUDA's threads can do and OpenCL's cannot. CUDA's own header is written in terms of these.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Primitive {
    /// Waits for the block.
    Barrier,
    /// Waits for the block, and counts the threads whose operand is not zero.
    Count,
    /// Waits for the lanes of a mask.
    WarpBarrier,
    /// Waits for the lanes of a mask, and combines their values by an operation. Those three are its operands.
    Exchange,
    /// An exchange among the lanes that happen to be here, so that it waits for none.
    Poll,
    /// An exchange whose operation takes the value of one lane.
    Shuffle,
    /// A mask that makes an exchange wait for the lanes that are here, and for no others.
    LanesHere,
    /// Keeps the threads that are here in step.
    Step,
    /// Lets the other threads go on, since this one waits for them in a loop.
    Yield,
    /// Ends the thread.
    Stop,
}

impl std::ops::Deref for Expr {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.0
    }
}

impl Expr {
    pub fn new(kind: ExprKind, operands: Vec<Self>, ty: impl Into<Type>) -> Self {
        let has_own_effect = match kind {
            ExprKind::Prefix(operator) => matches!(operator, n::INCREMENT | n::DECREMENT),
            ExprKind::Postfix(_) | ExprKind::Assign(_) => true,
            ExprKind::Call(_) | ExprKind::Native(_) | ExprKind::Primitive(_) => true,
            ExprKind::Statements(_) => true,
            _ => false,
        };
        let has_effect = has_own_effect || operands.iter().any(|operand| operand.has_effect);
        let depths = operands.iter().map(|operand| operand.depth + 1);
        let depth = depths.max().unwrap_or(0);
        let node = Node {
            kind,
            operands,
            ty: ty.into(),
            at: 0,
            has_effect,
            depth,
            is_reference: false,
        };
        Self(Rc::new(node))
    }

    pub fn constant(value: Value) -> Self {
        Self::new(ExprKind::Constant(value), Vec::new(), value.scalar())
    }

    /// A small number, as an `int`.
    pub fn int(value: usize) -> Self {
        Self::constant(Value::Integer(value as i128, Scalar::Int))
    }

    /// A null pointer, or a number, a vector or a struct whose parts are all zero.
    pub fn zero(ty: &Type) -> Self {
        match ty.kind {
            Kind::Record(_) | Kind::Named(_) => Self::braces(Vec::new(), ty.clone()).literal(),
            _ => Self::new(ExprKind::Constant(Value::int(0)), Vec::new(), ty.decayed()),
        }
    }

    pub fn variable(variable: &Rc<Variable>) -> Self {
        Self::new(
            ExprKind::Variable(variable.clone()),
            Vec::new(),
            variable.ty.clone(),
        )
    }

    pub fn native(name: &str, arguments: Vec<Self>, result: impl Into<Type>) -> Self {
        Self::new(ExprKind::Native(name.into()), arguments, result)
    }

    pub fn primitive(primitive: Primitive, arguments: Vec<Self>, result: impl Into<Type>) -> Self {
        Self::new(ExprKind::Primitive(primitive), arguments, result)
    }

    pub fn braces(items: Vec<Self>, ty: Type) -> Self {
        Self::new(ExprKind::Braces(None), items, ty)
    }

    pub fn statements(body: Vec<Stmt>) -> Self {
        let inline = Inline { this: None, body };
        Self::new(ExprKind::Statements(inline.into()), Vec::new(), Kind::Void)
    }

    /// Statements that make an object at `address`, through the pointer `this`. Like a constructor's call, they give
    /// `this`.
    pub fn in_place(this: &Rc<Variable>, body: Vec<Stmt>, address: Self) -> Self {
        let ty = this.ty.clone();
        let this = Some(this.clone());
        Self::new(
            ExprKind::Statements(Inline { this, body }.into()),
            vec![address],
            ty,
        )
    }

    pub fn unevaluated() -> Self {
        Self::new(ExprKind::Unevaluated, Vec::new(), Kind::Void)
    }

    /// Makes an object of an initialiser in braces.
    pub fn literal(self) -> Self {
        let ty = self.ty.clone();
        Self::new(ExprKind::Literal, vec![self], ty)
    }

    pub fn binary(self, operator: Name, right: Self, ty: impl Into<Type>) -> Self {
        Self::new(ExprKind::Binary(operator), vec![self, right], ty)
    }

    pub fn compare(self, operator: Name, right: Self) -> Self {
        self.binary(operator, right, Kind::Bool)
    }

    /// The opposite condition, which need not be 0 or 1.
    pub fn negated(self) -> Self {
        if let ExprKind::Prefix(n::BANG) = self.kind {
            return self.operands[0].clone();
        }
        Self::new(ExprKind::Prefix(n::BANG), vec![self], Kind::Bool)
    }

    /// `self, next`.
    pub fn then(self, next: Self) -> Self {
        let ty = next.ty.clone();
        self.binary(n::COMMA, next, ty)
    }

    pub fn assign(self, value: Self) -> Self {
        let ty = self.ty.decayed();
        Self::new(ExprKind::Assign(None), vec![self, value], ty)
    }

    /// `self ? then : otherwise`.
    pub fn select(self, then: Self, otherwise: Self, ty: Type) -> Self {
        Self::new(ExprKind::Conditional, vec![self, then, otherwise], ty)
    }

    pub fn cast(self, ty: impl Into<Type>) -> Self {
        Self::new(ExprKind::Cast, vec![self], ty)
    }

    pub fn member(self, name: &str, ty: Type) -> Self {
        Self::new(ExprKind::Member(name.into()), vec![self], ty)
    }

    pub fn index(self, index: Self) -> Self {
        let element = self.ty.target().or(index.ty.target());
        let ty = element.cloned().unwrap_or(Kind::Void.into());
        Self::new(ExprKind::Index, vec![self, index], ty)
    }

    pub fn dereference(self) -> Self {
        if let ExprKind::Prefix(n::AMP) = self.kind {
            return self.operands[0].clone();
        }
        let ty = self.ty.target().cloned().unwrap_or(Kind::Void.into());
        Self::new(ExprKind::Prefix(n::STAR), vec![self], ty)
    }

    pub fn address(self) -> Self {
        if matches!(self.kind, ExprKind::Prefix(n::STAR)) && self.operands[0].ty.is_pointer() {
            return self.operands[0].clone();
        }
        let ty = self.ty.pointer();
        Self::new(ExprKind::Prefix(n::AMP), vec![self], ty)
    }

    /// The same expression, as coming from this token.
    pub fn located(mut self, at: At) -> Self {
        Rc::make_mut(&mut self.0).at = at;
        self
    }

    /// The same expression, with [`Node::is_reference`] set so if it is an `&`.
    pub fn with_reference(mut self, is_reference: bool) -> Self {
        if self.is_reference != is_reference && matches!(self.kind, ExprKind::Prefix(n::AMP)) {
            Rc::make_mut(&mut self.0).is_reference = is_reference;
        }
        self
    }

    pub fn with_operands(&self, operands: Vec<Self>) -> Self {
        Self::new(self.kind.clone(), operands, self.ty.clone())
            .located(self.at)
            .with_reference(self.is_reference)
    }

    pub fn with_first_operand(&self, first: Self) -> Self {
        let mut operands = self.operands.clone();
        operands[0] = first;
        self.with_operands(operands)
    }

    /// A number that no other expression has while this one exists.
    pub fn identity(&self) -> usize {
        Rc::as_ptr(&self.0) as usize
    }

    pub fn is_primitive(&self, primitive: Primitive) -> bool {
        matches!(self.kind, ExprKind::Primitive(own) if own == primitive)
    }

    pub fn is_variable(&self, variable: &Variable) -> bool {
        matches!(&self.kind, ExprKind::Variable(own) if own.name == variable.name)
    }

    /// Whether it changes its first operand.
    pub fn is_update(&self) -> bool {
        matches!(
            self.kind,
            ExprKind::Assign(_)
                | ExprKind::Postfix(_)
                | ExprKind::Prefix(n::INCREMENT | n::DECREMENT)
        )
    }

    /// Whether its form shows that it is an integer from 0 up to, and not including, `limit`.
    pub fn is_known_below(&self, limit: usize) -> bool {
        let is_unsigned = matches!(self.ty.kind, Kind::Scalar(scalar) if scalar.is_unsigned());
        match (&self.kind, &self.operands[..]) {
            (ExprKind::Constant(Value::Integer(value, _)), _) => (0..limit as i128).contains(value),
            (ExprKind::Cast, [operand]) => operand.is_known_below(limit),
            (ExprKind::Binary(n::AMP), [a, b]) => {
                b.is_known_below(limit) || a.is_known_below(limit)
            }
            (ExprKind::Binary(n::PERCENT), [_, divisor]) => {
                is_unsigned && divisor.is_known_below(limit + 1)
            }
            _ => false,
        }
    }

    /// What is under any casts.
    pub fn without_casts(&self) -> &Self {
        match self.kind {
            ExprKind::Cast => self.operands[0].without_casts(),
            _ => self,
        }
    }

    /// The variable that this is, or is a member or an element of.
    pub fn root(&self) -> Option<&Rc<Variable>> {
        match &self.kind {
            ExprKind::Variable(variable) => Some(variable),
            ExprKind::Member(_) => self.operands[0].root(),
            ExprKind::Index if self.operands[0].ty.is_array() => self.operands[0].root(),
            _ => None,
        }
    }

    /// Its [`root`](Self::root), if that is one of the function's own variables.
    pub fn automatic_root(&self) -> Option<&Rc<Variable>> {
        self.root()
            .filter(|variable| variable.storage == Storage::Automatic)
    }

    /// The variables whose addresses it takes, by `&` or by using an array as a pointer.
    pub fn addressed_variables(&self) -> impl Iterator<Item = &Rc<Variable>> {
        let is_addressed = |(position, operand): &(usize, &Self)| match self.kind {
            ExprKind::Prefix(n::AMP) => true,
            ExprKind::Index if *position == 0 => false,
            _ => operand.ty.is_array(),
        };
        self.operands
            .iter()
            .enumerate()
            .filter(is_addressed)
            .filter_map(|(_, operand)| operand.root())
    }

    /// The names of the variables that it updates, or whose addresses it takes.
    pub fn changed_names(&self) -> impl Iterator<Item = Rc<str>> {
        let updated = if self.is_update() {
            self.operands[0].root()
        } else {
            None
        };
        let variables = self.addressed_variables().chain(updated);
        variables.map(|variable| variable.name.clone())
    }

    /// Visits it and all that is in it, outermost first.
    pub fn visit(&self, visitor: &mut impl FnMut(&Self)) {
        visitor(self);
        for operand in &self.operands {
            operand.visit(visitor);
        }
    }

    /// Whether it, or anything in it, passes the test.
    pub fn contains(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.operands.iter().any(|operand| operand.contains(test))
    }

    /// Replaces all that is in it, and then itself.
    pub fn rewritten(&self, rewriter: &mut impl FnMut(Self) -> Self) -> Self {
        if self.operands.is_empty() {
            return rewriter(self.clone());
        }
        let mut operands = Vec::with_capacity(self.operands.len());
        for operand in &self.operands {
            operands.push(operand.rewritten(rewriter));
        }
        rewriter(self.with_operands(operands))
    }
}
