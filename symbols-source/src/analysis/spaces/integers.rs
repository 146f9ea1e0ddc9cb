//! Addresses that pass through integers, which have no address space.
//!
//! To the driver, an integer that is cast to a pointer with no space is `private`. An address is followed through
//! arithmetic and variables, as in `(size_t)p + 15 & ~15`, and gives the cast its space. Where neither is sure, the
//! cast is an error. An integer that is read from a pointer's bytes counts as a cast of that pointer.
//!
//! CUDA has no way to write a space. There such a cast is `global` if only `global` pointers ever become integers.

use rustc_hash::{FxHashMap, FxHashSet};

use super::classes::Term;
use super::flows::Flows;
use super::memory::Storing;
use super::puns::Side;
use super::{Spaces, Terms, pointer_bytes};
use crate::check::integer;
use crate::layout::Space;
use crate::settings::device::Device;
use crate::syntax::{ExprId, ExprKind, Id, Init, Module, Record, TypeKind, Variable};
use crate::text::diagnostic::Fault;
use crate::text::names::{Name, n};

/// Where the pointer that an integer was made of points.
#[derive(Clone, Copy)]
struct Address {
    term: Term,
    /// Whether it has met an integer that could be the real address, of which it is then an offset.
    is_doubtful: bool,
}

/// A cast between a pointer and an integer, with the pointer's slot.
#[derive(Clone, Copy)]
struct Cast {
    cast: ExprId,
    term: Term,
}

#[derive(Default)]
pub struct Integers {
    addresses: FxHashMap<ExprId, Address>,
    variables: FxHashMap<Id<Variable>, Address>,
    to_integers: Vec<Cast>,
    to_pointers: Vec<(Cast, Option<Address>)>,
    /// How many of `to_pointers` are of functions that have been solved.
    settled: usize,
    /// Whether any constant but 0 becomes a pointer, as in `(void *)-1`.
    has_sentinels: bool,
    comparisons: Vec<(ExprId, [Term; 2])>,
    /// The casts that an earlier inference has found can only make `global` pointers.
    global_casts: FxHashSet<ExprId>,
    unions_with_numbers: FxHashSet<Id<Record>>,
}

fn is_in_cuda(module: &Module, id: ExprId) -> bool {
    let function = module[id].context.function;
    function.is_some_and(|function| module.is_cuda(function))
}

/// Whether a union or `asm` could turn a pointer into an integer.
fn converts_without_casts(module: &Module) -> bool {
    let types = &module.types;
    types.has_union_with_pointer()
        || module
            .expressions
            .iter()
            .any(|(_, expression)| match expression.kind {
                ExprKind::Opaque(operands) => module.lists[operands]
                    .iter()
                    .any(|&id| types.target(module[id].ty).is_some()),
                _ => false,
            })
}

/// The space of a cast's pointer in each specialisation of its function.
fn possible(module: &Module, spaces: &Spaces, Cast { cast, term }: Cast) -> Vec<Space> {
    let function = module[cast].context.function;
    let specialisations = function.map_or(&[][..], |function| spaces.specialisations(function));
    let space = |&specialisation| spaces.space(Some(specialisation), term);
    specialisations.iter().map(space).collect()
}

/// Whether `x & mask` keeps the high bits of `x`.
fn keeps_address(module: &Module, mut mask: ExprId) -> bool {
    if let Some(value) = integer(module, mask) {
        return (value as i64) < 0 || value >> (module.types.pointer_size_bytes * 4 + 8) != 0;
    }
    while let ExprKind::Paren(inner) | ExprKind::Cast(_, inner) = module[mask].kind {
        mask = inner;
    }
    matches!(module[mask].kind, ExprKind::Unary(n::TILDE | n::MINUS, _))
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
        let Some(term) = flows
            .head(operand)
            .filter(|_| module.types.is_wide(module[cast].ty))
        else {
            return;
        };
        self.addresses.insert(
            cast,
            Address {
                term,
                is_doubtful: false,
            },
        );
        let is_only_tested =
            module[module.outer(cast)]
                .parent
                .is_some_and(|parent| match module[parent].kind {
                    ExprKind::Binary(n::AMP, _, mask) => {
                        integer(module, mask).is_some() && !keeps_address(module, mask)
                    }
                    ExprKind::Binary(operator, ..) => {
                        operator.is_comparison() || operator == n::PERCENT
                    }
                    _ => false,
                });
        self.to_integers
            .extend((!is_only_tested).then_some(Cast { cast, term }));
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
            self.has_sentinels |= value != 0;
            flows
                .classes
                .class_mut(term)
                .into_iter()
                .for_each(|class| class.is_sentinel |= value != 0);
        } else if let Term::Variable(_) = term {
            let source = self.addresses.get(&operand).copied();
            if let Some(Address {
                term: source @ Term::Variable(_),
                ..
            }) = source
            {
                flows.unify(term, source, operand);
            }
            let types = &flows.module.types;
            if source.is_none()
                && types
                    .target(flows.module[cast].ty)
                    .is_some_and(|it| types.kind(it) == TypeKind::Void)
            {
                flows
                    .classes
                    .class_mut(term)
                    .into_iter()
                    .for_each(|class| class.is_sentinel = true);
            }
            self.to_pointers.push((Cast { cast, term }, source));
        }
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
        let (module, types) = (flows.module, &flows.module.types);
        let has_integer = |record: &Record| {
            record.is_union && record.members.iter().any(|it| module.types.is_wide(it.ty))
        };
        if let Some(&term @ Term::Variable(_)) = flows.classes.terms[terms].first()
            && types.is_pointer(module[member].ty)
            && types
                .path(record, name)
                .any(|(record, _)| has_integer(&types.records[record]))
        {
            self.to_pointers.push((Cast { cast: member, term }, None));
        }
    }

    pub fn compare(&mut self, comparison: ExprId, terms: [Term; 2]) {
        self.comparisons.push((comparison, terms));
    }

    pub fn follow(&mut self, flows: &Flows<'_>, id: ExprId) {
        let module = flows.module;
        if let Some(bytes) = pointer_bytes::read_by(flows, &self.unions_with_numbers, id) {
            for term in bytes.terms {
                self.to_integers.push(Cast { cast: id, term });
                if bytes.is_sure {
                    let is_doubtful = false;
                    self.addresses.insert(id, Address { term, is_doubtful });
                }
            }
        }
        if self.addresses.is_empty() || !module.types.is_wide(module[id].ty) {
            return;
        }
        let of = |id: ExprId| self.addresses.get(&id).copied();
        let doubt = |address: Address| Address {
            is_doubtful: true,
            ..address
        };
        let offset = |address, by| {
            if could_be_address(module, by) {
                doubt(address)
            } else {
                address
            }
        };
        let address = match module[id].kind {
            ExprKind::Paren(inner)
            | ExprKind::Cast(_, inner)
            | ExprKind::Comma(_, inner)
            | ExprKind::Step(inner) => of(inner),
            ExprKind::Binary(operator, a, b) => {
                match (operator, of(a), of(b), module[module.inner(a)].kind) {
                    (n::PLUS | n::PIPE | n::MINUS, Some(address), None, _) => {
                        Some(offset(address, b))
                    }
                    (n::PLUS | n::PIPE, None, Some(address), _) => Some(offset(address, a)),
                    (n::AMP, Some(address), None, _) => {
                        Some(address).filter(|_| keeps_address(module, b))
                    }
                    (n::AMP, None, Some(address), _) => {
                        Some(address).filter(|_| keeps_address(module, a))
                    }
                    (n::STAR | n::SHL, .., ExprKind::Binary(n::SLASH | n::SHR, rounded, _)) => {
                        of(rounded)
                    }
                    _ => None,
                }
            }
            ExprKind::Variable(variable, _) => {
                self.variables.get(&variable).copied().or_else(|| {
                    let Variable {
                        ty, initializer, ..
                    } = module.variables[variable];
                    let Init::Expr(value) = initializer?.value else {
                        return None;
                    };
                    // A later assignment can reach this use through a loop.
                    of(value).map(|address| {
                        if module.types.qualifiers(ty).is_const {
                            address
                        } else {
                            doubt(address)
                        }
                    })
                })
            }
            ExprKind::Assign(operator, target, value) => {
                let address = if operator == n::ASSIGN {
                    of(value)
                } else {
                    of(target)
                }
                .map(doubt);
                if let (ExprKind::Variable(variable, _), Some(address)) =
                    (module[module.inner(target)].kind, address)
                {
                    self.variables.insert(variable, address);
                }
                address
            }
            _ => None,
        };
        self.addresses.extend(address.map(|address| (id, address)));
    }

    /// Comes last in a function, since to the driver a cast leaves the space behind: it only settles what nothing
    /// else has.
    pub fn settle(&mut self, flows: &mut Flows<'_>) {
        for &(Cast { cast, term }, source) in &self.to_pointers[self.settled..] {
            let source = if self.global_casts.contains(&cast) {
                Some(Term::Fixed(Space::Global))
            } else {
                source.map(|address| address.term)
            };
            if let Some(fixed @ Term::Fixed(_)) = source
                && flows.classes.class(term).is_some_and(|it| it.is_empty())
            {
                flows.unify(term, fixed, cast)
            }
        }
        self.settled = self.to_pointers.len();
    }

    /// Such a pointer is no guess, but the atomics do not take it.
    pub fn has_generic_cuda_cast(&self, module: &Module, spaces: &Spaces) -> bool {
        self.to_pointers.iter().any(|&(cast, _)| {
            is_in_cuda(module, cast.cast)
                && possible(module, spaces, cast).contains(&Space::Generic)
        })
    }

    /// CUDA's casts of an integer of unknown origin, if every address that the program can hold in one is `global`.
    pub fn global_casts(&self, module: &Module, spaces: &Spaces) -> FxHashSet<ExprId> {
        let is_global = |&cast: &Cast| {
            possible(module, spaces, cast)
                .iter()
                .all(|&space| space == Space::Global)
        };
        let has_other_sources = spaces.found.hides_pointers
            || converts_without_casts(module)
            || spaces.memory.storing == Storing::Yes
            || !self.to_integers.iter().all(is_global);
        if has_other_sources {
            return FxHashSet::default();
        }
        let casts = self.to_pointers.iter().map(|(cast, _)| cast.cast);
        casts.filter(|&cast| is_in_cuda(module, cast)).collect()
    }

    /// The errors for the pointers whose space would be a guess.
    pub fn guesses(&self, module: &Module, spaces: &Spaces, device: &Device) -> Vec<Fault> {
        let specialisations = |id: ExprId| {
            module[id]
                .context
                .function
                .map_or(&[][..], |function| spaces.specialisations(function))
        };
        let possible = |cast| possible(module, spaces, cast).into_iter();
        // For each space, up to two of the slots from which its addresses become integers.
        let mut sources: [Vec<Term>; Space::ALL.len()] = Default::default();
        for &cast in self.to_integers.iter().filter(|_| spaces.infers) {
            let term = spaces.classes.representative(cast.term);
            for space in possible(cast) {
                let known = &mut sources[space as usize];
                known.extend((known.len() < 2 && !known.contains(&term)).then_some(term));
            }
        }
        let has_other = |own: Space, source: Option<Term>| {
            Space::ALL.into_iter().any(|space| {
                space != own
                    && sources[space as usize]
                        .iter()
                        .any(|&term| Some(term) != source)
            })
        };
        // The integer may have been read from the bytes of a stored pointer. People keep plain numbers in a `void *`.
        let may_be_stored = |Cast { cast, .. }| {
            spaces.memory.storing == Storing::Yes
                && spaces.found.shows_addresses
                && module
                    .types
                    .target(module[cast].ty)
                    .is_some_and(|it| module.types.kind(it) != TypeKind::Void)
        };
        // On a GPU, an integer that is made of a pointer to other memory than `global` is no generic address.
        let is_offset =
            |space| device.is_gpu && space != Space::Global && !spaces.is_implied(space);
        let may_be_offset = |cast: ExprId, source: Option<Address>| match source {
            Some(Address { term, is_doubtful }) => {
                (spaces.infers || !is_doubtful) && possible(Cast { cast, term }).any(is_offset)
            }
            None => {
                let is_source = |space: Space| !sources[space as usize].is_empty();
                Space::ALL
                    .into_iter()
                    .any(|it| is_offset(it) && is_source(it))
            }
        };
        let has_union = module.types.has_union_with_pointer();
        let is_guess = |&&(cast, source): &&(Cast, Option<Address>)| {
            let is_generic = possible(cast).any(|own| own == Space::Generic);
            if has_union && is_generic && source.is_none() && is_in_cuda(module, cast.cast) {
                return true;
            }
            let Some(class) = spaces.classes.class(cast.term) else {
                return false;
            };
            let is_cast = matches!(module[cast.cast].kind, ExprKind::Cast(..));
            if is_generic && is_cast && class.is_followed && may_be_offset(cast.cast, source) {
                return true;
            }
            possible(cast)
                .filter(|&own| own != Space::Generic)
                .any(|own| match source {
                    Some(Address {
                        term: Term::Fixed(space),
                        ..
                    }) if space != own => spaces.infers && class.is_followed,
                    Some(Address { term, is_doubtful }) => {
                        is_doubtful && has_other(own, Some(spaces.classes.representative(term)))
                    }
                    None if own == Space::Private
                        && class.origins[Space::Private as usize].is_none() =>
                    {
                        has_other(own, None) || may_be_stored(cast)
                    }
                    None => is_cast && class.is_followed && has_other(own, None),
                })
        };
        let message = |cast: ExprId| {
            let advice = if is_in_cuda(module, cast) {
                "keep an offset in the integer and add it to a pointer, as in `(int *)((char *)base + offset)`"
            } else {
                "write it in the pointer's type, as in `(global int *)`, which in C is `(__global int *)`"
            };
            format!("cannot tell which address space this integer points to; {advice}")
        };
        let casts = self
            .to_pointers
            .iter()
            .filter(is_guess)
            .map(|(cast, _)| module.fault(cast.cast, message(cast.cast)));
        // Pointers into different memory are compared as equal only if both are null.
        let is_across = |&&(id, [a, b]): &&(ExprId, [Term; 2])| {
            specialisations(id).iter().any(|&specialisation| {
                let sides = [a, b].map(|term| spaces.space(Some(specialisation), term));
                sides[0] != sides[1] && !sides.contains(&Space::Generic)
            })
        };
        let message = "these point to different address spaces, and either could be a number such as `(void *)-1`; compare them as integers";
        let may_be_number = |&term: &Term| {
            spaces
                .classes
                .class(term)
                .is_some_and(|class| class.is_sentinel)
        };
        let comparisons = self.comparisons.iter().filter(|it @ (_, terms)| {
            (self.has_sentinels || terms.iter().any(may_be_number))
                && spaces.infers
                && is_across(it)
        });
        casts
            .chain(comparisons.map(|&(id, _)| module.fault(id, message)))
            .collect()
    }
}
