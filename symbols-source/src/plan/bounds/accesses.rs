//! Finds what one function must check.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::builtins::{Amount, Touch, touches};
use super::chain::{Chain, Root, base_of, name_of, object_of};
use super::origins::{Origin, Origins};
use super::{Check, Context, Limit, Memory, PointerCheck, Subscript, Test};
use crate::analysis::{Access, Effect, Instance};
use crate::catalog::Storage;
use crate::check::integer;
use crate::fault::Site;
use crate::launch::Hidden;
use crate::layout::Space;
use crate::names::n;
use crate::plan::Faults;
use crate::syntax::{ExprId, ExprKind, Id, Item, Length, Module, TypeKind};

pub struct Finder<'a> {
    context: Context<'a>,
    origins: Origins<'a>,
    faults: &'a mut Faults,
    /// Each with its number.
    tests: FxHashMap<Test, usize>,
}

/// What is done with an lvalue or a pointer.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Read,
    Write,
    /// Only its address is taken.
    Address,
    /// One of CUDA's references is bound to it.
    Reference,
}

impl Use {
    fn of_call(is_write: bool) -> Self {
        if is_write { Self::Write } else { Self::Read }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Address => "subscript",
            Self::Reference => "reference",
        }
    }
}

impl<'a> Finder<'a> {
    pub fn new(context: Context<'a>, faults: &'a mut Faults) -> Self {
        Self {
            context,
            origins: Origins::new(context),
            faults,
            tests: FxHashMap::default(),
        }
    }

    pub fn into_tests(self) -> Vec<Test> {
        let mut tests = Vec::from_iter(self.tests);
        tests.sort_by_key(|&(_, number)| number);
        tests.into_iter().map(|(test, _)| test).collect()
    }

    /// The lengths that the checks take from the host are added to `needs`.
    pub fn checks(
        &mut self,
        item: &Item,
        instance: Id<Instance>,
        needs: &mut BTreeSet<Hidden>,
    ) -> Vec<Check> {
        let module = self.context.input.module;
        let mut checks = Vec::new();
        // An expression comes after its parts, so this meets each lvalue before the shorter ones in it.
        let mut seen = FxHashSet::default();
        for id in item.expressions.ids().rev() {
            let context = module[id].context;
            if context.function.is_none() || context.is_unevaluated || context.in_block {
                continue;
            }
            match module[id].kind {
                ExprKind::Call { .. } => checks.extend(self.call(instance, id, &mut seen)),
                ExprKind::Opaque(_) => checks.extend(self.assembly(instance, id)),
                ExprKind::AddressOf(_) => self.reference(instance, id, &mut seen, &mut checks),
                ExprKind::Slot(_) if !seen.contains(&id) => {
                    checks.extend(self.selection(id, Use::Address).map(Check::Subscript));
                }
                _ if !seen.contains(&id) && object_of(module, id) == Some(id) => {
                    let chain = Chain::of(module, id);
                    mark(&chain, &mut seen);
                    self.lvalue(instance, id, &chain, &mut checks);
                }
                _ => {}
            }
        }
        for check in &checks {
            let subscripts = match check {
                Check::Access { subscripts, .. }
                | Check::Reference { subscripts, .. }
                | Check::Call { subscripts, .. } => subscripts,
                Check::Subscript(only) => std::slice::from_ref(only),
                Check::Assembly { .. } => &[],
            };
            for subscript in subscripts {
                if let Limit::Slot(slot) | Limit::Rows(slot) = subscript.limit {
                    needs.insert(Hidden::Length(slot));
                }
            }
        }
        checks
    }

    fn lvalue(
        &mut self,
        instance: Id<Instance>,
        object: ExprId,
        chain: &Chain,
        checks: &mut Vec<Check>,
    ) {
        let module = self.context.input.module;
        let Access { whole, effect, .. } = Access::of(module, object);
        let has_value = !matches!(
            module.types.kind(module[object].ty),
            TypeKind::Void | TypeKind::Function(_) | TypeKind::Image(..) | TypeKind::Sampler
        );
        let used = match effect {
            Effect::Read if has_value => Use::Read,
            Effect::Write if has_value => Use::Write,
            _ => Use::Address,
        };
        let space = self.space_of(instance, chain.root);
        let (mut subscripts, is_exact) = self.subscripts(chain, used);
        if used == Use::Address {
            // What is later done with the address is checked then, and a program may make one that it never follows.
            let is_checked_later = matches!(space, Space::Global | Space::Local);
            subscripts.retain(|it| match it.limit {
                Limit::Rows(_) => true,
                Limit::Row(_) => false,
                _ => !is_checked_later || !it.allows_end,
            });
        }
        // In OpenCL C 1.2, Clang lets no pointer take the address of a part of a compound literal.
        let has_no_address = match chain.root {
            Root::Object(name) => matches!(module[name].kind, ExprKind::CompoundLiteral(..)),
            root => matches!(root, Root::Temporary),
        };
        if used == Use::Address || has_no_address {
            checks.extend(subscripts.into_iter().map(Check::Subscript));
            return;
        }
        let pointer = match chain.root {
            Root::Pointer(pointer) => {
                let origins = self.origins.of(pointer);
                let is_moved = origins.contains(&Origin::Moved)
                    || chain
                        .links
                        .last()
                        .is_some_and(|&first| matches!(module[first].kind, ExprKind::Index { .. }));
                (is_moved || !is_exact).then_some((pointer, origins))
            }
            Root::Object(name) if !is_exact => Some((name, self.origins.of_object(name))),
            _ => None,
        };
        let pointer =
            pointer.and_then(|(id, origins)| self.pointer(object, id, space, &origins, used, None));
        if pointer.is_some() || !subscripts.is_empty() {
            let vector = vector_pointer(module, object);
            checks.push(Check::Access {
                object,
                vector,
                operation: module[whole].parent.filter(|_| used == Use::Write),
                subscripts,
                pointer,
                size_bytes: used_lanes_bytes(module, object, whole),
                is_packed: vector.is_some() || chain.is_packed(module),
            });
        }
    }

    /// Adds nothing unless the address is written `&*&lvalue`, as the CUDA printer writes that of a reference.
    fn reference(
        &mut self,
        instance: Id<Instance>,
        address: ExprId,
        seen: &mut FxHashSet<ExprId>,
        checks: &mut Vec<Check>,
    ) {
        let module = self.context.input.module;
        if let ExprKind::AddressOf(followed) = module[address].kind
            && let ExprKind::Deref(inner) = module[followed].kind
            && let ExprKind::AddressOf(lvalue) = module[inner].kind
        {
            let chain = Chain::of(module, lvalue);
            mark(&chain, seen);
            let (subscripts, _) = self.subscripts(&chain, Use::Reference);
            match self.space_of(instance, chain.root) {
                Space::Global | Space::Local if !subscripts.is_empty() => {
                    checks.push(Check::Reference {
                        address,
                        subscripts,
                    });
                }
                _ => checks.extend(subscripts.into_iter().map(Check::Subscript)),
            }
        }
    }

    fn call(
        &mut self,
        instance: Id<Instance>,
        call: ExprId,
        seen: &mut FxHashSet<ExprId>,
    ) -> Option<Check> {
        let module = self.context.input.module;
        let ExprKind::Call { arguments, .. } = module[call].kind else {
            return None;
        };
        let (mut subscripts, mut checked) = (Vec::new(), Vec::new());
        for mut touch in touches(module, call) {
            let mut pointer = module.lists[arguments][touch.pointer];
            if let Some((narrow, size_bytes)) = self.narrow_place(pointer, touch) {
                pointer = narrow;
                touch.instead = Some(narrow);
                touch.element_bytes = size_bytes;
            }
            let used = Use::of_call(touch.is_write);
            let is_single = touch.offset.is_none() && matches!(touch.amount, Amount::Elements(_));
            if let Some(lvalue) = addressed_lvalue(module, pointer).filter(|_| is_single) {
                let chain = Chain::of(module, lvalue);
                mark(&chain, seen);
                subscripts.extend(self.subscripts(&chain, used).0);
            }
            let root = if module.types.is_pointer(module[pointer].ty) {
                Root::Pointer(pointer)
            } else {
                Chain::of(module, pointer).root
            };
            let space = self.space_of(instance, root);
            if let Amount::Counted { stride, .. } = &mut touch.amount {
                *stride = stride.filter(|_| space != Space::Local);
            }
            let origins = self.origins.of(pointer);
            let element_bytes = Some(touch.element_bytes);
            let check = self.pointer(call, pointer, space, &origins, used, element_bytes);
            checked.extend(check.map(|check| (touch, check)));
        }
        (!subscripts.is_empty() || !checked.is_empty()).then_some(Check::Call {
            call,
            subscripts,
            touches: checked,
        })
    }

    /// The library makes a 16-bit atomic on the word around it, `(uint *)(place - k)`, whose other half may lie outside
    /// the memory and is left as it is. For that pointer, this is `place` and the size of what it leads to.
    fn narrow_place(&self, pointer: ExprId, touch: Touch) -> Option<(ExprId, usize)> {
        let module = self.context.input.module;
        let ExprKind::Cast(_, moved) = module[pointer].kind else {
            return None;
        };
        let ExprKind::Binary(n::MINUS, place, _) = module[module.inner(moved)].kind else {
            return None;
        };
        let size_bytes = module
            .types
            .size_bytes(module.types.target(module[place].ty)?)?;
        let is_narrow = matches!(module[place].kind, ExprKind::Variable(..))
            && size_bytes < touch.element_bytes
            && self.context.is_of_library(module[place].context.function?);
        is_narrow.then_some((place, size_bytes))
    }

    /// Only the library's own `asm` is understood. It is how some of CUDA's atomics are made on NVIDIA's driver.
    fn assembly(&mut self, instance: Id<Instance>, statement: ExprId) -> Option<Check> {
        let module = self.context.input.module;
        let ExprKind::Opaque(operands) = module[statement].kind else {
            return None;
        };
        let function = module[statement].context.function?;
        let mut operands = module.lists[operands].iter().map(|&it| module.inner(it));
        let pointer = operands.find(|&it| module.types.is_pointer(module[it].ty))?;
        if !self.context.is_of_library(function) {
            return None;
        }
        let space = self.space_of(instance, Root::Pointer(pointer));
        let origins = self.origins.of(pointer);
        Some(Check::Assembly {
            statement,
            pointer,
            check: self.pointer(statement, pointer, space, &origins, Use::Write, None)?,
        })
    }

    /// The subscripts of a chain that could be out of range, and whether every array's length is known.
    fn subscripts(&mut self, chain: &Chain, used: Use) -> (Vec<Subscript>, bool) {
        let module = self.context.input.module;
        let mut found = Vec::new();
        if let Root::Object(name) = chain.root {
            found.extend(self.selection(name, used));
        }
        let mut is_exact = true;
        for (depth, &element) in chain.links.iter().rev().enumerate() {
            let Some(array) =
                base_of(module, element).filter(|&it| module.types.is_array(module[it].ty))
            else {
                continue;
            };
            let limit = self.limit(chain.root, array, depth);
            let ExprKind::Index { index, .. } = module[element].kind else {
                is_exact &= matches!(limit, Some(Limit::Fixed(1..)));
                continue;
            };
            let Some(limit) = limit else {
                is_exact = false;
                continue;
            };
            let is_asked_for_length = Access::of(module, element).length_call.is_some();
            let allows_end = used == Use::Address && !is_asked_for_length;
            let is_inside = matches!((limit, integer(module, index)), (Limit::Fixed(length), Some(value))
                if (0..length as i128 + i128::from(allows_end)).contains(&value));
            let ty = module[index].ty;
            if !is_inside && (module.types.is_integer(ty) || module.types.is_unknown(ty)) {
                found.push(Subscript {
                    element,
                    index,
                    limit,
                    allows_end,
                    site: self.site(element, used, name_of(module, array), 0),
                });
            }
        }
        (found, is_exact)
    }

    /// The subscript with which a name chooses among an array of buffers, images or samplers.
    fn selection(&mut self, name: ExprId, used: Use) -> Option<Subscript> {
        let module = self.context.input.module;
        let selection = module.selections.get(&name)?;
        let whole = name_of(module, name);
        let array = whole.split('[').next().unwrap_or_default();
        Some(Subscript {
            element: name,
            index: selection.index,
            limit: Limit::Fixed(selection.count),
            allows_end: false,
            site: self.site(name, used, array.to_owned(), 0),
        })
    }

    /// `depth` counts the links between the root and the array. `None` if only the memory around it sets its end.
    fn limit(&self, root: Root, array: ExprId, depth: usize) -> Option<Limit> {
        let module = self.context.input.module;
        match (module.types.kind(module[array].ty), root) {
            // A struct is often declared with one last element, and given memory for more.
            (TypeKind::Array(_, Length::Known(..=1)), Root::Pointer(_))
                if is_last_member(module, array) =>
            {
                None
            }
            (TypeKind::Array(_, Length::Known(length)), _) => Some(Limit::Fixed(length)),
            (TypeKind::Array(_, Length::Unknown(span)), _) => Some(Limit::Written(span)),
            (_, Root::Object(name)) if matches!(module[name].kind, ExprKind::Slot(_)) => {
                let [reference] = self.context.references_of(name) else {
                    return None;
                };
                let slot = reference.slot?;
                match (&self.context.slots[slot].storage, depth) {
                    (Storage::Ragged, 0) => Some(Limit::Rows(slot)),
                    (Storage::Ragged, 1) => Some(Limit::Row(slot)),
                    (storage, 0) if storage.is_per_launch() => Some(Limit::Slot(slot)),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// Where the driver is told that an lvalue with this root is.
    fn space_of(&self, instance: Id<Instance>, root: Root) -> Space {
        let (module, spaces) = (self.context.input.module, &self.context.input.facts.spaces);
        let space = match root {
            Root::Pointer(pointer) => spaces.of_target(module, Some(instance), pointer),
            Root::Object(name) => match self.origins.of_object(name).first() {
                Some(Origin::Memory(Memory::Local(_))) => Some(Space::Local),
                Some(Origin::Memory(_)) => Some(Space::Global),
                _ => None,
            },
            Root::Temporary => None,
        };
        match space {
            Some(Space::Constant) if self.context.moves_constants => Space::Global,
            space => space.unwrap_or(Space::Private),
        }
    }

    /// The check at `place` of a pointer or an array, unless it leads to memory whose size is not known.
    fn pointer(
        &mut self,
        place: ExprId,
        pointer: ExprId,
        space: Space,
        origins: &BTreeSet<Origin>,
        used: Use,
        element_bytes: Option<usize>,
    ) -> Option<PointerCheck> {
        let module = self.context.input.module;
        let test = test_for(space, origins)?;
        // A GPU may have `constant` memory at the lowest addresses.
        let is_gpu = self.context.input.environment.device.is_gpu;
        if is_gpu && test.space == Space::Constant && test.is_only_for_null() {
            return None;
        }
        let count = self.tests.len();
        let target = module.types.target(module[pointer].ty);
        let element_bytes = element_bytes
            .or(target.and_then(|ty| module.types.size_bytes(module.types.innermost(ty))));
        Some(PointerCheck {
            test: *self.tests.entry(test).or_insert(count),
            site: self.site(
                place,
                used,
                name_of(module, pointer),
                element_bytes.unwrap_or(1),
            ),
        })
    }

    fn site(&mut self, place: ExprId, used: Use, name: String, element_bytes: usize) -> u32 {
        let site = Site {
            message: used.noun().to_owned(),
            name,
            element_bytes,
            ..Site::default()
        };
        self.faults.add_site(place, site)
    }
}

/// A helper's instances share their origins, so those in other spaces are left out.
fn test_for(space: Space, origins: &BTreeSet<Origin>) -> Option<Test> {
    let (mut locals, mut globals) = (Vec::new(), Vec::new());
    for &origin in origins {
        match origin {
            Origin::Memory(memory @ Memory::Local(_)) => locals.push(memory),
            Origin::Memory(memory) => globals.push(memory),
            _ => {}
        }
    }
    let is_anywhere = origins.contains(&Origin::Anywhere);
    let is_known = !is_anywhere && !origins.contains(&Origin::Unchecked);
    let among = |space, memories: Vec<Memory>| Test {
        space,
        memories: (!is_anywhere && !memories.is_empty()).then_some(memories),
    };
    match space {
        Space::Global => Some(among(space, globals)),
        Space::Local => Some(among(space, locals)),
        Space::Constant if is_known && !globals.is_empty() => Some(among(space, globals)),
        Space::Generic if is_known && locals.is_empty() => Some(among(Space::Global, globals)),
        Space::Generic if is_known && globals.is_empty() => Some(among(Space::Local, locals)),
        Space::Generic if !globals.is_empty() => Some(among(space, Vec::new())),
        // A loaded pointer is also null if its own read was bad.
        _ if is_anywhere || origins.contains(&Origin::Null) => Some(among(space, Vec::new())),
        _ => None,
    }
}

/// Notes that the parts of a chain need no look of their own.
fn mark(chain: &Chain, seen: &mut FxHashSet<ExprId>) {
    seen.extend(&chain.links);
    if let Root::Object(name) = chain.root {
        seen.insert(name);
    }
}

/// The lvalue whose address a pointer is, if it says so.
fn addressed_lvalue(module: &Module, mut pointer: ExprId) -> Option<ExprId> {
    loop {
        pointer = match module[pointer].kind {
            ExprKind::Paren(inner) | ExprKind::Cast(_, inner) => inner,
            ExprKind::AddressOf(lvalue) => return Some(lvalue),
            _ => return None,
        };
    }
}

fn is_last_member(module: &Module, array: ExprId) -> bool {
    let types = &module.types;
    let ExprKind::Member { base, name, .. } = module[module.inner(array)].kind else {
        return false;
    };
    let container = types.record(types.target(module[base].ty).unwrap_or(module[base].ty));
    let mut path = container.into_iter().flat_map(|id| types.path(id, name));
    path.all(|(id, index)| {
        types.records[id].is_union || index + 1 == types.records[id].members.len()
    })
}

/// The pointer in `p->xy`, if it leads to a vector.
fn vector_pointer(module: &Module, lvalue: ExprId) -> Option<ExprId> {
    let ExprKind::Member {
        base,
        is_arrow: true,
        ..
    } = module[lvalue].kind
    else {
        return None;
    };
    let target = module.types.target(module[base].ty)?;
    matches!(module.types.kind(target), TypeKind::Vector(..)).then_some(base)
}

/// The bytes of a vector up to the end of the one lane that is used. A buffer may end with a part of a vector.
fn used_lanes_bytes(module: &Module, object: ExprId, whole: ExprId) -> Option<usize> {
    let lane = module.inner(whole);
    let ExprKind::Member { base, name, .. } = module[lane].kind else {
        return None;
    };
    let is_of_vector = if lane == object {
        vector_pointer(module, object).is_some()
    } else {
        module.inner(base) == object
            && vector_pointer(module, object).is_none()
            && matches!(module.types.kind(module[object].ty), TypeKind::Vector(..))
    };
    let position = ["x", "y", "z"]
        .iter()
        .position(|&it| it == module.spelling(name))?;
    let lane_bytes = module.types.size_bytes(module[lane].ty)?;
    is_of_vector.then_some((position + 1) * lane_bytes)
}
