//! Finds what one specialisation of a function must check, by what it does with each lvalue.

use super::chain::{Chain, Root, object_of};
use super::checks::{Check, CheckedAccess, Limit, PointerCheck, Substitute};
use super::context::Context;
use super::finder::Finder;
use super::lanes::{used_lanes_bytes, vector_pointer};
use super::pointers::{Followed, Pointers};
use super::sites::Use;
use super::{calls, subscripts};
use crate::analysis::{Access, Effect, Specialisation};
use crate::layout::Space;
use crate::plan::Faults;
use crate::syntax::{ExprId, ExprKind, Id, Item, Module, TypeKind};

pub fn find<'a>(
    context: Context<'a>,
    item: &Item,
    specialisation: Id<Specialisation>,
    pointers: &mut Pointers<'a>,
    faults: &mut Faults,
) -> Vec<Check> {
    let mut walker = Walker {
        module: context.input.module,
        finder: Finder::new(context, specialisation, pointers, faults),
        checks: Vec::new(),
    };
    // An expression comes after its parts, so this meets each lvalue before the shorter ones in it.
    for id in item.expressions.ids().rev() {
        let place = context.input.module[id].context;
        if place.function.is_some() && !place.is_unevaluated && !place.in_block {
            walker.expression(id);
        }
    }
    walker.checks
}

struct Walker<'f, 'a> {
    module: &'a Module,
    finder: Finder<'f, 'a>,
    checks: Vec<Check>,
}

impl Walker<'_, '_> {
    fn expression(&mut self, id: ExprId) {
        let module = self.module;
        let check = match module[id].kind {
            ExprKind::Call { .. } => calls::of_call(&mut self.finder, id),
            ExprKind::Opaque(_) => calls::of_assembly(&mut self.finder, id),
            ExprKind::AddressOf(_) => return self.reference(id),
            _ if self.finder.is_claimed(id) => None,
            ExprKind::Slot(_) => {
                subscripts::of_selection(module, self.finder.faults, id, Use::Address)
                    .map(Check::Choice)
            }
            _ if object_of(module, id) == Some(id) => return self.lvalue(id),
            _ => None,
        };
        self.checks.extend(check);
    }

    fn lvalue(&mut self, object: ExprId) {
        let module = self.module;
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
                let subscripts = self.finder.claim(&chain, Use::Read).checked;
                if !subscripts.is_empty() {
                    self.checks.push(Check::Value {
                        value: object,
                        subscripts,
                        substitute: Substitute::Zeros,
                    });
                }
            }
            Effect::Write if has_value && is_temporary => {
                let subscripts = self.finder.claim(&chain, Use::Write).checked;
                self.checks.extend(subscripts.into_iter().map(Check::Clamp));
            }
            Effect::Read if has_value => self.access(object, &chain, access.whole, Use::Read),
            Effect::Write if has_value => self.access(object, &chain, access.whole, Use::Write),
            _ => self.address(&chain, access.length_call),
        }
    }

    /// Checks a read or a write. `whole` is the object, or the lanes of it that are used.
    fn access(&mut self, object: ExprId, chain: &Chain, whole: ExprId, used: Use) {
        let module = self.module;
        let subscripts = self.finder.claim(chain, used);
        let pointer = self.address_check(object, chain, used, subscripts.has_open_array);
        if pointer.is_none() && subscripts.checked.is_empty() {
            return;
        }
        let vector = vector_pointer(module, object);
        let operation = match used {
            Use::Write => module[whole].parent,
            _ => None,
        };
        self.checks.push(Check::Access(CheckedAccess {
            object,
            vector,
            operation,
            subscripts: subscripts.checked,
            pointer,
            size_bytes: used_lanes_bytes(module, object, whole),
            is_packed: vector.is_some() || chain.is_packed(module),
        }));
    }

    /// The check of an object's address. The subscripts are enough for an object that is sure to be there: a variable,
    /// or all that a pointer leads to which has only ever been given a variable's address.
    fn address_check(
        &mut self,
        object: ExprId,
        chain: &Chain,
        used: Use,
        has_open_array: bool,
    ) -> Option<PointerCheck> {
        let all_origins = &self.finder.pointers.origins;
        let (pointer, origins) = match chain.root {
            Root::Pointer(pointer) => {
                let provenance = all_origins.of(pointer);
                let first = chain.links.last().map(|&link| self.module[link].kind);
                let is_indexed = matches!(first, Some(ExprKind::Index { .. }));
                if !provenance.may_stray && !is_indexed && !has_open_array {
                    return None;
                }
                (pointer, provenance.origins)
            }
            Root::Object(name) if has_open_array => (name, all_origins.of_object(name)),
            _ => return None,
        };
        let followed = Followed {
            place: object,
            pointer,
            space: self.finder.space_of(chain.root),
            used,
            element_bytes: None,
        };
        self.finder
            .pointers
            .check(self.finder.faults, followed, &origins)
    }

    /// Checks an lvalue whose address is taken, or whose length `length_call` asks for.
    fn address(&mut self, chain: &Chain, length_call: Option<ExprId>) {
        let module = self.module;
        // What is later done with such an address is checked then, and a program may make one that it never follows.
        let is_checked_later = !matches!(
            self.finder.space_of(chain.root),
            Space::Private | Space::Generic
        );
        for subscript in self.finder.claim(chain, Use::Address).checked {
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
        let module = self.module;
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
        let subscripts = self.finder.claim(&chain, Use::Reference).checked;
        if subscripts.is_empty() {
            return;
        }
        let layout = module.types.layout(module[lvalue].ty);
        let substitute = match (self.finder.space_of(chain.root), layout) {
            (Space::Private | Space::Generic, Some(layout)) => Substitute::Spare(layout),
            (Space::Private | Space::Generic, None) => {
                self.checks.extend(subscripts.into_iter().map(Check::Clamp));
                return;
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
