//! Functions and their instantiations: which exist, and what each is called in the tree once device code reaches it.

use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::describe::{bare_name, describe_function, title};
use super::scopes::{Declared, ItemId, ScopeId};
use super::signatures::Signature;
use super::textures::Texture;
use super::types::{Argument, Kind, Type};
use super::{Unit, signatures, templates, textures};
use crate::cuda::failure::{Cause, Failure, Result};
use crate::cuda::read::parse::attributes::Attributes;
use crate::cuda::read::parse::bodies;
use crate::cuda::skim::items::CONSTRUCTOR;
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{self, FunctionId, Linkage};
use crate::interface::launch::CUDA_BLOCK_THREADS;
use crate::limits;
use crate::syntax::{Arena, Id};

#[derive(Default)]
pub struct Functions {
    list: Arena<Function>,
    ids: FxHashMap<Key, Result<Id<Function>>>,
    pub patterns: FxHashMap<ItemId, Result<Rc<Signature>>>,
    pub redeclarations: FxHashMap<ItemId, Rc<[ItemId]>>,
    pub instantiation_count: usize,
    /// The function that each of the tree's comes from.
    pub sources: FxHashMap<FunctionId, Id<Function>>,
}

/// A declaration, with the template arguments that are known.
type Key = (ItemId, Vec<Option<Argument>>);

pub struct Function {
    /// Its first declaration.
    pub item: ItemId,
    /// The scope of the declaration, or one inside it that has the template's arguments.
    pub scope: ScopeId,
    pub arguments: Vec<Argument>,
    pub signature: Rc<Signature>,
    /// Where each parameter's default is.
    pub defaults: Vec<Option<At>>,
    pub result: Type,
    pub attributes: Attributes,
    /// What `this` points to.
    pub object: Option<Type>,
    /// Its function in the tree. This field and the following are set once device code reaches it.
    pub output: Option<FunctionId>,
    pub is_exported: bool,
    /// The texture that each parameter is, if it is one.
    pub textures: Vec<Option<Id<Texture>>>,
    /// How many instantiations of templates call one another on the way to it.
    pub instantiation_depth: usize,
    /// How the reading of its body has ended.
    pub outcome: Option<Result<()>>,
}

impl std::ops::Index<Id<Function>> for Functions {
    type Output = Function;

    fn index(&self, id: Id<Function>) -> &Function {
        &self.list[id]
    }
}

impl std::ops::IndexMut<Id<Function>> for Functions {
    fn index_mut(&mut self, id: Id<Function>) -> &mut Function {
        &mut self.list[id]
    }
}

/// The function that a declaration is, for a template with these arguments and its defaults.
pub fn declared_by(
    unit: &mut Unit<'_>,
    id: ItemId,
    given: Vec<Option<Argument>>,
    at: At,
) -> Result<Id<Function>> {
    let all = signatures::redeclarations(unit, id)?;
    let key = (all[0], given);
    if let Some(known) = unit.functions.ids.get(&key) {
        return known.clone();
    }
    let made = new_function(unit, &all, &key.1, at);
    unit.functions.ids.entry(key).or_insert(made).clone()
}

fn new_function(
    unit: &mut Unit<'_>,
    all: &[ItemId],
    given: &[Option<Argument>],
    at: At,
) -> Result<Id<Function>> {
    let id = all[0];
    let Declared {
        item, mut scope, ..
    } = unit.scopes[id];
    let mut arguments = Vec::new();
    if let Some(head) = item.template_head {
        templates::check_instantiation_count(unit, at)?;
        let bound = templates::argument_scope(unit, scope, head, given, at)?;
        scope = bound.scope;
        arguments = bound.arguments;
        let whole = templates::all_given(&arguments);
        if whole != given {
            return declared_by(unit, id, whole, at);
        }
        unit.functions.instantiation_count += 1;
    }
    let signature = Rc::new(signatures::signature(unit, &item, scope)?);
    let (mut result, attributes) = signatures::result(unit, &item, scope, &signature)?;
    let mut defaults: Vec<_> = signature.parameters.iter().map(|it| it.default).collect();
    if item.template_head.is_none() {
        for &other in all {
            let redeclared = signatures::pattern(unit, other)?;
            for (own, theirs) in defaults.iter_mut().zip(&redeclared.parameters) {
                *own = own.or(theirs.default);
            }
        }
    }
    let mut object = None;
    if let Some(class) = unit.owner(id)
        && !item.flags.is_static
    {
        let ty = Type::from(Kind::Class(class))
            .with_qualifiers(signature.is_const, signature.is_volatile);
        // A constructor returns `this`, so that its call can stand for the object.
        if item.name == CONSTRUCTOR {
            result = ty.pointer();
        }
        object = Some(ty);
    }
    Ok(unit.functions.list.push(Function {
        item: id,
        scope,
        arguments,
        signature,
        defaults,
        result,
        attributes,
        object,
        output: None,
        is_exported: false,
        textures: Vec::new(),
        instantiation_depth: 0,
        outcome: None,
    }))
}

/// Whether a template's arguments, or a block, lie around its declaration.
pub fn is_instantiation(unit: &Unit<'_>, function: Id<Function>) -> bool {
    let mut around = unit.scopes.outwards(unit.functions[function].scope);
    around.any(|it| !unit.scopes[it].is_namespace && unit.scopes[it].class.is_none())
}

/// Gives the function a place in the tree, unless it has one. `bodies` fills that later.
pub fn reach(
    unit: &mut Unit<'_>,
    function: Id<Function>,
    caller: Option<Id<Function>>,
    at: At,
) -> Result<FunctionId> {
    if let Some(output) = unit.functions[function].output {
        return Ok(output);
    }
    let item = unit.item_of(function);
    let is_instantiation = is_instantiation(unit, function);
    let instantiation_depth = caller.map_or(0, |caller| unit.functions[caller].instantiation_depth)
        + usize::from(is_instantiation);
    if instantiation_depth > limits::TEMPLATE_DEPTH {
        let message = format!(
            "templates are instantiated deeper than the limit of {}",
            limits::TEMPLATE_DEPTH
        );
        return Err(Failure::new(at, Cause::Exhausted, message));
    }
    let is_built_in = unit.tokens.is_built_in(item.name_at);
    let is_exported = !is_instantiation && !is_built_in && has_one_definition(unit, function);
    let linkage = if item.flags.is_kernel {
        Linkage::Kernel
    } else if is_exported && unit.settings.purpose.is_linked() {
        Linkage::External
    } else {
        Linkage::Internal
    };
    let name = identifier(unit, function, is_instantiation || is_built_in)?;
    let mut most_threads = None;
    if item.flags.is_kernel && unit.device().caps_groups {
        let declared = super::bounds::of(unit, function).most_threads;
        most_threads = Some(declared.unwrap_or(CUDA_BLOCK_THREADS));
    }
    let output = unit.program.functions.push(tree::Function {
        is_built_in,
        most_threads,
        ..tree::Function::new(name, unit.index, item.name_at, linkage)
    });
    unit.functions.sources.insert(output, function);
    let signature = unit.functions[function].signature.clone();
    let textures = signature
        .parameters
        .iter()
        .map(|parameter| textures::of_parameter(unit, parameter))
        .collect();
    let own = &mut unit.functions[function];
    own.output = Some(output);
    own.is_exported = is_exported;
    own.textures = textures;
    own.instantiation_depth = instantiation_depth;
    Ok(output)
}

/// Whether its keywords give the function external linkage, with a definition in just one unit.
fn has_one_definition(unit: &Unit<'_>, function: Id<Function>) -> bool {
    let item = unit.item_of(function);
    if item.flags.is_inline || item.flags.is_constexpr {
        return false;
    }
    let is_member = unit.owner(unit.functions[function].item).is_some();
    if is_member {
        item.body.is_none()
    } else {
        !item.flags.is_static
    }
}

/// Gives the function its identifier in OpenCL C. No other unit can name one that `is_private`.
///
/// An overload's identifier depends on its parameters alone, so that units agree on it.
fn identifier(unit: &mut Unit<'_>, function: Id<Function>, is_private: bool) -> Result<String> {
    let id = unit.functions[function].item;
    let item = unit.item(id);
    let own = signatures::redeclarations(unit, id)?;
    let is_rival = |other: ItemId| {
        !own.contains(&other)
            && unit.is_for_device(other)
            && !unit.is_specialization(other)
            && unit.item(other).template_head.is_some() == item.template_head.is_some()
    };
    let is_overloaded = unit
        .scopes
        .functions(unit.scopes[id].scope, item.name, At::MAX)
        .into_iter()
        .any(is_rival);
    let title = title(unit, function);
    let whole = describe_function(unit, function);
    Ok(match (item.flags.is_kernel, is_overloaded) {
        (true, true) => unit.spellings.ordinary.fresh(&whole, true),
        _ if item.flags.is_lambda => unit.spellings.ordinary.fresh(&title, false),
        (false, _) if is_private => unit
            .spellings
            .ordinary
            .fresh(&bare_name(unit, function), false),
        (false, true) => {
            let hash = FxBuildHasher.hash_one(&whole) as u32;
            unit.spellings
                .ordinary
                .tagged(&format!("h{hash:x}"), &title)
        }
        (_, false) => unit.spellings.ordinary.fresh(&title, true),
    })
}

/// The type of its result, for which its body may have to be read.
pub fn result_of(
    unit: &mut Unit<'_>,
    function: Id<Function>,
    caller: Option<Id<Function>>,
    at: At,
) -> Result<Type> {
    if unit.functions[function].result.is_pattern() {
        let output = reach(unit, function, caller, at)?;
        let outcome = bodies::read(unit, output);
        // A function can call itself once a `return` has given its type.
        if unit.functions[function].result.is_pattern() {
            outcome?;
        }
    }
    Ok(unit.functions[function].result.clone())
}
