//! The interpreter's memory, calls and statements.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::data::{self, Address, Datum};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::parse::bodies;
use crate::cuda::read::unit::functions::Function;
use crate::cuda::read::unit::{Unit, functions};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{
    self, Expr, ExprKind, FunctionId, Inline, Label, Loop, Stmt, StmtKind, Storage, Variable,
};
use crate::syntax::{Id, Value};
use crate::text::names::n;

/// How a statement ends.
enum Flow {
    Next,
    Break,
    Continue,
    Return(Datum),
}

/// A variable or a temporary.
struct Cell {
    datum: Datum,
    /// What it stands for, if that exists outside the evaluation.
    origin: Option<Expr>,
}

pub struct Interpreter<'u, 'a> {
    pub unit: &'u mut Unit<'a>,
    cells: Vec<Cell>,
    /// The cell of each variable of the innermost call.
    variables: FxHashMap<Rc<str>, usize>,
    /// The cell of each variable from outside the evaluation that has been named.
    outer: FxHashMap<*const Variable, usize>,
    /// The statement that is being run.
    at: At,
}

impl<'u, 'a> Interpreter<'u, 'a> {
    pub fn new(unit: &'u mut Unit<'a>, at: At) -> Self {
        Self {
            unit,
            cells: Vec::new(),
            variables: FxHashMap::default(),
            outer: FxHashMap::default(),
            at,
        }
    }

    pub fn not_constant(&self) -> Failure {
        Failure::refused(self.at, "this in a constant")
    }

    pub fn new_cell(&mut self, datum: Datum, origin: Option<Expr>) -> Address {
        self.cells.push(Cell { datum, origin });
        Address {
            cell: self.cells.len() - 1,
            path: Vec::new(),
        }
    }

    pub fn variable(&mut self, variable: &Rc<Variable>) -> Address {
        let own = match variable.storage {
            Storage::Automatic => self.variables.get(&variable.name),
            _ => None,
        };
        if let Some(&cell) = own.or(self.outer.get(&Rc::as_ptr(variable))) {
            return Address {
                cell,
                path: Vec::new(),
            };
        }
        let address = if variable.is_temporary {
            self.new_cell(Datum::Zero, None)
        } else {
            self.new_cell(Datum::Unknown, Some(Expr::variable(variable)))
        };
        self.outer.insert(Rc::as_ptr(variable), address.cell);
        address
    }

    pub fn load(&mut self, address: &Address) -> Result<Datum> {
        let cell = &self.cells[address.cell];
        if let (Datum::Unknown, Some(ExprKind::Variable(variable))) =
            (&cell.datum, cell.origin.as_ref().map(|it| &it.kind))
        {
            self.cells[address.cell].datum = self.constant_object(&variable.clone())?;
        }
        self.known(self.cells[address.cell].datum.part(&address.path))
    }

    /// The value of a variable from outside, if it never changes.
    fn constant_object(&mut self, variable: &Rc<Variable>) -> Result<Datum> {
        let _level = self.unit.budget.descend(self.at)?;
        let key = Rc::as_ptr(variable);
        if let Some(known) = self.unit.constants.values.get(&key) {
            return Ok(known.clone());
        }
        let (_, initial) = self.known(self.unit.constants.objects.get(&key).cloned())?;
        let cell_count = self.cells.len();
        let datum = self.initial(&initial, &variable.ty)?;
        // An address means nothing to a later evaluation.
        if self.cells.len() == cell_count
            && !initial.contains(&|it| matches!(it.kind, ExprKind::Variable(_)))
        {
            self.unit.constants.values.insert(key, datum.clone());
        }
        Ok(datum)
    }

    pub fn store(&mut self, address: &Address, datum: Datum) -> Result<()> {
        let cell = &mut self.cells[address.cell];
        match cell.datum.part_mut(&address.path) {
            // An object from outside the evaluation must not be changed.
            Some(place) if cell.origin.is_none() => *place = datum,
            _ => return Err(self.not_constant()),
        }
        Ok(())
    }

    /// An initialiser for this type that runs no code, and gives what the expression does.
    pub fn initializer(&mut self, expr: &Expr, ty: &tree::Type) -> Result<Expr> {
        let datum = self.initial(expr, ty)?;
        let is_global = |origin: &Expr| origin.automatic_root().is_none();
        let origin = |cell: usize| self.cells[cell].origin.clone().filter(is_global);
        self.known(data::to_expr(&self.unit.program, &datum, ty, &origin))
    }

    pub fn call_with_numbers(
        &mut self,
        function: Id<Function>,
        numbers: &[Value],
    ) -> Result<Value> {
        if let Some(name) = self.unit.functions[function].attributes.opencl.clone() {
            return self.native(&name, numbers);
        }
        let signature = self.unit.functions[function].signature.clone();
        let mut arguments = Vec::new();
        for (parameter, &number) in signature.parameters.iter().zip(numbers) {
            let datum = Datum::Number(number);
            arguments.push(if parameter.ty.is_reference() {
                Datum::Address(self.new_cell(datum, None))
            } else {
                datum
            });
        }
        let output = functions::reach(self.unit, function, None, self.at)?;
        let result = match self.call(output, arguments)? {
            Datum::Address(address) => self.load(&address)?,
            result => result,
        };
        self.as_number(&result)
    }

    pub fn call(&mut self, function: FunctionId, arguments: Vec<Datum>) -> Result<Datum> {
        let _level = self.unit.budget.descend(self.at)?;
        let source = *self.known(self.unit.functions.sources.get(&function))?;
        let item = self.unit.item_of(source);
        if !item.flags.is_constexpr
            && !item.flags.is_lambda
            && !self.unit.tokens.is_built_in(item.name_at)
        {
            return Err(self.not_constant());
        }
        let outcome = bodies::read(self.unit, function);
        let tree::Function {
            parameters,
            body,
            result,
            ..
        } = self.unit.program.functions[function].clone();
        let Some(body) = body else {
            return Err(outcome.err().unwrap_or_else(|| self.not_constant()));
        };
        let callers = std::mem::take(&mut self.variables);
        for (parameter, argument) in parameters.iter().zip(arguments) {
            let argument = self.converted(argument, &parameter.ty)?;
            self.declare(parameter, argument);
        }
        let flow = self.statements(&body)?;
        self.variables = callers;
        match flow {
            Flow::Return(datum) => self.converted(datum, &result),
            _ => Ok(Datum::Zero),
        }
    }

    /// Runs statements that stand in an expression. `address` is that of the object which they make.
    pub fn inline(&mut self, inline: &Inline, address: Datum) -> Result<Datum> {
        if let Some(this) = &inline.this {
            self.declare(this, address.clone());
        }
        match self.statements(&inline.body)? {
            Flow::Next => Ok(address),
            _ => Err(self.not_constant()),
        }
    }

    /// These are the only functions of OpenCL C that CUDA's header calls `constexpr`.
    pub fn native(&self, name: &str, arguments: &[Value]) -> Result<Value> {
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
            Some(&cell) => self.cells[cell].datum = datum,
            None => {
                let address = self.new_cell(datum, None);
                self.variables.insert(variable.name.clone(), address.cell);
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
            StmtKind::Declare(variable, None) => self.declare(variable, Datum::Zero),
            StmtKind::Declare(variable, Some(initial)) => {
                let datum = self.initial(initial, &variable.ty)?;
                self.declare(variable, datum);
            }
            StmtKind::Block(body) => return self.statements(body),
            StmtKind::If {
                test,
                then,
                otherwise,
            } => {
                let is_true = self.truth(test)?;
                return self.statements(if is_true { then } else { otherwise });
            }
            StmtKind::Loop(repeat) => return self.repeat(repeat),
            StmtKind::Switch(value, body) => return self.switch(value, body),
            StmtKind::Label(_) => {}
            StmtKind::Break => return Ok(Flow::Break),
            StmtKind::Continue => return Ok(Flow::Continue),
            StmtKind::Return(None) => return Ok(Flow::Return(Datum::Zero)),
            StmtKind::Return(Some(value)) => return Ok(Flow::Return(self.value(value)?)),
            StmtKind::Unreadable(failure) => return Err(Failure::clone(failure)),
            StmtKind::Goto(_) | StmtKind::Assembly(_) | StmtKind::Defer(_) => {
                return Err(self.not_constant());
            }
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
                && !self.truth(test)?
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
        // The interpreter cannot jump into a nested statement.
        let mut nested = body.iter().flat_map(Stmt::children);
        if nested.any(Stmt::has_case_label) {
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

    /// Turns `None` into the failure that says that the expression is no constant.
    pub fn known<T>(&self, value: Option<T>) -> Result<T> {
        value.ok_or_else(|| self.not_constant())
    }
}
