//! Functions and their instances: which exist, which the kernels reach, and where each is defined.

use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::classes::Class;
use super::code::Expr;
use super::deduction::Deduction;
use super::failure::{Cause, Failure, Result};
use super::naming::Identifiers;
use super::output::Memory;
use super::scopes::{Found, ItemId, ScopeId};
use super::signatures::Signature;
use super::skim::{CONSTRUCTOR, CONVERSION, Item};
use super::specifiers::Attributes;
use super::templates::absent_if;
use super::textures::Texture;
use super::tokens::At;
use super::translator::Translator;
use super::types::{Argument, Kind, Type};
use crate::limits;
use crate::syntax::{Arena, Id};

#[derive(Default)]
pub struct Functions {
    pub list: Arena<Function>,
    ids: FxHashMap<Key, Result<Id<Function>>>,
    pub patterns: FxHashMap<ItemId, Result<Rc<Signature>>>,
    pub redeclarations: FxHashMap<ItemId, Rc<[ItemId]>>,
    pub instance_count: usize,
    /// In the order in which they were reached.
    pub reached: Vec<Id<Function>>,
}

/// A declaration, with the template arguments that are known.
type Key = (ItemId, Vec<Option<Argument>>);

pub struct Function {
    /// Its first declaration.
    pub item: ItemId,
    /// That of the declaration, with any template arguments.
    pub scope: ScopeId,
    pub arguments: Vec<Argument>,
    pub signature: Rc<Signature>,
    /// Where each parameter's default is.
    pub defaults: Vec<Option<At>>,
    pub result: Type,
    pub attributes: Attributes,
    /// What `this` points to.
    pub object: Option<Type>,
    pub is_kernel: bool,
    /// The rest is set once it is reached.
    pub name: String,
    pub is_exported: bool,
    /// For each parameter.
    pub textures: Vec<Option<Id<Texture>>>,
    /// The first call of it.
    pub caller: Option<(Id<Function>, At)>,
    pub instance_depth: usize,
    pub translation: Option<Result<Translation>>,
}

#[derive(Default)]
pub struct Translation {
    pub parameters: Vec<String>,
    /// Without its braces. `None` if another unit defines it.
    pub body: Option<String>,
    pub calls: Vec<(Id<Function>, At)>,
    /// The `__shared__` variables that it names.
    pub shared: Vec<Memory>,
}

/// What is gathered while a function's body is read. Outside any, `function` is `None`.
#[derive(Default)]
pub struct Frame {
    pub function: Option<Id<Function>>,
    pub instance_depth: usize,
    pub is_pattern: bool,
    /// `*this`.
    pub object: Option<Expr>,
    pub identifiers: Identifiers,
    /// The variable whose initialiser is being read, and its identifier.
    pub announced: Option<(At, String)>,
    /// Their declarations.
    pub temporaries: String,
    pub calls: Vec<(Id<Function>, At)>,
    pub shared: Vec<Memory>,
    /// Whether it is being run, and not translated.
    pub is_evaluated: bool,
}

impl std::ops::Index<Id<Function>> for Functions {
    type Output = Function;

    fn index(&self, id: Id<Function>) -> &Function {
        &self.list[id]
    }
}

impl<'a> Translator<'a> {
    pub fn item_of(&self, function: Id<Function>) -> Item<'a> {
        self.scopes[self.functions[function].item].item
    }

    /// Whether a template's arguments, or a block, lie around its declaration.
    pub fn is_instance(&self, function: Id<Function>) -> bool {
        let mut around = self.scopes.outwards(self.functions[function].scope);
        around.any(|it| !self.scopes[it].is_namespace && self.scopes[it].class.is_none())
    }

    /// The class that a declaration is a member of.
    pub fn owner(&self, id: ItemId) -> Option<Id<Class>> {
        self.scopes[self.scopes[id].scope]
            .class
            .filter(|_| !self.scopes[id].item.flags.is_friend)
    }

    /// The function that a declaration is, for a template with these arguments and its defaults.
    pub fn function(
        &mut self,
        id: ItemId,
        given: Vec<Option<Argument>>,
        at: At,
    ) -> Result<Id<Function>> {
        let all = self.redeclarations(id)?;
        let key = (all[0], given);
        if let Some(known) = self.functions.ids.get(&key) {
            return known.clone();
        }
        let made = self.new_function(&all, &key.1, at);
        self.functions.ids.entry(key).or_insert(made).clone()
    }

    fn new_function(
        &mut self,
        all: &[ItemId],
        given: &[Option<Argument>],
        at: At,
    ) -> Result<Id<Function>> {
        let (id, item) = (all[0], self.scopes[all[0]].item);
        let (mut scope, mut arguments) = (self.scopes[id].scope, Vec::new());
        if let Some(head) = item.head {
            self.count_instance(at)?;
            (scope, arguments) = self.argument_scope(scope, head, given, at)?;
            let whole: Vec<_> = arguments.iter().cloned().map(Some).collect();
            if whole != given {
                return self.function(id, whole, at);
            }
            self.functions.instance_count += 1;
        }
        let signature = Rc::new(self.signature(&item, scope, false)?);
        let (result, attributes) = self.result(&item, scope, &signature)?;
        let mut defaults: Vec<_> = signature.parameters.iter().map(|it| it.default).collect();
        for &other in all.iter().filter(|_| item.head.is_none()) {
            defaults
                .iter_mut()
                .zip(&self.pattern(other)?.parameters)
                .for_each(|(own, it)| *own = own.or(it.default));
        }
        let object = self.owner(id).filter(|_| !item.flags.is_static);
        let object = object.map(|class| {
            Type::from(Kind::Class(class)).with(signature.is_const, signature.is_volatile)
        });
        let result = object
            .as_ref()
            .filter(|_| item.name == CONSTRUCTOR)
            .map_or(result, Type::pointer);
        Ok(self.functions.list.push(Function {
            item: id,
            is_kernel: item.flags.is_kernel,
            scope,
            arguments,
            signature,
            defaults,
            result,
            attributes,
            object,
            name: String::new(),
            is_exported: false,
            textures: Vec::new(),
            caller: None,
            instance_depth: 0,
            translation: None,
        }))
    }

    /// What C++ calls it, such as `a::f<float>`.
    pub fn title(&self, function: Id<Function>) -> String {
        let (
            Function {
                scope, arguments, ..
            },
            item,
        ) = (&self.functions[function], self.item_of(function));
        let name = match self.tokens.text(item.name_at) {
            "operator" if item.name != CONVERSION => format!("operator{}", item.name),
            name => name.to_owned(),
        };
        let arguments = item
            .head
            .map(|_| self.describe_arguments(arguments))
            .unwrap_or_default();
        format!("{}{name}{arguments}", self.scopes.path(*scope))
    }

    /// Its title and its parameters' types.
    pub fn describe_function(&self, function: Id<Function>) -> String {
        let Signature {
            parameters,
            is_const,
            ..
        } = &*self.functions[function].signature;
        let types: Vec<_> = parameters
            .iter()
            .map(|it| self.describe(&it.ty.bare()))
            .collect();
        format!(
            "{}({}){}",
            self.title(function),
            types.join(", "),
            if *is_const { " const" } else { "" }
        )
    }

    /// Notes that the function at hand calls it at this token. If there is none, it is a root.
    pub fn reach(&mut self, function: Id<Function>, at: At) -> Result<()> {
        self.frame.calls.push((function, at));
        if !self.functions[function].name.is_empty() {
            return Ok(());
        }
        let item = self.item_of(function);
        let is_instance = self.is_instance(function);
        let instance_depth = self.frame.instance_depth + usize::from(is_instance);
        if instance_depth > limits::TEMPLATE_DEPTH {
            let message = format!(
                "templates are instantiated deeper than the limit of {}",
                limits::TEMPLATE_DEPTH
            );
            return Err(self.failure(at, Cause::Exhausted, message));
        }
        let (name, signature) = (
            self.function_name(function, is_instance)?,
            self.functions[function].signature.clone(),
        );
        let textures = signature
            .parameters
            .iter()
            .map(|it| self.parameter_texture(it))
            .collect();
        let is_own = is_instance
            || item.flags.is_inline
            || item.flags.is_constexpr
            || self.tokens.is_built_in(item.name_at);
        let is_member = self.owner(self.functions[function].item).is_some();
        let own = &mut self.functions.list[function];
        own.is_exported = !is_own
            && if is_member {
                item.body.is_none()
            } else {
                !item.flags.is_static
            };
        (own.name, own.textures, own.instance_depth) = (name, textures, instance_depth);
        own.caller = self.frame.function.map(|caller| (caller, at));
        self.functions.reached.push(function);
        Ok(())
    }

    /// An overload's depends on its parameters alone, so that units agree on it.
    fn function_name(&mut self, function: Id<Function>, is_instance: bool) -> Result<String> {
        let (id, item) = (self.functions[function].item, self.item_of(function));
        let (own, mut others) = (
            self.redeclarations(id)?,
            self.functions_in(self.scopes[id].scope, item.name, At::MAX),
        );
        others.retain(|&it| {
            !own.contains(&it) && self.is_for_device(it) && !self.is_specialization(it)
        });
        let is_overloaded = others
            .iter()
            .any(|&it| self.scopes[it].item.head.is_some() == item.head.is_some());
        let (title, whole) = (self.title(function), self.describe_function(function));
        Ok(match (item.flags.is_kernel, is_overloaded) {
            (true, _) => self
                .identifiers
                .fresh(if is_overloaded { &whole } else { &title }, true),
            _ if is_instance || self.tokens.is_built_in(item.name_at) => self
                .identifiers
                .fresh(self.tokens.text(item.name_at), false),
            (_, false) => self.identifiers.fresh(&title, true),
            (_, true) => self.identifiers.tagged(
                &format!("h{:x}", FxBuildHasher.hash_one(&whole) as u32),
                &title,
            ),
        })
    }

    /// The declaration that has its body, and the scope to read that in.
    pub fn definition(&mut self, function: Id<Function>) -> Result<Option<(Item<'a>, ScopeId)>> {
        let (id, own) = (self.functions[function].item, self.item_of(function));
        let (home, arguments) = (
            self.scopes[id].scope,
            self.functions[function].arguments.clone(),
        );
        let given: Vec<_> = arguments.iter().cloned().map(Some).collect();
        let mut candidates: Vec<_> = self
            .functions_in(home, own.name, At::MAX)
            .into_iter()
            .filter(|&it| self.is_specialization(it))
            .collect();
        let mut qualified = self
            .scopes
            .qualified
            .get(own.name)
            .cloned()
            .unwrap_or_default();
        candidates.extend(qualified.extract_if(.., |it| self.is_specialization(*it)));
        let same = self.redeclarations(id)?;
        for other in candidates
            .into_iter()
            .chain(same.iter().copied())
            .chain(qualified)
        {
            let mut item = self.scopes[other].item;
            if item.body.is_none() {
                continue;
            }
            let Some(mut scope) = self.home_of(other, home, own.head.is_some())? else {
                continue;
            };
            if self.is_specialization(other) && own.head.is_some() {
                if self
                    .specialized(id, &item, scope)
                    .is_ok_and(|it| it == Some(function))
                {
                    return Ok(Some((item, scope)));
                }
                continue;
            }
            item.head = item.head.filter(|_| own.head.is_some());
            if let Some(head) = item.head {
                let bound = absent_if(
                    self.argument_scope(scope, head, &given, item.name_at),
                    |cause| cause == Cause::Invalid,
                )?;
                let Some((inner, _)) = bound else { continue };
                scope = inner;
            }
            if self
                .signature(&item, scope, false)
                .is_ok_and(|it| it.agrees_with(&self.functions[function].signature))
                && (own.name != CONVERSION
                    || same.contains(&other)
                    || self
                        .converted_type(&item, scope)
                        .is_ok_and(|ty| ty == self.functions[function].result))
            {
                return Ok(Some((item, scope)));
            }
        }
        Ok(None)
    }

    /// The scope to read a declaration in, if it is of a member of `home`.
    pub fn home_of(
        &mut self,
        id: ItemId,
        home: ScopeId,
        is_template: bool,
    ) -> Result<Option<ScopeId>> {
        let (item, outer) = (self.scopes[id].item, self.scopes[id].scope);
        let Some(qualifier) = item.qualifier else {
            return Ok(Some(home));
        };
        let head = if is_template {
            item.outer_head
        } else {
            item.head
        }
        .filter(|&open| self.tokens.text(open + 1) != ">");
        let origin = self
            .scopes
            .outwards(home)
            .find_map(|it| self.classes[self.scopes[it].class?].origin.as_ref());
        let given: Vec<_> = origin
            .iter()
            .flat_map(|(_, arguments)| arguments)
            .cloned()
            .map(Some)
            .collect();
        let mut bind = |scope| {
            head.map_or(Some(scope), |open| {
                Some(self.argument_scope(scope, open, &given, qualifier).ok()?.0)
            })
        };
        let Some((outside, inside)) = bind(outer).zip(bind(home)) else {
            return Ok(None);
        };
        let named = self.qualifier_of(&item, outside, qualifier);
        let scope = match named.ok().and_then(|named| named.found) {
            Some(Found::Namespace(scope)) => Some(scope),
            Some(Found::Type(ty)) => ty.class().map(|class| self.classes[class].scope),
            _ => None,
        };
        Ok(scope
            .is_some_and(|scope| self.scopes.with_inline(scope).contains(&home))
            .then_some(inside))
    }

    /// The instance of the template `id` that an explicit specialisation or instantiation declares.
    pub fn specialized(
        &mut self,
        id: ItemId,
        item: &Item<'a>,
        scope: ScopeId,
    ) -> Result<Option<Id<Function>>> {
        let has_arguments = self.tokens.text(item.name_at) != "operator"
            && self.tokens.text(item.name_at + 1) == "<";
        let given = has_arguments
            .then(|| self.elsewhere(scope, item.name_at + 1, Self::template_arguments))
            .transpose()?;
        let (signature, pattern) = (self.signature(item, scope, false)?, self.pattern(id)?);
        let (result, template) = (
            self.result(item, scope, &signature)?.0,
            self.scopes[id].item,
        );
        let outer = self.pattern_scope(self.scopes[id].scope, template.head)?;
        let general = self
            .result(&template, outer, &pattern)
            .map_or(Kind::Dependent.into(), |(ty, _)| ty);
        let mut deduction = Deduction::new(&self.classes, given.unwrap_or_default());
        let mut pairs = pattern.parameters.iter().zip(&signature.parameters);
        if !pairs.all(|(general, own)| deduction.exactly(&general.ty.bare(), &own.ty.bare())) {
            return Ok(None);
        }
        if general
            .layers()
            .all(|ty| ty.kind != Kind::Parameter(Type::AUTO))
        {
            deduction.exactly(&general, &result);
        }
        let found = deduction.found;
        let function = absent_if(self.function(id, found, item.name_at), |cause| {
            cause == Cause::Invalid
        })?;
        Ok(function.filter(|&it| self.functions[it].signature.agrees_with(&signature)))
    }

    /// Adds the calls that lead to a failure. One in CUDA's own header is moved to the call of that.
    pub fn blame(&self, function: Id<Function>, mut failure: Failure) -> crate::diagnostic::Fault {
        let chain: Vec<_> =
            std::iter::successors(Some(function), |&it| Some(self.functions[it].caller?.0))
                .collect();
        let built_in = chain
            .iter()
            .take_while(|&&it| self.tokens.is_built_in(self.item_of(it).name_at))
            .last();
        if let Some((_, at)) = built_in.and_then(|&it| self.functions[it].caller) {
            failure.fault = failure.fault.moved_to(self.tokens.pos(at));
        }
        let Some((_, at)) = self.functions[function].caller else {
            return failure.fault;
        };
        let mut titles: Vec<_> = chain
            .iter()
            .rev()
            .map(|&it| format!("`{}`", self.title(it)))
            .collect();
        if titles.len() > 8 {
            titles.splice(4..titles.len() - 3, ["...".to_owned()]);
        }
        let at = built_in
            .and_then(|&it| self.functions[it].caller)
            .map_or(at, |(_, at)| at);
        failure.fault.with_note(
            self.invalid(at, format!("it is reached by {}", titles.join(" -> ")))
                .fault,
        )
    }
}
