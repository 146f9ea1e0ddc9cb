//! Evaluates calls of `constexpr` functions of numbers, by interpreting their trees.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::functions::Function;
use super::{Unit, functions};
use crate::cuda::failure::{Cause, Failure, Result};
use crate::cuda::read::parse::bodies;
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{self, Expr, ExprKind, FunctionId, Label, Loop, Stmt, StmtKind, Variable};
use crate::layout::Scalar;
use crate::names::{Name, n};
use crate::syntax::{Id, Value};

/// What an expression gives.
#[derive(Clone, Copy)]
enum Datum {
    /// The result of a `void` expression, or a variable that has not been set.
    Nothing,
    Number(Value),
    /// A reference or a pointer to a cell.
    Address(usize),
}

/// How a statement ends.
enum Flow {
    Next,
    Break,
    Continue,
    Return(Datum),
}

struct Interpreter<'u, 'a> {
    unit: &'u mut Unit<'a>,
    /// The variables of all calls that have not returned.
    cells: Vec<Datum>,
    /// The cell of each variable of the innermost call.
    variables: FxHashMap<Rc<str>, usize>,
    /// The statement that is being run.
    at: At,
}

/// The result of a call with these arguments, or `None` if the device has to make it.
pub fn evaluate(
    unit: &mut Unit<'_>,
    function: Id<Function>,
    arguments: &[Value],
    at: At,
) -> Result<Option<Value>> {
    let mut interpreter = Interpreter {
        unit,
        cells: Vec::new(),
        variables: FxHashMap::default(),
        at,
    };
    match interpreter.call_with_numbers(function, arguments) {
        Ok(value) => Ok(Some(value)),
        Err(failure) if failure.cause == Cause::Exhausted => Err(failure),
        Err(failure) => {
            unit.obstacle.get_or_insert(failure);
            Ok(None)
        }
    }
}

impl Interpreter<'_, '_> {
    fn not_constant(&self) -> Failure {
        Failure::refused(self.at, "this in a constant")
    }

    fn new_cell(&mut self, datum: Datum) -> usize {
        self.cells.push(datum);
        self.cells.len() - 1
    }

    fn call_with_numbers(&mut self, function: Id<Function>, numbers: &[Value]) -> Result<Value> {
        if let Some(name) = self.unit.functions[function].attributes.opencl.clone() {
            return self.native(&name, numbers);
        }
        let signature = self.unit.functions[function].signature.clone();
        let mut arguments = Vec::new();
        for (parameter, &number) in signature.parameters.iter().zip(numbers) {
            let datum = Datum::Number(number);
            arguments.push(if parameter.ty.is_reference() {
                Datum::Address(self.new_cell(datum))
            } else {
                datum
            });
        }
        let output = functions::reach(self.unit, function, None, self.at)?;
        let result = match self.call(output, arguments)? {
            Datum::Address(cell) => self.cells.get(cell).copied().unwrap_or(Datum::Nothing),
            result => result,
        };
        self.as_number(result)
    }

    fn call(&mut self, function: FunctionId, arguments: Vec<Datum>) -> Result<Datum> {
        let _level = self.unit.budget.descend(self.at)?;
        if !self
            .unit
            .item_of(self.unit.functions.sources[&function])
            .flags
            .is_constexpr
        {
            return Err(self.not_constant());
        }
        let outcome = bodies::read(self.unit, function);
        let tree::Function {
            parameters, body, ..
        } = self.unit.program.functions[function].clone();
        let Some(body) = body else {
            return Err(outcome.err().unwrap_or_else(|| self.not_constant()));
        };
        let callers = std::mem::take(&mut self.variables);
        let first_cell = self.cells.len();
        for (parameter, argument) in parameters.iter().zip(arguments) {
            self.declare(parameter, argument);
        }
        let flow = self.statements(&body)?;
        self.variables = callers;
        self.cells.truncate(first_cell);
        Ok(if let Flow::Return(result) = flow {
            result
        } else {
            Datum::Nothing
        })
    }

    /// These are the only functions of OpenCL C that CUDA's header calls `constexpr`.
    fn native(&self, name: &str, arguments: &[Value]) -> Result<Value> {
        let (operator, a, b) = match (name, arguments) {
            ("min", &[a, b]) => (n::LT, a, b),
            ("max", &[a, b]) => (n::GT, a, b),
            _ => return Err(self.not_constant()),
        };
        Ok(if self.known(a.binary(operator, b))?.is_true() {
            a
        } else {
            b
        })
    }

    fn declare(&mut self, variable: &Variable, datum: Datum) {
        // A variable in a loop keeps its cell.
        match self.variables.get(&variable.name) {
            Some(&cell) => self.cells[cell] = datum,
            None => {
                let cell = self.new_cell(datum);
                self.variables.insert(variable.name.clone(), cell);
            }
        }
    }

    fn statements(&mut self, statements: &[Stmt]) -> Result<Flow> {
        for statement in statements {
            match self.statement(statement)? {
                Flow::Next => {}
                flow => return Ok(flow),
            }
        }
        Ok(Flow::Next)
    }

    fn statement(&mut self, statement: &Stmt) -> Result<Flow> {
        if statement.at != 0 {
            self.at = statement.at;
        }
        match &statement.kind {
            StmtKind::Expr(expr) => _ = self.value(expr)?,
            StmtKind::Declare(variable, None) => self.declare(variable, Datum::Nothing),
            StmtKind::Declare(variable, Some(initial)) => {
                let datum = self.value(initial)?;
                self.declare(variable, datum);
            }
            StmtKind::Block(body) => return self.statements(body),
            StmtKind::If {
                test,
                then,
                otherwise,
            } => {
                let is_true = self.number(test)?.is_true();
                return self.statements(if is_true { then } else { otherwise });
            }
            StmtKind::Loop(repeat) => return self.repeat(repeat),
            StmtKind::Switch(value, body) => return self.switch(value, body),
            StmtKind::Label(_) => {}
            StmtKind::Break => return Ok(Flow::Break),
            StmtKind::Continue => return Ok(Flow::Continue),
            StmtKind::Return(None) => return Ok(Flow::Return(Datum::Nothing)),
            StmtKind::Return(Some(value)) => return Ok(Flow::Return(self.value(value)?)),
            StmtKind::Unreadable(failure) => return Err(Failure::clone(failure)),
            StmtKind::Goto(_) | StmtKind::Assembly(_) => return Err(self.not_constant()),
        }
        Ok(Flow::Next)
    }

    fn repeat(&mut self, repeat: &Loop) -> Result<Flow> {
        let mut skips_test = repeat.tests_last;
        loop {
            self.unit.budget.spend(16);
            let _level = self.unit.budget.descend(self.at)?;
            if let Some(test) = &repeat.test
                && !skips_test
                && !self.number(test)?.is_true()
            {
                return Ok(Flow::Next);
            }
            skips_test = false;
            match self.statements(&repeat.body)? {
                Flow::Break => return Ok(Flow::Next),
                Flow::Return(result) => return Ok(Flow::Return(result)),
                Flow::Next | Flow::Continue => {}
            }
            if let Some(step) = &repeat.step {
                self.value(step)?;
            }
        }
    }

    fn switch(&mut self, value: &Expr, body: &[Stmt]) -> Result<Flow> {
        let value = self.number(value)?;
        if body
            .iter()
            .flat_map(Stmt::children)
            .any(Stmt::has_case_label)
        {
            return Err(self.not_constant());
        }
        let is_case = |statement: &Stmt| match statement.kind {
            StmtKind::Label(Label::Case(case)) => {
                value.binary(n::EQ, case).is_some_and(Value::is_true)
            }
            _ => false,
        };
        let is_default =
            |statement: &Stmt| matches!(statement.kind, StmtKind::Label(Label::Default));
        let start = body
            .iter()
            .position(is_case)
            .or(body.iter().position(is_default))
            .unwrap_or(body.len());
        Ok(match self.statements(&body[start..])? {
            Flow::Break => Flow::Next,
            flow => flow,
        })
    }

    fn known(&self, value: Option<Value>) -> Result<Value> {
        value.ok_or_else(|| self.not_constant())
    }

    fn as_number(&self, datum: Datum) -> Result<Value> {
        match datum {
            Datum::Number(value) => Ok(value),
            _ => Err(self.not_constant()),
        }
    }

    fn number(&mut self, expr: &Expr) -> Result<Value> {
        let datum = self.value(expr)?;
        self.as_number(datum)
    }

    fn converted(&self, datum: Datum, ty: &tree::Type) -> Result<Datum> {
        Ok(match (datum, &ty.kind) {
            (_, tree::Kind::Void) => Datum::Nothing,
            (Datum::Number(value), tree::Kind::Bool) => {
                Datum::Number(Value::Integer(value.is_true().into(), Scalar::UChar))
            }
            (Datum::Number(value), tree::Kind::Scalar(scalar)) => {
                Datum::Number(self.known(value.convert(*scalar))?)
            }
            (Datum::Address(_), tree::Kind::Pointer(_)) => datum,
            _ => return Err(self.not_constant()),
        })
    }

    /// The cell that an lvalue is.
    fn cell(&mut self, expr: &Expr) -> Result<usize> {
        let cell = match &expr.kind {
            ExprKind::Variable(variable) => self.variables.get(&variable.name).copied(),
            ExprKind::Prefix(n::STAR) => match self.value(&expr.operands[0])? {
                Datum::Address(cell) if cell < self.cells.len() => Some(cell),
                _ => None,
            },
            _ => None,
        };
        cell.ok_or_else(|| self.not_constant())
    }

    fn value(&mut self, expr: &Expr) -> Result<Datum> {
        self.unit.budget.spend(1);
        let operands = &expr.operands[..];
        let datum = match expr.kind {
            ExprKind::Constant(value) => return Ok(Datum::Number(value)),
            ExprKind::Variable(_) | ExprKind::Prefix(n::STAR) => {
                let cell = self.cell(expr)?;
                self.cells[cell]
            }
            ExprKind::Prefix(n::AMP) => Datum::Address(self.cell(&operands[0])?),
            _ if expr.is_update() => self.update(expr)?,
            ExprKind::Prefix(operator) => {
                let operand = self.number(&operands[0])?;
                Datum::Number(self.known(operand.unary(operator))?)
            }
            ExprKind::Binary(n::COMMA) => {
                self.value(&operands[0])?;
                self.value(&operands[1])?
            }
            ExprKind::Binary(operator) => {
                Datum::Number(self.binary(operator, &operands[0], &operands[1])?)
            }
            ExprKind::Conditional => {
                let is_true = self.number(&operands[0])?.is_true();
                self.value(&operands[if is_true { 1 } else { 2 }])?
            }
            ExprKind::Cast if expr.ty.is_pointer() => return Err(self.not_constant()),
            ExprKind::Cast | ExprKind::Saturate => self.value(&operands[0])?,
            ExprKind::Call(function) => {
                let arguments = operands
                    .iter()
                    .map(|operand| self.value(operand))
                    .collect::<Result<_>>()?;
                self.call(function, arguments)?
            }
            ExprKind::Native(ref name) => {
                let arguments: Vec<_> = operands
                    .iter()
                    .map(|operand| self.number(operand))
                    .collect::<Result<_>>()?;
                Datum::Number(self.native(name, &arguments)?)
            }
            _ => return Err(self.not_constant()),
        };
        self.converted(datum, &expr.ty)
    }

    fn binary(&mut self, operator: Name, left: &Expr, right: &Expr) -> Result<Value> {
        let left = self.number(left)?;
        if matches!(operator, n::AND | n::OR) && left.is_true() == (operator == n::OR) {
            return Ok(left);
        }
        let right = self.number(right)?;
        self.known(left.binary(operator, right))
    }

    /// An assignment, or `++` or `--`.
    fn update(&mut self, expr: &Expr) -> Result<Datum> {
        let (operator, operand) = match expr.kind {
            ExprKind::Assign(operator) => (operator, self.value(&expr.operands[1])?),
            ExprKind::Prefix(n::INCREMENT) | ExprKind::Postfix(n::INCREMENT) => {
                (Some(n::PLUS), Datum::Number(Value::int(1)))
            }
            _ => (Some(n::MINUS), Datum::Number(Value::int(1))),
        };
        let cell = self.cell(&expr.operands[0])?;
        let old = self.cells[cell];
        let new = match operator {
            Some(operator) => Datum::Number(
                self.known(
                    self.as_number(old)?
                        .binary(operator, self.as_number(operand)?),
                )?,
            ),
            None => operand,
        };
        self.cells[cell] = self.converted(new, &expr.ty)?;
        Ok(if matches!(expr.kind, ExprKind::Postfix(_)) {
            old
        } else {
            self.cells[cell]
        })
    }
}
