//! Finds each use of a symbol, and checks it.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Rewriter;
use super::access::{Access, Effect};
use crate::catalog::{Storage, Symbol};
use crate::diagnostic::nearest;
use crate::layout::{ImageAccess, Type};
use crate::names::n;
use crate::parse::{Context, Reference, Target};
use crate::plan::Reason;

pub struct Use {
    pub slot: usize,
    /// For a variable of the source, the declaration that is in scope.
    pub variable: Option<usize>,
    /// The tokens that name the slot.
    pub name: Range<usize>,
    pub context: Context,
    pub access: Access,
    pub form: Form,
    /// Whether an index may differ between work-items.
    pub is_divergent: bool,
    pub reason: Reason,
}

/// What a use turns into, where the slot's storage does not settle that.
#[derive(Clone, PartialEq, Eq)]
pub enum Form {
    Plain,
    /// The operand of `symbol_len`, with the tokens of the whole call.
    Length(Range<usize>),
    Image(ImageAccess),
    /// An element of an interleaved array.
    Interleaved,
    /// A read of the copy among the arguments.
    Value,
    /// A read of the copy in a buffer of its own.
    Table,
}

impl Rewriter<'_> {
    pub(super) fn find_uses(&mut self) -> Vec<Use> {
        let symbols = &self.environment.catalog.symbols;
        let mut origins: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
        for symbol in self.environment.symbols.iter().map(|&index| &symbols[index]) {
            origins.entry(symbol.name).or_default().push(&symbol.origin);
        }
        let mut uses = Vec::new();
        for reference in &self.unit.references {
            let index = match reference.target {
                _ if self.globals.is_removed(reference.token) => continue,
                Target::Symbol(index) => index,
                Target::Variable(id) if self.globals.homes.contains_key(&id) => {
                    let name = reference.token..reference.token + 1;
                    uses.extend(self.checked_use(self.globals.homes[&id].slot, Some(id), name, reference));
                    continue;
                }
                _ => continue,
            };
            let name = symbols[index].name;
            if let Some(origins) = origins.remove(name).filter(|origins| origins.len() > 1) {
                let message = format!(
                    "more than one device symbol is called `{name}`: {}; give one another name with \
                     `#[device_symbol(name = \"...\")]`, or list the program's symbols with `ProgramBuilder::symbols`",
                    origins.join(" and ")
                );
                self.error(reference.token, message);
            }
            if let Some((slot, name)) = self.find_slot(&symbols[index], reference.token) {
                uses.extend(self.checked_use(slot, None, name, reference));
            }
        }
        uses
    }

    /// Follows the fields of a state struct, which exists only as its parts.
    fn find_slot(&mut self, symbol: &Symbol, token: usize) -> Option<(usize, Range<usize>)> {
        let (mut name, mut tokens) = (symbol.name.to_owned(), token..token + 1);
        loop {
            if let Some(slot) = symbol.slots.clone().find(|&slot| self.slots[slot].name == name) {
                return Some((slot, tokens));
            }
            let inside =
                symbol.slots.clone().filter_map(|slot| self.slots[slot].name.strip_prefix(&name)?.strip_prefix('.'));
            let fields: Vec<_> = inside.filter_map(|path| path.split('.').next()).collect();
            tokens = self.unit.with_parentheses(tokens);
            let field = self.unit.text(tokens.end + 1);
            let message = match self.unit.name(tokens.end) {
                n::DOT if fields.contains(&field) => {
                    (name, tokens.end) = (format!("{name}.{field}"), tokens.end + 2);
                    continue;
                }
                n::DOT => match nearest(field, fields.iter().copied()) {
                    Some(nearest) => format!("`{name}` has no field `{field}`; did you mean `{nearest}`?"),
                    None => format!("`{name}` has no field `{field}`; it has `{}`", fields.join("`, `")),
                },
                _ => format!(
                    "`{name}` is program state, whose fields are stored apart, so it has no value or address of its own; \
                     use a field, such as `{name}.{}`",
                    fields.first().unwrap_or(&"")
                ),
            };
            self.error(token, message);
            return None;
        }
    }

    fn checked_use(
        &mut self,
        slot: usize,
        variable: Option<usize>,
        name: Range<usize>,
        reference: &Reference,
    ) -> Option<Use> {
        let (context, declared) = (reference.context, &self.slots[slot]);
        let ty = variable.map_or(&declared.ty, |id| &self.unit.variables[self.globals.homes[&id].definition].ty.ty);
        let mut access = Access::new(self.unit, name.clone(), ty, context);
        let form = self.length_call(&access).map_or(Form::Plain, Form::Length);
        let (is_length, is_unsized) = (form != Form::Plain, matches!(access.ty, Type::Array(_, None)));
        let is_whole_ragged = declared.storage == Storage::Ragged && access.subscripts.is_empty();
        if is_length {
            access.effect = if is_unsized && !context.is_unevaluated { Effect::Read } else { Effect::None };
        }
        let text = if variable.is_some() { self.unit.text(name.start) } else { &declared.name };
        let message = match access.effect {
            _ if is_length && !matches!(access.ty, Type::Array(..)) => {
                format!("`symbol_len` takes an array, but `{}` is `{}`", self.unit.spell(access.tokens), access.ty)
            }
            _ if is_whole_ragged && !is_length => {
                format!("`{text}` has rows of different lengths; name one, as `{text}[row]`")
            }
            _ if is_unsized && !is_length && self.unit.name_before(access.tokens.start) == n::SIZEOF => {
                format!("the size of `{text}` is only known at run time; use `symbol_len`, which counts elements")
            }
            Effect::Write if declared.is_constant => {
                format!("cannot write to `{text}`: it is a `constant` device symbol, which only the host can set")
            }
            Effect::Read | Effect::Write | Effect::Escape if context.function.is_none() && !context.in_block => {
                format!(
                    "the device symbol `{text}` has no value or address until a kernel runs; use it inside a function"
                )
            }
            _ => {
                return Some(Use {
                    slot,
                    variable,
                    name,
                    context,
                    access,
                    form,
                    is_divergent: false,
                    reason: Reason::OwnArgument,
                });
            }
        };
        self.error(name.start, message);
        None
    }
}
