//! Finds out which kinds of collective each function reaches.

use rustc_hash::FxHashMap;

use crate::cuda::tree::{Expr, ExprKind, FunctionId, Primitive, Program};

/// What a function or an expression waits for.
#[derive(Clone, Copy, Default)]
pub struct Waits {
    /// It waits for the whole block.
    pub for_block: bool,
    /// It waits for some lanes of its warp.
    pub for_warp: bool,
    /// Its wait also lets a thread read what the others have written. A shuffle's does not.
    pub orders_memory: bool,
    /// It waits for whichever thread will end its loop.
    pub yields: bool,
    /// It waits for no thread, but keeps in step with those that are there.
    pub steps: bool,
}

impl Waits {
    pub fn any(self) -> bool {
        self.for_others() || self.steps
    }

    /// Whether it can wait for a thread that is somewhere else.
    pub fn for_others(self) -> bool {
        self.for_block || self.for_warp || self.yields
    }

    pub fn add(&mut self, more: Self) {
        self.for_block |= more.for_block;
        self.for_warp |= more.for_warp;
        self.orders_memory |= more.orders_memory;
        self.yields |= more.yields;
        self.steps |= more.steps;
    }
}

pub struct WaitsByFunction(FxHashMap<FunctionId, Waits>);

impl WaitsByFunction {
    /// In `order`, each function comes after those that it calls.
    pub fn new(program: &Program, order: &[FunctionId]) -> Self {
        let mut all = Self(FxHashMap::default());
        for &id in order {
            let function = &program.functions[id];
            let mut waits = function
                .definition
                .map(|definition| all.of_function(definition))
                .unwrap_or_default();
            function.visit(&mut |expr| waits.add(all.of(expr)));
            all.0.insert(id, waits);
        }
        all
    }

    pub fn of_function(&self, function: FunctionId) -> Waits {
        self.0.get(&function).copied().unwrap_or_default()
    }

    /// The waits of the expression itself, without those of its operands.
    pub fn of(&self, expr: &Expr) -> Waits {
        let none = Waits::default();
        match expr.kind {
            ExprKind::Call(callee) => self.of_function(callee),
            ExprKind::Primitive(Primitive::Barrier | Primitive::Count) => Waits {
                for_block: true,
                orders_memory: true,
                ..none
            },
            ExprKind::Primitive(Primitive::WarpBarrier) => Waits {
                for_warp: true,
                orders_memory: true,
                ..none
            },
            ExprKind::Primitive(Primitive::Exchange | Primitive::Shuffle) => Waits {
                for_warp: true,
                ..none
            },
            ExprKind::Primitive(Primitive::Yield) => Waits {
                yields: true,
                ..none
            },
            ExprKind::Primitive(Primitive::Poll | Primitive::LanesHere | Primitive::Step) => {
                Waits {
                    steps: true,
                    ..none
                }
            }
            _ => none,
        }
    }
}
