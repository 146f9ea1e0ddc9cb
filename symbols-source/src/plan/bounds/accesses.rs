//! Finds what one specialisation of a function must check, by what it does with each lvalue.

use rustc_hash::FxHashSet;

use super::chain::{Chain, Root, object_of};
use super::lanes::{used_lanes_bytes, vector_pointer};
use super::pointers::{Followed, Pointers};
use super::sites::Use;
use super::subscripts::Subscripts;
use super::{Check, CheckedAccess, Context, Limit, PointerCheck, Substitute, calls, subscripts};
use crate::analysis::{Access, Effect, Specialisation};
use crate::layout::Space;
use crate::plan::Faults;
use crate::syntax::{ExprId, ExprKind, Id, Item, TypeKind};

pub struct Finder<'f, 'a> {
    pub context: Context<'a>,
    specialisation: Id<Specialisation>,
    pointers: &'f mut Pointers<'a>,
    faults: &'f mut Faults,
    /// The parts of lvalues that have been dealt with as a whole.
    claimed: FxHashSet<ExprId>,
    checks: Vec<Check>,
}

pub fn find<'a>(
    context: Context<'a>,
    item: &Item,
    specialisation: Id<Specialisation>,
    pointers: &mut Pointers<'a>,
    faults: &mut Faults,
) -> Vec<Check> {
    let mut finder = Finder {
        context,
        specialisation,
        pointers,
        faults,
        claimed: FxHashSet::default(),
        checks: Vec::new(),
    };
    // An expression comes after its parts, so this meets each lvalue before the shorter ones in it.
    for id in item.expressions.ids().rev() {
        let place = context.input.module[id].context;
        if place.function.is_some() && !place.is_unevaluated && !place.in_block {
            finder.expression(id);
        }
    }
    finder.checks
}

impl Finder<'_, '_> {
    /// Returns the subscripts of a chain, whose parts then get no look of their own.
    pub fn claim(&mut self, chain: &Chain, used: Use) -> Subscripts {
        self.claimed.extend(&chain.links);
        if let Root::Object(name) = chain.root {
            self.claimed.insert(name);
        }
        subscripts::of_chain(self.context, self.faults, chain, used)
    }

    pub fn space_of(&self, root: Root) -> Space {
        self.pointers.space_of(self.specialisation, root)
    }

    pub fn pointer(&mut self, followed: Followed) -> Option<PointerCheck> {
        let origins = self.pointers.origins.of(followed.pointer).origins;
        self.pointers.check(self.faults, followed, &origins)
    }

    fn expression(&mut self, id: ExprId) {
        let module = self.context.input.module;
        let check = match module[id].kind {
            ExprKind::Call { .. } => calls::of_call(self, id),
            ExprKind::Opaque(_) => calls::of_assembly(self, id),
            ExprKind::AddressOf(_) => return self.reference(id),
            _ if self.claimed.contains(&id) => None,
            ExprKind::Slot(_) => {
                subscripts::of_selection(module, self.faults, id, Use::Address).map(Check::Choice)
            }
            _ if object_of(module, id) == Some(id) => return self.lvalue(id),
            _ => None,
        };
        self.checks.extend(check);
    }

    fn lvalue(&mut self, object: ExprId) {
        let module = self.context.input.module;
        let chain = Chain::of(module, object);
        let access = Access::of(module, object);
        let has_value = !matches!(
            module.types.kind(module[object].ty),
            TypeKind::Void | TypeKind::Function(_) | TypeKind::Image(..) | TypeKind::Sampler
        );
        // In OpenCL C 1.2, Clang lets no pointer take the address of a part of a compound literal.
        let is_temporary = match chain.root {
            Root::Object(name) => matches!(module[name].kind, ExprKind::CompoundLiteral(..)),
            root => matches!(root, Root::Temporary),
        };
        match access.effect {
            Effect::Read if has_value && is_temporary => {
                let subscripts = self.claim(&chain, Use::Read).checked;
                self.checks
                    .extend((!subscripts.is_empty()).then_some(Check::Value {
                        value: object,
                        subscripts,
                        substitute: Substitute::Zeros,
                    }));
            }
            Effect::Write if has_value && is_temporary => {
                let subscripts = self.claim(&chain, Use::Write).checked;
                self.checks.extend(subscripts.into_iter().map(Check::Clamp));
            }
            Effect::Read if has_value => self.access(object, &chain, access.whole, Use::Read),
            Effect::Write if has_value => self.access(object, &chain, access.whole, Use::Write),
            _ => self.address(&chain, access.length_call),
        }
    }

    /// `whole` is the object, or the lanes of it that are used.
    fn access(&mut self, object: ExprId, chain: &Chain, whole: ExprId, used: Use) {
        let module = self.context.input.module;
        let Subscripts {
            checked: subscripts,
            has_open_array,
        } = self.claim(chain, used);
        // The subscripts are enough for an object that is sure to be there: a variable, or all that a pointer leads to
        // which has only ever been given a variable's address.
        let unsure = match chain.root {
            Root::Pointer(pointer) => {
                let provenance = self.pointers.origins.of(pointer);
                let first = chain.links.last().map(|&link| module[link].kind);
                let is_indexed = matches!(first, Some(ExprKind::Index { .. }));
                let may_stray = provenance.may_stray || is_indexed || has_open_array;
                may_stray.then_some((pointer, provenance.origins))
            }
            Root::Object(name) if has_open_array => {
                Some((name, self.pointers.origins.of_object(name)))
            }
            _ => None,
        };
        let pointer = unsure.and_then(|(pointer, origins)| {
            let followed = Followed {
                place: object,
                pointer,
                space: self.space_of(chain.root),
                used,
                element_bytes: None,
            };
            self.pointers.check(self.faults, followed, &origins)
        });
        if pointer.is_some() || !subscripts.is_empty() {
            let vector = vector_pointer(module, object);
            self.checks.push(Check::Access(CheckedAccess {
                object,
                vector,
                operation: module[whole].parent.filter(|_| used == Use::Write),
                subscripts,
                pointer,
                size_bytes: used_lanes_bytes(module, object, whole),
                is_packed: vector.is_some() || chain.is_packed(module),
            }));
        }
    }

    /// An lvalue whose address is taken, or whose length `length_call` asks for.
    fn address(&mut self, chain: &Chain, length_call: Option<ExprId>) {
        let module = self.context.input.module;
        // What is later done with such an address is checked then, and a program may make one that it never follows.
        let is_checked_later =
            !matches!(self.space_of(chain.root), Space::Private | Space::Generic);
        for subscript in self.claim(chain, Use::Address).checked {
            let check = match subscript.limit {
                _ if module.selections.contains_key(&subscript.element) => Check::Choice(subscript),
                // Finding a row reads the table of rows.
                Limit::Rows(_) => Check::Value {
                    value: length_call.unwrap_or(subscript.element),
                    subscripts: vec![subscript],
                    substitute: match length_call {
                        Some(_) => Substitute::Zeros,
                        None => Substitute::Withheld,
                    },
                },
                Limit::Row(_) => continue,
                _ if is_checked_later && subscript.allows_end => continue,
                _ => Check::Clamp(subscript),
            };
            self.checks.push(check);
        }
    }

    /// Adds nothing unless the address is written `&*&lvalue`, as the CUDA printer writes that of a reference.
    fn reference(&mut self, address: ExprId) {
        let module = self.context.input.module;
        let ExprKind::AddressOf(followed) = module[address].kind else {
            return;
        };
        let ExprKind::Deref(inner) = module[followed].kind else {
            return;
        };
        let ExprKind::AddressOf(lvalue) = module[inner].kind else {
            return;
        };
        let chain = Chain::of(module, lvalue);
        let subscripts = self.claim(&chain, Use::Reference).checked;
        if subscripts.is_empty() {
            return;
        }
        let layout = module.types.layout(module[lvalue].ty);
        let substitute = match (self.space_of(chain.root), layout) {
            (Space::Private | Space::Generic, Some(layout)) => Substitute::Spare(layout),
            (Space::Private | Space::Generic, None) => {
                return self.checks.extend(subscripts.into_iter().map(Check::Clamp));
            }
            _ => Substitute::Withheld,
        };
        self.checks.push(Check::Value {
            value: address,
            subscripts,
            substitute,
        });
    }
}
