//! Addresses that pass through integers, which have no address space.
//!
//! To the driver, an integer that is cast to a pointer with no space is `private`. An address is followed through
//! arithmetic and variables, as in `(size_t)p + 15 & ~15`, and gives the cast its space. Where neither is sure,
//! `guesses` makes the cast an error. An integer that is read from a pointer's bytes counts as a cast of that pointer.

use rustc_hash::{FxHashMap, FxHashSet};

use super::classes::{Term, Terms};
use super::flows::Flows;
use super::pointer_bytes;
use super::puns::Side;
use crate::analysis::{parent_kind, without_casts};
use crate::check::integer;
use crate::layout::Space;
use crate::syntax::{ExprId, ExprKind, Id, Init, Module, Record, TypeKind, Variable};
use crate::text::names::{Name, n};

/// Where the pointer that an integer was made of points.
#[derive(Clone, Copy)]
pub struct Address {
    pub term: Term,
    /// Whether it has met an integer that could be the real address, of which it is then an offset.
    pub is_doubtful: bool,
}

impl Address {
    fn sure(term: Term) -> Self {
        Self {
            term,
            is_doubtful: false,
        }
    }

    fn doubted(self) -> Self {
        Self {
            is_doubtful: true,
            ..self
        }
    }

    /// The address once `offset` is added to it.
    fn moved(self, module: &Module, offset: ExprId) -> Self {
        if could_be_address(module, offset) {
            self.doubted()
        } else {
            self
        }
    }
}

/// An expression that makes an integer of a pointer, with the pointer's slot.
#[derive(Clone, Copy)]
pub struct ToInteger {
    pub expression: ExprId,
    pub term: Term,
}

/// A cast or a union's member that makes a pointer of an integer, with the pointer's slot.
#[derive(Clone, Copy)]
pub struct ToPointer {
    pub expression: ExprId,
    pub term: Term,
    /// The address that the integer is known to hold.
    pub source: Option<Address>,
}

#[derive(Default)]
pub struct Integers {
    /// The address that each integer expression holds.
    addresses: FxHashMap<ExprId, Address>,
    /// The address that was last assigned to each variable.
    variables: FxHashMap<Id<Variable>, Address>,
    pub to_integers: Vec<ToInteger>,
    pub to_pointers: Vec<ToPointer>,
    /// How many of `to_pointers` are of functions that have been solved.
    settled: usize,
    /// Whether any constant but 0 becomes a pointer, as in `(void *)-1`.
    pub has_sentinels: bool,
    /// Each `==` or `!=` between pointers that may be in different spaces, with their slots.
    pub comparisons: Vec<(ExprId, [Term; 2])>,
    /// The casts that an earlier inference has found can only make `global` pointers.
    global_casts: FxHashSet<ExprId>,
    unions_with_numbers: FxHashSet<Id<Record>>,
}

/// Whether `x & mask` keeps the high bits of `x`.
fn keeps_address(module: &Module, mask: ExprId) -> bool {
    if let Some(value) = integer(module, mask) {
        return (value as i64) < 0 || value >> (module.types.pointer_size_bytes * 4 + 8) != 0;
    }
    let mask = without_casts(module, mask);
    matches!(module[mask].kind, ExprKind::Unary(n::TILDE | n::MINUS, _))
}

/// Whether the integer `id` is only compared, or reduced to its low bits, as in a test of alignment.
fn is_only_tested(module: &Module, id: ExprId) -> bool {
    match parent_kind(module, module.outer(id)) {
        Some(ExprKind::Binary(n::AMP, _, mask)) => {
            integer(module, mask).is_some() && !keeps_address(module, mask)
        }
        Some(ExprKind::Binary(operator, ..)) => operator.is_comparison() || operator == n::PERCENT,
        _ => false,
    }
}

/// Whether `id` is a `void *`, in which people keep plain numbers.
pub fn is_void_pointer(module: &Module, id: ExprId) -> bool {
    let target = module.types.target(module[id].ty);
    target.is_some_and(|target| module.types.kind(target) == TypeKind::Void)
}

/// Whether anything in an operand is an object or a result with room for an address.
fn could_be_address(module: &Module, operand: ExprId) -> bool {
    module
        .subtree(operand)
        .ids()
        .any(|id| match module[id].kind {
            ExprKind::Call { callee, .. } => {
                module.builtin(callee).is_none() && module.types.is_wide(module[id].ty)
            }
            _ => module[id].is_lvalue && module.types.is_wide(module[id].ty),
        })
}

impl Integers {
    pub fn new(module: &Module, global_casts: FxHashSet<ExprId>) -> Self {
        Self {
            unions_with_numbers: pointer_bytes::unions_with_numbers(module),
            global_casts,
            ..Self::default()
        }
    }

    pub fn cast_to_integer(&mut self, flows: &mut Flows<'_>, cast: ExprId, operand: ExprId) {
        let module = flows.module;
        let Some(term) = flows.head(operand) else {
            return;
        };
        if !module.types.is_wide(module[cast].ty) {
            return;
        }
        self.addresses.insert(cast, Address::sure(term));
        if !is_only_tested(module, cast) {
            self.to_integers.push(ToInteger {
                expression: cast,
                term,
            });
        }
        if let Some(target) = module.types.target(module[operand].ty) {
            flows.pun(target, flows.pointee(operand), cast, Side::Object);
        }
    }

    pub fn cast_to_pointer(
        &mut self,
        flows: &mut Flows<'_>,
        cast: ExprId,
        term: Term,
        operand: ExprId,
    ) {
        if let Some(value) = integer(flows.module, operand) {
            if value != 0 {
                self.has_sentinels = true;
                flows.classes.update(term, |class| class.is_sentinel = true);
            }
            return;
        }
        if let Term::Fixed(_) = term {
            return;
        }
        let source = self.addresses.get(&operand).copied();
        match source.map(|address| address.term) {
            Some(source @ Term::Variable(_)) => flows.unify(term, source, operand),
            None if is_void_pointer(flows.module, cast) => {
                flows.classes.update(term, |class| class.is_sentinel = true)
            }
            _ => {}
        }
        self.to_pointers.push(ToPointer {
            expression: cast,
            term,
            source,
        });
    }

    /// A union can make a pointer of an integer too.
    pub fn read_member(
        &mut self,
        flows: &Flows<'_>,
        member: ExprId,
        record: Id<Record>,
        name: Name,
        terms: Terms,
    ) {
        let module = flows.module;
        let types = &module.types;
        let has_integer = |record: &Record| {
            record.is_union && record.members.iter().any(|it| module.types.is_wide(it.ty))
        };
        if let Some(term @ Term::Variable(_)) = flows.classes.first(terms)
            && types.is_pointer(module[member].ty)
            && types
                .path(record, name)
                .any(|(record, _)| has_integer(&types.records[record]))
        {
            self.to_pointers.push(ToPointer {
                expression: member,
                term,
                source: None,
            });
        }
    }

    pub fn compare(&mut self, comparison: ExprId, terms: [Term; 2]) {
        self.comparisons.push((comparison, terms));
    }

    /// Notes the address that an integer expression holds, given those of its operands.
    pub fn follow(&mut self, flows: &Flows<'_>, id: ExprId) {
        let module = flows.module;
        if let Some(bytes) = pointer_bytes::read_by(flows, &self.unions_with_numbers, id) {
            for term in bytes.terms {
                self.to_integers.push(ToInteger {
                    expression: id,
                    term,
                });
                if bytes.is_sure {
                    self.addresses.insert(id, Address::sure(term));
                }
            }
        }
        if self.addresses.is_empty() || !module.types.is_wide(module[id].ty) {
            return;
        }
        let address = match module[id].kind {
            ExprKind::Paren(inner)
            | ExprKind::Cast(_, inner)
            | ExprKind::Comma(_, inner)
            | ExprKind::Step(inner) => self.address(inner),
            ExprKind::Binary(operator, a, b) => self.arithmetic(module, operator, a, b),
            ExprKind::Variable(variable, _) => self.in_variable(module, variable),
            ExprKind::Assign(operator, target, value) => {
                self.assign(module, operator, target, value)
            }
            _ => None,
        };
        if let Some(address) = address {
            self.addresses.insert(id, address);
        }
    }

    fn address(&self, id: ExprId) -> Option<Address> {
        self.addresses.get(&id).copied()
    }

    fn arithmetic(&self, module: &Module, operator: Name, a: ExprId, b: ExprId) -> Option<Address> {
        match (operator, self.address(a), self.address(b)) {
            (n::PLUS | n::PIPE | n::MINUS, Some(address), None) => Some(address.moved(module, b)),
            (n::PLUS | n::PIPE, None, Some(address)) => Some(address.moved(module, a)),
            (n::AMP, Some(address), None) if keeps_address(module, b) => Some(address),
            (n::AMP, None, Some(address)) if keeps_address(module, a) => Some(address),
            // `address / 16 * 16` rounds it down.
            (n::STAR | n::SHL, ..) => match module[module.inner(a)].kind {
                ExprKind::Binary(n::SLASH | n::SHR, rounded, _) => self.address(rounded),
                _ => None,
            },
            _ => None,
        }
    }

    fn in_variable(&self, module: &Module, id: Id<Variable>) -> Option<Address> {
        if let Some(&assigned) = self.variables.get(&id) {
            return Some(assigned);
        }
        let variable = &module.variables[id];
        let Init::Expr(value) = variable.initializer?.value else {
            return None;
        };
        let address = self.address(value)?;
        if module.types.qualifiers(variable.ty).is_const {
            Some(address)
        } else {
            // A later assignment can reach this use through a loop.
            Some(address.doubted())
        }
    }

    fn assign(
        &mut self,
        module: &Module,
        operator: Name,
        target: ExprId,
        value: ExprId,
    ) -> Option<Address> {
        let source = if operator == n::ASSIGN { value } else { target };
        let address = self.address(source)?.doubted();
        if let ExprKind::Variable(variable, _) = module[module.inner(target)].kind {
            self.variables.insert(variable, address);
        }
        Some(address)
    }

    /// Gives each new cast the space of its address. To the driver a cast leaves the space behind, so this comes last
    /// in a function, and only settles what nothing else has.
    pub fn settle(&mut self, flows: &mut Flows<'_>) {
        for cast in &self.to_pointers[self.settled..] {
            let source = if self.global_casts.contains(&cast.expression) {
                Some(Term::Fixed(Space::Global))
            } else {
                cast.source.map(|address| address.term)
            };
            if let Some(fixed @ Term::Fixed(_)) = source
                && flows.classes.is_empty(cast.term)
            {
                flows.unify(cast.term, fixed, cast.expression)
            }
        }
        self.settled = self.to_pointers.len();
    }
}
