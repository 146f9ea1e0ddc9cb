//! Chooses what each kernel can have compiled in.
//!
//! A read's *part* is the innermost member or element whose place is known: `P.n` for `P.n`, and `P.taps` for
//! `P.taps[i]`. So a change to the rest of a struct costs no build.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::passing::Reach;
use super::{Input, Reference, Slots};
use crate::analysis::{Decisions, Effect};
use crate::check::integer;
use crate::freeze::{Decision, Freezable, Shape};
use crate::launch::{KernelPlan, Passing};
use crate::layout::Scalar;
use crate::options::Options;
use crate::sorting::sort_by_key;
use crate::syntax::{ExprId, ExprKind, Length, Module, TypeId, TypeKind, Types};

/// A kernel's tables must fit the device's constant memory together.
const MOST_TABLE_BYTES: usize = 4096;
/// The library picks an array of sizes, but no table of data.
const MOST_PICKED_BYTES: usize = 256;

const NOT_SMALL: &str = "only a number, a vector, or an array or struct of up to 4 KiB can be";
const WRITTEN: &str = "the kernel may write to it";
const ESCAPES: &str = "a pointer to it is made";
const ALIASED: &str = "the kernel may write through a stored pointer, which could lead to it";
const UNSUITED: &str = "it is `volatile`, or holds a pointer or a type that this driver cannot have in constant memory";
const DISABLED: &str = "optimisations are off";

/// A place where a part is read.
#[derive(Clone)]
pub struct Site {
    pub expression: ExprId,
    pub ty: TypeId,
    pub part: usize,
    /// If the expression is a struct that is copied whole, the way from that to the part, such as `.size.n`.
    pub inside: String,
}

#[derive(Default)]
pub struct Freezing {
    /// Of each part.
    pub shapes: Vec<Shape>,
    /// Those of the parts that are frozen in some kernel, in the order of their expressions.
    pub sites: Vec<Site>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Part {
    slot: usize,
    bytes: Range<usize>,
    shape: Shape,
}

/// A site whose part a kernel may freeze.
struct Candidate {
    site: Site,
    /// How kernels spell the part.
    name: String,
    decision: Option<Decision>,
}

/// The sites of one reference.
struct Read {
    sites: Vec<Candidate>,
    /// Whether the symbol is not needed there once they are frozen.
    is_covered: bool,
}

struct Finder<'a> {
    input: Input<'a>,
    slots: Slots<'a>,
    decisions: Option<&'a Decisions>,
    parts: Vec<Part>,
    numbers: FxHashMap<Part, usize>,
}

/// Whether the reference reads something that the library could pick, so that decisions are worth finding.
pub fn may_be_picked(
    Input { module, .. }: Input<'_>,
    slots: Slots<'_>,
    reference: &Reference<'_>,
) -> bool {
    let ty = module[reference.used.access.whole].ty;
    reference.effect == Effect::Read
        && reference
            .slot
            .is_some_and(|slot| slots[slot].storage.member().is_some())
        && (module.types.is_integral(ty) || module.types.record(ty).is_some())
}

/// Fills in what each kernel's plan says of freezing.
pub fn choose(
    input: Input<'_>,
    slots: Slots<'_>,
    references: &[Reference<'_>],
    decisions: Option<&Decisions>,
    reaches: &[Reach],
    kernels: &mut [KernelPlan],
) -> Freezing {
    let mut finder = Finder {
        input,
        slots,
        decisions,
        parts: Vec::new(),
        numbers: FxHashMap::default(),
    };
    let changed: FxHashSet<_> = references
        .iter()
        .filter(|it| it.effect > Effect::Read)
        .filter_map(|it| it.slot)
        .collect();
    let read = |reference: &Reference<'_>| {
        let slot = reference.slot?;
        match input
            .options
            .passing(&slots[slot].name)
            .or(slots[slot].is_frozen.then_some(Passing::Frozen))
        {
            Some(Passing::Frozen) => Some((true, finder.asked(slot, reference))),
            None if slots[slot].is_constant || !changed.contains(&slot) => {
                Some((false, finder.picked(slot, reference)))
            }
            _ => None,
        }
    };
    let reads: Vec<_> = references.iter().map(read).collect();

    let mut frozen = FxHashSet::default();
    for (reach, kernel) in reaches.iter().zip(kernels) {
        let mut by_slot = BTreeMap::<_, Vec<_>>::new();
        for &index in &reach.references {
            if let Some((slot, (is_asked, read))) =
                references[index].slot.zip(reads[index].as_ref())
            {
                by_slot.entry((slot, *is_asked)).or_default().push(read);
            }
        }
        let written: FxHashSet<_> = kernel
            .uses
            .iter()
            .filter(|it| it.may_write)
            .map(|it| it.slot)
            .collect();
        for ((slot, is_asked), reads) in by_slot {
            let obstacle = match () {
                () if input.options.has(Options::NO_OPTIMIZE) => Some(DISABLED),
                () if written.contains(&slot) => Some(WRITTEN),
                () => kernel
                    .pointers
                    .as_ref()
                    .is_some_and(|it| it.may_write)
                    .then_some(ALIASED),
            };
            let flaw = obstacle.or(reads.iter().find_map(|read| read.as_ref().err().copied()));
            kernel
                .unfrozen
                .extend(flaw.filter(|_| is_asked).map(|why| (slot, why.to_owned())));
            let sites = || {
                reads
                    .iter()
                    .filter_map(|read| read.as_ref().ok())
                    .flat_map(|read| &read.sites)
            };
            let mut chosen = BTreeMap::new();
            for Candidate {
                site,
                name,
                decision,
            } in sites().filter(|it| obstacle.is_none() && (is_asked || it.decision.is_some()))
            {
                let weightiest = &mut chosen.entry(site.part).or_insert((name, None)).1;
                *weightiest = (*weightiest).max(*decision);
            }
            let covers_slot = reads
                .iter()
                .all(|read| read.as_ref().is_ok_and(|read| read.is_covered))
                && sites().all(|it| chosen.contains_key(&it.site.part));
            let is_frozen = is_asked || input.options.has(Options::FREEZE);
            frozen.extend(chosen.keys().copied().filter(|_| is_frozen));
            let list = if is_frozen {
                &mut kernel.frozen
            } else {
                &mut kernel.worth_freezing
            };
            list.extend(
                chosen
                    .into_iter()
                    .map(|(part, (name, decision))| Freezable {
                        part,
                        slot,
                        bytes: finder.parts[part].bytes.clone(),
                        name: name.clone(),
                        decision,
                        covers_slot,
                    }),
            );
        }
    }
    let sites = reads
        .into_iter()
        .filter_map(|read| read?.1.ok())
        .flat_map(|read| read.sites)
        .map(|it| it.site);
    let mut sites: Vec<_> = sites.filter(|site| frozen.contains(&site.part)).collect();
    sort_by_key(&mut sites, |site| site.expression);
    Freezing {
        shapes: finder.parts.iter().map(|part| part.shape).collect(),
        sites,
    }
}

/// An expression whose place in a symbol is known.
#[derive(Clone)]
struct Fixed {
    expression: ExprId,
    ty: TypeId,
    offset_bytes: usize,
    name: String,
}

impl Finder<'_> {
    fn asked(&mut self, slot: usize, reference: &Reference<'_>) -> Result<Read, &'static str> {
        let fixed = self.fixed(slot, reference)?;
        let site = self.site(slot, &fixed, String::new())?;
        Ok(Read {
            sites: vec![Candidate {
                site,
                name: fixed.name,
                decision: None,
            }],
            is_covered: true,
        })
    }

    fn picked(&mut self, slot: usize, reference: &Reference<'_>) -> Result<Read, &'static str> {
        let (types, whole) = (&self.input.module.types, reference.used.access.whole);
        let decisions = self
            .decisions
            .filter(|_| may_be_picked(self.input, self.slots, reference))
            .ok_or(UNSUITED)?;
        let fixed = self.fixed(slot, reference)?;
        if types.is_integral(types.innermost(fixed.ty)) {
            let is_small = types.size_bytes(fixed.ty) <= Some(MOST_PICKED_BYTES);
            let site = self
                .site(slot, &fixed, String::new())
                .ok()
                .filter(|_| is_small && !reference.is_divergent);
            let (site, decision) = (site.ok_or(NOT_SMALL)?, decisions.of_expression[whole]);
            return Ok(Read {
                sites: vec![Candidate {
                    site,
                    name: fixed.name,
                    decision,
                }],
                is_covered: true,
            });
        }
        // The struct is copied, and the copy is given the members that decide something wherever they are read.
        let (mut sites, mut pending) = (Vec::new(), vec![fixed.clone()]);
        while let Some(outer) = pending.pop().filter(|_| fixed.expression == whole) {
            let TypeKind::Record(id) = types.kind(outer.ty) else {
                continue;
            };
            let record = &types.records[id];
            for member in record
                .members
                .iter()
                .filter(|it| !record.is_union && !types.qualifiers(it.ty).is_const)
            {
                let Some(name) = member
                    .name
                    .filter(|_| !types.qualifiers(member.ty).is_volatile)
                else {
                    continue;
                };
                let inner = Fixed {
                    ty: member.ty,
                    offset_bytes: outer.offset_bytes + member.offset_bytes,
                    name: format!("{}.{}", outer.name, self.input.module.spelling(name)),
                    ..outer
                };
                match decisions
                    .of_member(id, name)
                    .filter(|_| types.is_integral(member.ty))
                {
                    Some(decision) if !types.holds_pointer(fixed.ty) => {
                        let site =
                            self.site(slot, &inner, inner.name[fixed.name.len()..].to_owned())?;
                        sites.push(Candidate {
                            site,
                            name: inner.name,
                            decision: Some(decision),
                        });
                    }
                    _ => pending.push(inner),
                }
            }
        }
        Ok(Read {
            sites,
            is_covered: false,
        })
    }

    /// Follows a use from the symbol's name for as long as the place is known.
    fn fixed(&self, slot: usize, reference: &Reference<'_>) -> Result<Fixed, &'static str> {
        let (module, name, whole) = (
            self.input.module,
            reference.used.name,
            reference.used.access.whole,
        );
        match () {
            () if self.slots[slot].storage.member().is_none() => return Err(NOT_SMALL),
            () if reference.effect != Effect::Read || module[name].context.in_block => {
                return Err(ESCAPES);
            }
            () if module.types.qualifiers(module[whole].ty).is_volatile => return Err(UNSUITED),
            () => {}
        }
        let mut fixed = Fixed {
            expression: name,
            ty: module[name].ty,
            offset_bytes: 0,
            name: self.slots[slot].name.clone(),
        };
        while let Some(parent) = module[fixed.expression]
            .parent
            .filter(|_| fixed.expression != whole)
        {
            let Some((offset_bytes, text)) = step(module, parent, fixed.ty) else {
                break;
            };
            (fixed.expression, fixed.ty) = (parent, module[parent].ty);
            fixed.offset_bytes += offset_bytes;
            fixed.name += &text;
        }
        Ok(fixed)
    }

    fn site(&mut self, slot: usize, fixed: &Fixed, inside: String) -> Result<Site, &'static str> {
        let (types, device) = (&self.input.module.types, self.input.environment.device);
        let size_bytes = types
            .size_bytes(fixed.ty)
            .filter(|bytes| (1..=MOST_TABLE_BYTES).contains(bytes))
            .ok_or(NOT_SMALL)?;
        let shape = match types.kind(fixed.ty) {
            TypeKind::Bool => Shape::Numbers(Scalar::UChar, 1),
            TypeKind::Scalar(scalar) if scalar != Scalar::Half => Shape::Numbers(scalar, 1),
            TypeKind::Vector(scalar, lanes) if scalar != Scalar::Half => {
                Shape::Numbers(scalar, lanes.into())
            }
            _ if types.holds_pointer(fixed.ty) => return Err(UNSUITED),
            _ if device.misreads_constant_triples && holds_triple(types, fixed.ty) => {
                return Err(UNSUITED);
            }
            _ => Shape::Table,
        };
        let part = Part {
            slot,
            bytes: fixed.offset_bytes..fixed.offset_bytes + size_bytes,
            shape,
        };
        if Some(part.bytes.end) > self.slots[slot].ty.size_bytes() {
            return Err(NOT_SMALL);
        }
        let parts = &mut self.parts;
        let part = *self.numbers.entry(part).or_insert_with_key(|part| {
            parts.push(part.clone());
            parts.len() - 1
        });
        Ok(Site {
            expression: fixed.expression,
            ty: types.bare(fixed.ty),
            part,
            inside,
        })
    }
}

/// How far `id` is into its operand, whose type is `whole`, and what it adds to that one's name.
fn step(module: &Module, id: ExprId, whole: TypeId) -> Option<(usize, String)> {
    let types = &module.types;
    match (module[id].kind, types.kind(whole)) {
        (ExprKind::Paren(_), _) => Some((0, String::new())),
        (ExprKind::Member { name, .. }, TypeKind::Record(record)) => {
            types.records[record].layout.map(|_| {
                (
                    types.offset_bytes(record, name),
                    format!(".{}", module.spelling(name)),
                )
            })
        }
        (ExprKind::Index { index, .. }, TypeKind::Array(element, Length::Known(length))) => {
            let index = usize::try_from(integer(module, index)?)
                .ok()
                .filter(|&index| index < length)?;
            Some((index * types.size_bytes(element)?, format!("[{index}]")))
        }
        _ => None,
    }
}

fn holds_triple(types: &Types, ty: TypeId) -> bool {
    match types.kind(types.innermost(ty)) {
        TypeKind::Record(record) => types.records[record]
            .members
            .iter()
            .any(|member| holds_triple(types, member.ty)),
        kind => matches!(kind, TypeKind::Vector(_, 3)),
    }
}
