//! Finds the instantiations of kernel templates that a unit's host code launches.
//!
//! Host code is never translated, and much of it could not be, since its headers are skipped. So this only follows the
//! outline of each function that names a template. It notes what each declaration says of a name, and reads the
//! expressions that choose an instantiation:
//!
//! ```text
//! template <int N> void run(float *data) {        a host template is followed for each instantiation that is called
//!     const int twice = 2 * N;                    a constant
//!     std::vector<int> sizes;                     not understood, but it hides any other `sizes`
//!     scale<twice><<<1, sizes[0]>>>(data);        scale<8, float>
//! }
//! int main() { run<4>(nullptr); }
//! ```
//!
//! Nothing here is an error. The reading has a [`Unit`] of its own, which is then dropped, so that host code cannot change
//! the device's. Only the names of the instantiations are kept.

mod mentions;
mod statements;
mod variables;

use rustc_hash::FxHashSet;

use self::mentions::{Context, Mention};
use super::Settings;
use super::build::operand::Operand;
use super::parse::{self, Parser, names};
use super::unit::functions::Function;
use super::unit::scopes::{Binding, Declared, Found, ItemId, ScopeId};
use super::unit::types::Kind;
use super::unit::{Unit, definitions, entering, functions, lookup, roots};
use crate::cuda::budget::Budget;
use crate::cuda::failure::{Failure, Result};
use crate::cuda::skim::items::{self, Item, ItemKind};
use crate::cuda::skim::tokens::{At, Tokens};
use crate::cuda::tree::{Expr, Program};
use crate::settings::purpose::Purpose;
use crate::syntax::Id;
use crate::text::diagnostic::Fault;
use crate::text::sources::Pos;

/// What a unit's host code launches.
#[derive(Default)]
pub struct Launches {
    /// The name of each instantiation, and where it is first launched.
    pub instantiations: Vec<(String, Pos)>,
    /// The launches whose instantiation is not known, each with the reason.
    pub unknown: Vec<Fault>,
}

pub fn launches(tokens: &Tokens<'_>, settings: Settings<'_>) -> Launches {
    let is_kernel_template = |at: At| {
        tokens.text(at) == "template"
            && tokens.text(tokens.find(at, &["__global__", "{", ";"])) == "__global__"
    };
    if !(tokens.start..tokens.end).any(is_kernel_template) {
        return Launches::default();
    }
    // Host functions have types such as `cudaStream_t` in their signatures, which nothing declares.
    let settings = Settings {
        purpose: Purpose::Signatures,
        ..settings
    };
    let budget = Budget::new(tokens.end);
    let mut unit = Unit::new(tokens, &budget, settings, Program::default());
    let items = roots::enter_all(&mut unit).unwrap_or_default();
    let mut walker = Walker::new(&mut unit, &items);
    for &id in &items {
        walker.declaration(id);
    }
    for at in tokens.start..tokens.end {
        if tokens.text(at) == "template" && matches!(tokens.text(at + 1), "class" | "struct") {
            walker.instantiated_class(&items, at + 2);
        }
    }
    while let Some(function) = walker.waiting.pop() {
        if let Ok(Some((item, scope))) = definitions::of_function(walker.unit, function) {
            walker.function(&item, scope);
        }
    }
    walker.found
}

/// The declarations of a class's scope, in order.
fn declared_in(unit: &Unit<'_>, scope: ScopeId) -> Vec<ItemId> {
    let mut all = Vec::new();
    for (_, binding) in unit.scopes[scope].names.values().flatten() {
        if let Binding::Item(id) = *binding {
            all.push(id);
        }
    }
    all.sort();
    all
}

struct Walker<'u, 'a> {
    unit: &'u mut Unit<'a>,
    kernel_templates: FxHashSet<&'a str>,
    host_templates: FxHashSet<&'a str>,
    /// The instantiations that have been met, of both kinds.
    seen: FxHashSet<Id<Function>>,
    /// The instantiations of host templates that have yet to be followed.
    waiting: Vec<Id<Function>>,
    /// `*this`, in a member function.
    object: Option<Operand>,
    found: Launches,
}

impl<'u, 'a> Walker<'u, 'a> {
    fn new(unit: &'u mut Unit<'a>, items: &[ItemId]) -> Self {
        let mut kernel_templates = FxHashSet::default();
        let mut host_templates = FxHashSet::default();
        for item in items.iter().map(|&id| unit.item(id)) {
            if item.kind != ItemKind::Function || item.template_head.is_none() {
                continue;
            }
            if item.flags.is_kernel {
                kernel_templates.insert(item.name);
            } else if !item.flags.is_device {
                host_templates.insert(item.name);
            }
        }
        Self {
            unit,
            kernel_templates,
            host_templates,
            seen: FxHashSet::default(),
            waiting: Vec::new(),
            object: None,
            found: Launches::default(),
        }
    }

    fn is_template(&self, at: At) -> bool {
        let word = self.unit.tokens.text(at);
        self.kernel_templates.contains(word) || self.host_templates.contains(word)
    }

    /// Whether the group that opens here has the name of a template in it.
    fn names_template(&self, open: At) -> bool {
        (open..self.unit.tokens.skip(open)).any(|at| self.is_template(at))
    }

    /// Reads something for its type or its value alone.
    fn read<T>(
        &mut self,
        scope: ScopeId,
        at: At,
        read: impl FnOnce(&mut Parser<'_, 'a>) -> Result<T>,
    ) -> Result<T> {
        parse::outside(self.unit, scope, at, |parser| {
            parser.builder.frame.object.clone_from(&self.object);
            parser.builder.mode.is_unevaluated = true;
            read(parser)
        })
    }

    /// Follows what a namespace or a class declares, unless that is device code or a template.
    fn declaration(&mut self, id: ItemId) {
        let Declared { item, scope, .. } = self.unit.scopes[id];
        let is_template = item.template_head.is_some() && !self.unit.is_specialization(id);
        if is_template || item.flags.is_kernel || item.flags.is_device {
            return;
        }
        match item.kind {
            ItemKind::Function if item.is_instantiation => {
                self.mention(scope, item.name_at, Context::Instantiation)
            }
            ItemKind::Function => {
                let owner = item
                    .qualifier
                    .and_then(|start| entering::qualifier_of(self.unit, &item, scope, start));
                let home = owner.and_then(|owner| self.inside(owner, item.name_at));
                self.function(&item, home.unwrap_or(scope));
            }
            ItemKind::Variable => variables::declare_global(self.unit, id),
            ItemKind::Class(keyword) => {
                let body = items::tag_head(self.unit.tokens, keyword).body;
                if body.is_some_and(|open| self.names_template(open)) {
                    self.members(id);
                }
            }
            _ => {}
        }
    }

    /// The scope of a namespace or a class.
    fn inside(&mut self, owner: Found, at: At) -> Option<ScopeId> {
        match owner {
            Found::Namespace(scope) => Some(scope),
            Found::Type(ty) => lookup::scope_of(self.unit, &ty, at).ok(),
            _ => None,
        }
    }

    fn members(&mut self, class: ItemId) {
        let at = self.unit.item(class).name_at;
        let owner = lookup::resolve(self.unit, class).ok();
        let Some(scope) = owner.and_then(|owner| self.inside(owner, at)) else {
            return;
        };
        let budget = self.unit.budget;
        if let Ok(_level) = budget.descend(at) {
            for id in declared_in(self.unit, scope) {
                self.declaration(id);
            }
        }
    }

    /// Follows `template class Solver<float>;`, which instantiates every member function. Its name is at `start`.
    fn instantiated_class(&mut self, items: &[ItemId], start: At) {
        // Skimming keeps no item for it. It is taken to be in the namespace of its template.
        let tokens = self.unit.tokens;
        let name = tokens.text(tokens.find(start, &["<"]) - 1);
        let Some(&template) = items.iter().find(|&&id| self.unit.item(id).name == name) else {
            return;
        };
        let named = self.read(self.unit.scopes[template].scope, start, names::name);
        let class = named.ok().and_then(|named| named.found);
        let Some(scope) = class.and_then(|class| self.inside(class, start)) else {
            return;
        };
        for id in declared_in(self.unit, scope) {
            let item = self.unit.item(id);
            if item.kind == ItemKind::Function
                && item.template_head.is_none()
                && !item.flags.is_device
            {
                let Ok(function) = functions::declared_by(self.unit, id, Vec::new(), start) else {
                    continue;
                };
                self.waiting.push(function);
            }
        }
    }

    fn function(&mut self, item: &Item<'a>, outer: ScopeId) {
        let Some(open) = item.body.filter(|&open| self.names_template(open)) else {
            return;
        };
        self.unit.budget.spend(self.unit.tokens.skip(open) - open);
        let scopes = &self.unit.scopes;
        let class = scopes.outwards(outer).find_map(|it| scopes[it].class);
        self.object = class.map(|class| {
            let ty = Kind::Class(class).into();
            Operand::lvalue(ty, Expr::unevaluated())
        });
        let scope = self.unit.scopes.inside(outer);
        variables::declare_parameters(self.unit, scope, item);
        self.braces(scope, open);
    }

    /// Takes note of the instantiation that is named at `at`.
    fn mention(&mut self, scope: ScopeId, at: At, context: Context) {
        let tokens = self.unit.tokens;
        let mut start = at;
        while tokens.text(start - 1) == "::" {
            start -= 1 + usize::from(tokens.is_name(start - 2));
        }
        let outcome = self.read(scope, start, |parser| mentions::read(parser, context));
        match outcome {
            Ok(Mention::Host(function)) if self.seen.insert(function) => {
                self.waiting.push(function);
            }
            Ok(Mention::Kernel(function, name)) if self.seen.insert(function) => {
                self.found.instantiations.push((name, tokens.pos(at)));
            }
            Err(failure) if self.kernel_templates.contains(tokens.text(at)) => {
                let what = format!("which instantiation of `{}` this is", tokens.text(at));
                self.give_up(at, &what, failure);
            }
            _ => {}
        }
    }

    /// Adds a warning that says what could not be found out, unless there is one for this place.
    fn give_up(&mut self, at: At, what: &str, failure: Failure) {
        let pos = self.unit.tokens.pos(at);
        if self.found.unknown.iter().all(|other| other.pos != pos) {
            let message = format!(
                "cannot tell {what}, so it is not built: {}",
                failure.message
            );
            self.found.unknown.push(Fault::new(pos, message));
        }
    }
}
