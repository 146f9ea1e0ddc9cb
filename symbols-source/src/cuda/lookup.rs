//! Enters skimmed declarations in their scopes, and finds what a name means. A declaration is read when it is first found.

use super::failure::{Cause, Failure, Result};
use super::scopes::{Binding, Found, ItemId, Scope, ScopeId, Scopes};
use super::skim::{Item, Skimmer, What, operator_name};
use super::tokens::At;
use super::translator::Translator;
use super::types::{Argument, Kind, Type};
use crate::diagnostic::nearest;

/// A name that has been read, with its qualifiers and a template's arguments.
pub struct Named<'a> {
    pub at: At,
    pub name: &'a str,
    /// `None` if nothing declares it. Its arguments may still lead to a function of that name.
    pub found: Option<Found>,
    /// Those that follow the name of a function.
    pub arguments: Option<Vec<Argument>>,
    pub is_qualified: bool,
}

impl<'a> Translator<'a> {
    pub fn skimmer(&mut self, class_name: Option<&'a str>) -> Skimmer<'a, '_> {
        Skimmer {
            tokens: self.tokens,
            templates: &mut self.template_names,
            class_name,
            items: Vec::new(),
        }
    }

    pub fn enter_namespace(&mut self, scope: ScopeId, start: At, end: At) -> Result<()> {
        let items = self.skimmer(None).run(start, end);
        self.outer_names.extend(items.iter().map(|item| item.name));
        items
            .into_iter()
            .try_for_each(|item| self.enter(scope, item).map(drop))
    }

    pub fn enter(&mut self, scope: ScopeId, mut item: Item<'a>) -> Result<ItemId> {
        item.flags.is_static |= self.scopes[scope].is_internal;
        if let Some(home) = self.named_namespace(scope, &item) {
            return self.enter(
                home,
                Item {
                    qualifier: None,
                    ..item
                },
            );
        }
        let scope = self.specialized_namespace(scope, &item).unwrap_or(scope);
        let id = self.scopes.add_item(item, scope);
        // A class's members can use each other in any order.
        let from = if self.scopes[scope].class.is_some() {
            0
        } else {
            item.name_at
        };
        match item.what {
            What::Namespace { is_inline } => {
                let open = self.tokens.find(item.name_at, &["{", ";"]);
                let mut names: Vec<_> = (item.name_at..open)
                    .filter(|&at| self.tokens.is_name(at))
                    .collect();
                let is_open = is_inline || names.is_empty();
                names.extend(names.is_empty().then_some(open));
                let inner = names
                    .into_iter()
                    .fold(scope, |outer, at| self.namespace(outer, at, is_open));
                self.scopes[inner].is_inline |= is_inline;
                self.visit(self.cursor, |this| {
                    this.enter_namespace(inner, open + 1, this.tokens.skip(open) - 1)
                })?;
            }
            What::UsingNamespace => {
                // That of a skipped header has nothing that device code could use.
                if let Ok(Some(Found::Namespace(other))) =
                    self.elsewhere(scope, item.name_at, |this| Ok(this.name()?.found))
                {
                    self.scopes[scope].nominated.push((from, other));
                }
            }
            What::Assertion | What::Anonymous(_) => {}
            _ if item.is_instantiation => {}
            _ if item.qualifier.is_some() => {
                self.scopes.qualified.entry(item.name).or_default().push(id)
            }
            _ => self.scopes.bind(scope, item.name, from, Binding::Item(id)),
        }
        Ok(id)
    }

    /// The namespace in front of the name of a class or of a variable template, as in `template <> struct a::B<int>`.
    fn named_namespace(&mut self, scope: ScopeId, item: &Item<'a>) -> Option<ScopeId> {
        let is_wanted = matches!(item.what, What::Class(_))
            || (item.what == What::Variable && item.head.is_some());
        let start = item
            .qualifier
            .filter(|&at| is_wanted && self.tokens.find(at, &["<", "{", ";"]) > item.name_at)?;
        let named = self.qualifier_of(item, scope, start);
        if let Found::Namespace(home) = named.ok()?.found? {
            Some(home)
        } else {
            None
        }
    }

    /// Reads the `A::B` that starts at `start`, in front of an item's name.
    pub fn qualifier_of(
        &mut self,
        item: &Item<'a>,
        scope: ScopeId,
        start: At,
    ) -> Result<Named<'a>> {
        self.elsewhere(scope, start, |this| {
            this.cursor.name_end = item.name_at - 1;
            this.name()
        })
    }

    /// Where the template is that an item specialises, which may be in an inline namespace.
    fn specialized_namespace(&self, scope: ScopeId, item: &Item<'a>) -> Option<ScopeId> {
        let specializes = self.tokens.text(item.head? + 1) == ">"
            || (item.what != What::Function && self.tokens.text(item.name_at + 1) == "<");
        if !specializes || item.qualifier.is_some() {
            return None;
        }
        let has_template = |&home: &ScopeId| {
            self.scopes
                .items(home, item.name)
                .iter()
                .any(|&id| self.scopes[id].item.head.is_some())
        };
        self.scopes
            .with_inline(scope)
            .into_iter()
            .find(has_template)
    }

    /// What defines or specialises a class's nested class or static variable outside it, and the scope to read that in.
    pub fn outside_definition(&mut self, id: ItemId) -> Result<Option<(Item<'a>, ScopeId)>> {
        let (own, home) = (self.scopes[id].item, self.scopes[id].scope);
        let is_member = self.scopes[home].class.is_some() && own.head.is_none();
        let mut others = self
            .scopes
            .qualified
            .get(own.name)
            .filter(|_| is_member)
            .cloned()
            .unwrap_or_default();
        others.retain(|&it| {
            std::mem::discriminant(&self.scopes[it].item.what) == std::mem::discriminant(&own.what)
        });
        others.sort_by_key(|&it| !self.is_specialization(it));
        for other in others {
            if let Some(scope) = self.home_of(other, home, false)? {
                return Ok(Some((self.scopes[other].item, scope)));
            }
        }
        Ok(None)
    }

    /// Opens the namespace that is named at `at`. The names of one that `is_open` need no qualifier.
    fn namespace(&mut self, outer: ScopeId, at: At, is_open: bool) -> ScopeId {
        let name = self.tokens.text(at);
        let homes = [outer]
            .into_iter()
            .chain((outer == Scopes::GLOBAL).then_some(Scopes::BUILT_IN));
        let mut bindings = homes
            .filter_map(|home| self.scopes[home].names.get(name))
            .flatten();
        if let Some((_, Binding::Known(Found::Namespace(known)))) = bindings.next() {
            return *known;
        }
        let path = format!(
            "{}{}",
            self.scopes[outer].path,
            if is_open {
                String::new()
            } else {
                format!("{name}::")
            }
        );
        let is_internal = self.scopes[outer].is_internal || name == "{";
        let scope = self.scopes.add(Scope {
            parent: Some(outer),
            is_namespace: true,
            is_internal,
            path,
            ..Scope::default()
        });
        self.scopes
            .bind(outer, name, at, Binding::Known(Found::Namespace(scope)));
        self.scopes[outer]
            .nominated
            .extend(is_open.then_some((at, scope)));
        scope
    }

    /// The scope and all that it nominates, directly or not.
    fn with_nominated(&self, scope: ScopeId, at: At) -> Vec<ScopeId> {
        let (mut all, mut next) = (vec![scope], 0);
        while let Some(&scope) = all.get(next) {
            for &(_, other) in self.scopes[scope]
                .nominated
                .iter()
                .filter(|&&(from, _)| from <= at)
            {
                all.extend((!all.contains(&other)).then_some(other));
            }
            next += 1;
        }
        all
    }

    fn bindings(&self, scopes: &[ScopeId], name: &str, at: At, only_tags: bool) -> Vec<Binding> {
        let is_wanted = |binding: &Binding| match binding {
            Binding::Item(id) => {
                let item = &self.scopes[*id].item;
                !(item.flags.is_friend && self.scopes[self.scopes[*id].scope].class.is_some())
                    && (!only_tags || matches!(item.what, What::Class(_) | What::Enum(_)))
            }
            Binding::Known(found) => !only_tags || matches!(found, Found::Type(_)),
        };
        let all = scopes
            .iter()
            .filter_map(|&scope| self.scopes[scope].names.get(name))
            .flatten();
        all.filter(|(from, binding)| *from < at && is_wanted(binding))
            .map(|(_, binding)| binding.clone())
            .collect()
    }

    /// What a name with no qualifier means at the token `at`.
    pub fn lookup(&mut self, name: &'a str, at: At, only_tags: bool) -> Result<Option<Found>> {
        let (mut next, mut waiting) = (Some(self.cursor.scope), Vec::new());
        while let Some(scope) = next {
            let mut here = vec![scope];
            if !self.scopes[scope].nominated.is_empty() || !waiting.is_empty() {
                // A nominated namespace's names count as those of the nearest namespace around both.
                waiting.extend(self.with_nominated(scope, at).split_off(1));
                let is_due = |other: &mut ScopeId| {
                    self.scopes.outwards(*other).any(|it| {
                        it == scope || (it == Scopes::BUILT_IN && scope == Scopes::GLOBAL)
                    })
                };
                here.extend(waiting.extract_if(.., is_due));
            }
            if let Some(found) = self.find_in(here, name, at, only_tags)? {
                return Ok(Some(found));
            }
            next = self.scopes[scope].parent;
        }
        self.rust_name(name, at)
    }

    /// What a name means after `scope::`.
    pub fn lookup_in(&mut self, scope: ScopeId, name: &'a str, at: At) -> Result<Option<Found>> {
        let all = self.with_nominated(scope, at);
        let built_in = (scope == Scopes::GLOBAL).then(|| vec![Scopes::BUILT_IN]);
        let mut tries = [self.scopes.with_inline(scope), all]
            .into_iter()
            .chain(built_in);
        tries
            .find_map(|scopes| self.find_in(scopes, name, at, false).transpose())
            .transpose()
    }

    fn find_in(
        &mut self,
        mut scopes: Vec<ScopeId>,
        name: &'a str,
        at: At,
        only_tags: bool,
    ) -> Result<Option<Found>> {
        let mut bindings = self.bindings(&scopes, name, at, only_tags);
        let what = |binding: &Binding| {
            if let Binding::Item(id) = binding {
                Some(self.scopes[*id].item.what)
            } else {
                None
            }
        };
        // Anything else of its name hides a tag.
        if bindings
            .iter()
            .any(|it| !matches!(what(it), Some(What::Class(_) | What::Enum(_))))
        {
            bindings.retain(|it| !matches!(what(it), Some(What::Class(_) | What::Enum(_))));
        }
        let mut functions = Vec::new();
        for binding in bindings {
            match self.meaning(binding)? {
                Found::Functions(more) => functions.extend(more),
                found => return Ok(Some(found)),
            }
        }
        if functions.is_empty() {
            return Ok(None);
        }
        // A program's functions overload CUDA's.
        scopes.retain(|&scope| scope == Scopes::GLOBAL);
        functions.extend(
            scopes
                .first()
                .map(|_| self.functions_in(Scopes::BUILT_IN, name, at))
                .into_iter()
                .flatten(),
        );
        Ok(Some(Found::Functions(functions)))
    }

    pub fn functions_in(&self, scope: ScopeId, name: &str, at: At) -> Vec<ItemId> {
        let is_seen = |item: &Item<'_>| {
            item.what == What::Function && (item.name_at < at || self.scopes[scope].class.is_some())
        };
        self.scopes
            .items(scope, name)
            .into_iter()
            .filter(|&id| is_seen(&self.scopes[id].item))
            .collect()
    }

    fn meaning(&mut self, binding: Binding) -> Result<Found> {
        match binding {
            Binding::Known(found) => Ok(found),
            Binding::Item(id) => self.resolve(id),
        }
    }

    pub fn resolve(&mut self, id: ItemId) -> Result<Found> {
        let (item, scope) = (self.scopes[id].item, self.scopes[id].scope);
        match (&self.scopes[id].meaning, item.what) {
            (Some(known), _) => return known.clone(),
            (_, What::Function) => return Ok(Found::Functions(vec![id])),
            _ if item.head.is_some() => return Ok(Found::Template(id)),
            // These can be named while they are being read.
            (_, What::Enum(_) | What::Enumerator(_)) => {
                return self.elsewhere(scope, item.start, |this| this.read_item(id));
            }
            _ => {}
        }
        self.scopes[id].meaning = Some(Err(
            self.invalid(item.name_at, format!("`{}` depends on itself", item.name))
        ));
        let meaning = self.elsewhere(scope, item.start, |this| this.read_item(id));
        self.scopes[id].meaning.insert(meaning).clone()
    }

    /// Reads a declaration in the cursor's scope, which has any template arguments.
    pub fn read_item(&mut self, id: ItemId) -> Result<Found> {
        let item = self.scopes[id].item;
        match item.what {
            What::Class(_) | What::Enum(_) => self.declared_tag(id).map(Found::Type),
            What::Enumerator(keyword) => self.enumerator(keyword, item.name, item.name_at),
            What::Typedef => {
                let (specifiers, declarator) = self.declaration_of(&item)?;
                self.aliased(&specifiers, declarator).map(Found::Type)
            }
            What::Alias => {
                self.cursor.at = item.name_at + 2;
                let specifiers = self.specifiers(None)?;
                let declarator = self.declarator(specifiers.ty.clone())?;
                self.aliased(&specifiers, declarator).map(Found::Type)
            }
            What::Using | What::NamespaceAlias => {
                self.cursor.at = if item.what == What::Using {
                    item.start + 1
                } else {
                    item.name_at + 2
                };
                self.eat("typename");
                let named = self.name()?;
                self.declared(&named)
            }
            _ => self.outer_variable(id),
        }
    }

    pub fn starts_name(&self) -> bool {
        self.tokens.is_name(self.cursor.at) || matches!(self.peek(), "::" | "operator")
    }

    /// Reads a name such as `a::b<int>::c`.
    pub fn name(&mut self) -> Result<Named<'a>> {
        let within = self.eat("::").then_some(Scopes::GLOBAL);
        self.name_in(within)
    }

    pub fn name_in(&mut self, mut within: Option<ScopeId>) -> Result<Named<'a>> {
        loop {
            self.eat("template");
            let (at, name) = (self.cursor.at, self.unqualified_name()?);
            let found = match within {
                Some(scope) => self.lookup_in(scope, name, at)?,
                None => self.lookup(name, at, false)?,
            };
            let mut named = Named {
                at,
                name,
                found,
                arguments: None,
                is_qualified: within.is_some(),
            };
            if self.peek() == "<" {
                self.apply_arguments(&mut named)?;
            }
            if self.peek() != "::"
                || self.cursor.at == self.cursor.name_end
                || !(self.tokens.is_name(self.cursor.at + 1)
                    || matches!(self.ahead(1), "template" | "operator"))
            {
                // A class has no other members than those that are known.
                return match within.and_then(|scope| self.scopes[scope].class) {
                    Some(class) if named.found.is_none() => Err(self.no_member(at, class, name)),
                    _ => Ok(named),
                };
            }
            within = Some(match self.declared(&named)? {
                Found::Namespace(scope) => scope,
                Found::Type(ty) if ty.is_pattern() => return Ok(self.dependent_name(named)),
                Found::Type(ty) => self.scope_of(&ty, at)?,
                _ => return Err(self.invalid(at, format!("`{name}` is no class or namespace"))),
            });
            self.advance();
        }
    }

    pub fn unqualified_name(&mut self) -> Result<&'a str> {
        if self.peek() == "operator" {
            let name;
            (name, self.cursor.at) = operator_name(self.tokens, self.cursor.at);
            return Ok(name);
        }
        if self.tokens.is_name(self.cursor.at) {
            Ok(self.advance())
        } else {
            Err(self.unexpected("a name"))
        }
    }

    /// Passes over the rest of a name that depends on a template's parameters.
    fn dependent_name(&mut self, named: Named<'a>) -> Named<'a> {
        while self.eat("::") {
            let is_template = self.eat("template");
            self.advance();
            self.cursor.at = is_template
                .then(|| self.tokens.skip_angles(self.cursor.at))
                .flatten()
                .unwrap_or(self.cursor.at);
        }
        Named {
            found: Some(Found::Type(Kind::Dependent.into())),
            ..named
        }
    }

    pub fn scope_of(&mut self, ty: &Type, at: At) -> Result<ScopeId> {
        match ty.kind {
            Kind::Class(class) => self.open(class, at).map(|()| self.classes[class].scope),
            Kind::Enum(id) => Ok(self.enums[id].scope),
            _ => Err(self.invalid(at, format!("`{}` has no members", self.describe(ty)))),
        }
    }

    pub fn declared(&self, named: &Named<'a>) -> Result<Found> {
        named
            .found
            .clone()
            .ok_or_else(|| self.undeclared(named.name, named.at))
    }

    pub fn undeclared(&self, name: &str, at: At) -> Failure {
        // Most failures are never shown, and each search goes through all the names.
        let may_search = self
            .searches_left
            .replace(self.searches_left.get().saturating_sub(1))
            > 0;
        let others = may_search
            .then_some(&self.outer_names)
            .into_iter()
            .flatten()
            .copied();
        let advice = match (name, nearest(name, others.filter(|&other| other != name))) {
            ("malloc" | "free" | "wchar_t", _) => return self.refuse(at, &format!("`{name}`")),
            (_, Some(other)) if name.len() > 4 && !name.starts_with("__") => format!("did you mean `{other}`?"),
            _ => "the toolkit's and the host's headers are skipped, and only a part of CUDA's library is built in"
                .to_owned(),
        };
        self.failure(
            at,
            Cause::Unknown,
            format!("`{name}` is not declared for device code; {advice}"),
        )
    }
}
