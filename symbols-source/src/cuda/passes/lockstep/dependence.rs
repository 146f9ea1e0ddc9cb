//! What a statement or an expression depends on, as far as that decides whether all threads of a block agree on it.
//!
//! That is asked in two ways. To run a statement in inactive threads too, agreement must be proved. To find out whether
//! threads go different ways at all, the program can be taken to have no race. Threads that read one address then agree.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::warp_numbers::WarpNumbers;
use crate::cuda::tree::{
    Expr, ExprKind, FunctionId, Kind, Primitive, Program, Stmt, StmtKind, Storage, Variable,
};
use crate::layout::Scalar;
use crate::syntax::Value;
use crate::text::names::n;

/// How far a value can differ between threads. Each is worse than the one before.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Variance {
    /// It follows from constants and the launch's sizes.
    #[default]
    Fixed,
    /// It is the same in all threads of a block.
    Uniform,
    Varying,
}

#[derive(Clone, Default)]
pub struct Dependence {
    /// The variance at best, before the variables are looked at. Anything that touches memory through a pointer varies.
    pub variance: Variance,
    /// Whether the code can touch memory, trap or hang. An inactive thread must not run such code, since the branch
    /// that the thread skipped may be what makes it safe.
    pub is_risky: bool,
    /// The automatic variables that the code reads or writes.
    pub named: Vec<Rc<str>>,
    /// The automatic variables that the code writes.
    pub written: Vec<Rc<str>>,
}

/// The threads that are asked whether they agree.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Among {
    Block,
    /// The lanes of a warp, in a block where a rank over this many axes tells the warps apart.
    Warp {
        axes: usize,
    },
}

/// What is known of the whole program.
pub struct Facts {
    basis: Basis,
    /// What each function's result depends on, besides its arguments.
    functions: FxHashMap<FunctionId, Dependence>,
}

/// What it takes for threads to count as agreeing.
enum Basis {
    Proof {
        /// The symbols that a kernel may change. This is `None` if units in other languages may change any.
        changed: Option<FxHashSet<Rc<str>>>,
    },
    NoRaces {
        /// `__syncthreads_count` and its relatives, which give all threads one answer.
        counting: FxHashSet<FunctionId>,
        /// This is set if only the lanes of a warp must agree.
        warp_numbers: Option<WarpNumbers>,
    },
}

impl Facts {
    /// What is proved of a block's threads. In `order`, each function comes after those that it calls.
    pub fn proved(program: &Program, order: &[FunctionId], is_linked: bool) -> Self {
        let mut changed = FxHashSet::default();
        let mut note_changes = |expr: &Expr| changed.extend(expr.changed_names());
        for &id in order {
            program.functions[id].visit(&mut note_changes);
        }
        let globals = program.units.iter().flat_map(|unit| &unit.globals);
        for initial in globals.filter_map(|global| global.initial.as_ref()) {
            initial.visit(&mut note_changes);
        }
        let changed = (!is_linked).then_some(changed);
        Self::new(program, order, Basis::Proof { changed })
    }

    /// What holds if the program has no race.
    pub fn without_races(program: &Program, order: &[FunctionId], among: Among) -> Self {
        let mut counting = FxHashSet::default();
        let mut warp_numbers = match among {
            Among::Block => None,
            Among::Warp { axes } => Some(WarpNumbers::new(axes)),
        };
        for &id in order {
            let function = &program.functions[id];
            if function.is_built_in && function.contains(&|expr| is_count(expr, &counting)) {
                counting.insert(id);
            }
            if let Some(warp_numbers) = &mut warp_numbers {
                warp_numbers.add_function(id, function);
            }
        }
        let basis = Basis::NoRaces {
            counting,
            warp_numbers,
        };
        Self::new(program, order, basis)
    }

    fn new(program: &Program, order: &[FunctionId], basis: Basis) -> Self {
        let mut facts = Self {
            basis,
            functions: FxHashMap::default(),
        };
        for &id in order {
            let function = &program.functions[id];
            let mut own = Dependence::default();
            if function.body.is_none() {
                own.variance = Variance::Varying;
                own.is_risky = true;
            }
            for statement in function.statements() {
                facts.add_statement(statement, &mut own);
            }
            // A function's variables mean nothing to its callers.
            own.named = Vec::new();
            own.written = Vec::new();
            facts.functions.insert(id, own);
        }
        facts
    }

    pub fn of_statement(&self, statement: &Stmt) -> Dependence {
        let mut own = Dependence::default();
        self.add_statement(statement, &mut own);
        own.is_risky &= self.needs_proof();
        own
    }

    pub fn of_expression(&self, expr: &Expr) -> Dependence {
        let mut own = Dependence::default();
        self.add_expression(expr, &mut own);
        own.is_risky &= self.needs_proof();
        own
    }

    fn add_statement(&self, statement: &Stmt, into: &mut Dependence) {
        statement.visit(&mut |statement| match &statement.kind {
            StmtKind::Declare(variable, _) => {
                into.named.push(variable.name.clone());
                into.written.push(variable.name.clone());
            }
            StmtKind::Loop(_) | StmtKind::Goto(_) => into.is_risky = true,
            StmtKind::Assembly(assembly) => {
                into.is_risky = true;
                into.variance = Variance::Varying;
                for (_, place) in &assembly.outputs {
                    if let Some(variable) = place.root() {
                        into.written.push(variable.name.clone());
                    }
                }
            }
            _ => {}
        });
        statement.visit(&mut |statement| {
            for expr in statement.expressions() {
                self.add_expression(expr, into);
            }
        });
    }

    fn add_expression(&self, expr: &Expr, into: &mut Dependence) {
        if self.is_agreed_whatever_its_operands(expr) {
            into.variance = into.variance.max(Variance::Uniform);
            return;
        }
        self.add_node(expr, into);
        for operand in &expr.operands {
            self.add_expression(operand, into);
        }
    }

    fn is_agreed_whatever_its_operands(&self, expr: &Expr) -> bool {
        let Basis::NoRaces {
            counting,
            warp_numbers,
        } = &self.basis
        else {
            return false;
        };
        let tells_warps_apart = |numbers: &WarpNumbers| numbers.is_same_in_a_warp(expr);
        (is_count(expr, counting) || warp_numbers.as_ref().is_some_and(tells_warps_apart))
            && !expr.contains(&Expr::is_update)
    }

    /// The variance of what threads find at one address, and of an address that all of them share.
    fn of_memory(&self) -> Variance {
        match self.basis {
            Basis::Proof { .. } => Variance::Varying,
            Basis::NoRaces { .. } => Variance::Uniform,
        }
    }

    /// Adds what the expression itself depends on, and not its operands.
    fn add_node(&self, expr: &Expr, into: &mut Dependence) {
        let mut variance = self.of_node(expr);
        if let ExprKind::Call(callee) = &expr.kind {
            into.is_risky |= self.functions[callee].is_risky;
        }
        if let ExprKind::Variable(variable) = &expr.kind
            && variable.storage == Storage::Automatic
        {
            into.named.push(variable.name.clone());
        }
        if expr.is_update() {
            match expr.operands[0].root() {
                Some(variable) if variable.storage == Storage::Automatic => {
                    into.written.push(variable.name.clone())
                }
                _ => variance = Variance::Varying,
            }
        }
        into.variance = into.variance.max(variance);
        // Besides a thread's own position, only memory varies.
        let is_position = matches!(&expr.kind, ExprKind::Native(name) if &**name == "get_local_id");
        let reaches_memory = variance == Variance::Varying
            && !is_position
            && !matches!(expr.kind, ExprKind::Call(_));
        into.is_risky |= reaches_memory || can_trap(expr);
    }

    /// The variance of the expression itself, if its operands and its automatic variables are fixed.
    fn of_node(&self, expr: &Expr) -> Variance {
        if expr.ty.is_volatile || expr.addressed_variables().any(is_threads_own) {
            return Variance::Varying;
        }
        if expr.addressed_variables().next().is_some() && self.needs_proof() {
            return Variance::Varying;
        }
        match &expr.kind {
            // An array can give its address away wherever it is named, so only one that no thread owns is followed.
            ExprKind::Variable(variable)
                if variable.storage == Storage::Automatic && expr.ty.is_array() =>
            {
                Variance::Varying
            }
            ExprKind::Member(_) if expr.ty.is_array() => match expr.automatic_root() {
                Some(_) => Variance::Varying,
                None => self.of_memory(),
            },
            ExprKind::Variable(variable) => self.of_variable(variable),
            ExprKind::Index if expr.root().is_some() => Variance::Fixed,
            ExprKind::Index | ExprKind::Prefix(n::STAR) => self.of_memory(),
            ExprKind::Primitive(_) => Variance::Varying,
            ExprKind::Native(name) => of_native(name, expr),
            ExprKind::Call(callee) => self.functions[callee].variance,
            _ => Variance::Fixed,
        }
    }

    fn of_variable(&self, variable: &Variable) -> Variance {
        let is_unchanged = || match &self.basis {
            Basis::Proof {
                changed: Some(changed),
            } => !changed.contains(&variable.name),
            _ => false,
        };
        match variable.storage {
            Storage::Automatic => Variance::Fixed,
            Storage::PerThread | Storage::Scratch => Variance::Varying,
            Storage::Static if variable.ty.is_const || is_unchanged() => Variance::Uniform,
            _ => self.of_memory(),
        }
    }

    fn needs_proof(&self) -> bool {
        matches!(self.basis, Basis::Proof { .. })
    }
}

fn is_count(expr: &Expr, counting: &FxHashSet<FunctionId>) -> bool {
    match expr.kind {
        ExprKind::Call(callee) => counting.contains(&callee),
        _ => expr.is_primitive(Primitive::Count),
    }
}

fn is_threads_own(variable: &Rc<Variable>) -> bool {
    matches!(
        variable.storage,
        Storage::Automatic | Storage::PerThread | Storage::Scratch
    )
}

fn of_native(name: &str, call: &Expr) -> Variance {
    let reaches_memory = |operand: &Expr| operand.ty.target().is_some() || operand.ty.is_opaque();
    match name {
        "get_local_id" => Variance::Varying,
        "get_group_id" => Variance::Uniform,
        _ if call.ty.is_void() || call.operands.iter().any(reaches_memory) => Variance::Varying,
        _ => Variance::Fixed,
    }
}

fn can_trap(expr: &Expr) -> bool {
    match expr.kind {
        ExprKind::Index => !matches!(expr.operands[1].kind, ExprKind::Constant(_)),
        ExprKind::Binary(n::SLASH | n::PERCENT) | ExprKind::Assign(Some(n::SLASH | n::PERCENT)) => {
            !matches!(expr.ty.kind, Kind::Scalar(Scalar::Float | Scalar::Double))
                && !is_positive(&expr.operands[1])
        }
        _ => false,
    }
}

fn is_positive(divisor: &Expr) -> bool {
    match &divisor.kind {
        ExprKind::Constant(Value::Integer(value, _)) => *value > 0,
        ExprKind::Cast if matches!(divisor.ty.kind, Kind::Scalar(Scalar::Int | Scalar::UInt)) => {
            matches!(
                divisor.operands[0].kind,
                ExprKind::Cast | ExprKind::Native(_)
            ) && is_positive(&divisor.operands[0])
        }
        ExprKind::Native(name) => matches!(&**name, "get_local_size" | "get_num_groups"),
        _ => false,
    }
}
