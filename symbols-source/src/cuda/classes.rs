//! Structs, classes and unions. Each is *opened* when its members are first looked for, and *completed* when its
//! layout is first needed. Its member functions are only read if they are called.

use std::fmt::Write;
use std::rc::Rc;

use super::failure::{Failure, Result};
use super::naming;
use super::scopes::{Binding, Found, ItemId, Scope, ScopeId, Scopes};
use super::skim::{CONSTRUCTOR, DESTRUCTOR, Item, What, tag_head};
use super::specifiers::Attributes;
use super::spelling::aligned;
use super::tokens::At;
use super::translator::Translator;
use super::types::{Argument, Kind, Type};
use crate::layout::{Layout, place_members};
use crate::syntax::{Alignment, Id};

pub struct Class {
    /// As C++ says it, with its namespaces and its arguments.
    pub name: String,
    /// As OpenCL C says it.
    pub spelling: String,
    pub scope: ScopeId,
    /// That of its definition.
    pub keyword: Option<At>,
    /// The template that it is an instance of.
    pub origin: Option<(ItemId, Vec<Argument>)>,
    /// Its data members' declarations, once it has been opened.
    pub members: Option<Result<Vec<ItemId>>>,
    /// Its member functions that are `= default`, which no lookup finds.
    pub defaulted: Vec<ItemId>,
    pub body: Option<Result<Rc<Body>>>,
    /// Whether it is one of OpenCL's vectors.
    pub is_vector: bool,
    pub is_anonymous: bool,
}

impl Class {
    /// One that has no definition, and has not been opened.
    pub fn new(name: String, spelling: String, scope: ScopeId) -> Self {
        Self {
            name,
            spelling,
            scope,
            keyword: None,
            origin: None,
            members: None,
            defaulted: Vec::new(),
            body: None,
            is_vector: false,
            is_anonymous: false,
        }
    }
}

pub struct Body {
    pub fields: Vec<Field>,
    pub layout: Layout,
    pub is_union: bool,
    /// Whether making one with no arguments runs code.
    pub needs_construction: bool,
    /// Whether it or a member has a copy constructor, an assignment or a destructor of its own.
    pub has_own_copying: bool,
    /// Whether a member has one of those.
    pub has_inner_copying: bool,
    pub holds_pointer: bool,
    /// What is between the braces of its definition, and the attributes after them.
    pub text: String,
}

#[derive(Clone)]
pub struct Field {
    /// Empty for an anonymous struct or union.
    pub name: String,
    pub ty: Type,
    pub offset_bytes: usize,
    /// The start of its initialiser.
    pub default: Option<At>,
    pub is_mutable: bool,
}

impl Field {
    pub fn new(name: &str, ty: Type, offset_bytes: usize) -> Self {
        Self {
            name: name.to_owned(),
            ty,
            offset_bytes,
            default: None,
            is_mutable: false,
        }
    }
}

impl<'a> Translator<'a> {
    /// Reads what follows `struct`, `class`, `union` or `enum` in specifiers.
    pub fn tag_specifier(&mut self, keyword: At) -> Result<Type> {
        let (head, scope) = (tag_head(self.tokens, keyword), self.cursor.scope);
        let Some(name_at) = head.name.filter(|_| head.body.is_none()) else {
            self.cursor.at = head.end;
            let own = head
                .name
                .map(|at| self.scopes.items(scope, self.tokens.text(at)))
                .unwrap_or_default();
            if let Some(id) = own
                .into_iter()
                .find(|&id| self.scopes[id].item.what == What::Class(keyword))
            {
                return self.declared_tag(id);
            }
            return self.tag_at(keyword);
        };
        self.cursor.at = self.tokens.skip_attributes(self.cursor.at);
        let name = self.tokens.text(name_at);
        let found = match head.end == name_at + 1 && self.cursor.at == name_at {
            true => {
                self.advance();
                self.lookup(name, name_at + 1, true)?
            }
            false => self.name()?.found,
        };
        if let Some(Found::Type(ty)) = found {
            return Ok(ty);
        }
        // Naming it declares it, and the namespace may define it later.
        let home = self
            .scopes
            .outwards(scope)
            .find(|&it| self.scopes[it].is_namespace)
            .unwrap_or(Scopes::GLOBAL);
        let later = self
            .scopes
            .items(home, name)
            .into_iter()
            .find(|&id| matches!(self.scopes[id].item.what, What::Class(_)));
        later
            .map(|id| self.declared_tag(id))
            .unwrap_or_else(|| Ok(self.opaque_class(name)))
    }

    /// The type that a skimmed class or enumeration is, in whichever declaration of its name has the body.
    pub fn declared_tag(&mut self, id: ItemId) -> Result<Type> {
        let (item, scope) = (self.scopes[id].item, self.scopes[id].scope);
        if let Some((
            Item {
                what: What::Class(keyword),
                ..
            },
            inside,
        )) = self.outside_definition(id)?
        {
            let known = self.tags.get(&(scope, keyword)).cloned();
            let ty = known.map_or_else(
                || self.elsewhere(inside, keyword, |this| this.tag_at(keyword)),
                Ok,
            )?;
            return Ok(self.tags.entry((scope, keyword)).or_insert(ty).clone());
        }
        let keyword = |id: ItemId| match self.scopes[id].item.what {
            What::Class(keyword) | What::Enum(keyword) => Some(keyword),
            _ => None,
        };
        let all: Vec<_> = self
            .scopes
            .items(scope, item.name)
            .into_iter()
            .filter_map(keyword)
            .collect();
        let defined = all
            .iter()
            .find(|&&keyword| tag_head(self.tokens, keyword).body.is_some());
        let keyword = defined.or(all.first()).copied().unwrap_or(item.start);
        self.elsewhere(scope, keyword, |this| this.tag_at(keyword))
    }

    fn tag_at(&mut self, keyword: At) -> Result<Type> {
        let (scope, head) = (self.cursor.scope, tag_head(self.tokens, keyword));
        if self.tokens.text(keyword) == "enum" {
            return self.enumeration(keyword);
        }
        if let Some(known) = self.tags.get(&(scope, keyword)) {
            return Ok(known.clone());
        }
        let name = head
            .name
            .or(Some(head.end).filter(|&at| self.tokens.is_name(at)));
        let name = format!(
            "{}{}",
            self.scopes.path(scope),
            name.map_or("unnamed", |at| self.tokens.text(at))
        );
        let class = self.new_class(name, scope, Some(keyword))?;
        self.classes[class].is_anonymous = head.name.is_none()
            && self.tokens.text(head.end) == ";"
            && self.scopes[scope].class.is_some();
        Ok(self
            .tags
            .entry((scope, keyword))
            .or_insert(Kind::Class(class).into())
            .clone())
    }

    pub fn new_class(
        &mut self,
        name: String,
        outer: ScopeId,
        keyword: Option<At>,
    ) -> Result<Id<Class>> {
        let mut attributes = Attributes::default();
        if let Some(keyword) = keyword.filter(|&at| self.tokens.is_built_in(at)) {
            self.elsewhere(outer, keyword + 1, |this| this.attributes(&mut attributes))?;
        }
        let (is_vector, is_union) = (
            attributes.opencl.is_some(),
            keyword.is_some_and(|at| self.tokens.text(at) == "union"),
        );
        let spelling = attributes.opencl.unwrap_or_else(|| {
            // A tag's name is not in the way of a function's or a variable's.
            let tag = self.output.tags.fresh(&name, true);
            format!("{} {tag}", if is_union { "union" } else { "struct" })
        });
        let (class, path) = (Some(self.classes.next_id()), format!("{name}::"));
        let scope = self.scopes.add(Scope {
            parent: Some(outer),
            class,
            path,
            ..Scope::default()
        });
        Ok(self.classes.push(Class {
            keyword,
            is_vector,
            ..Class::new(name, spelling, scope)
        }))
    }

    /// A class that the output names and does not define.
    pub fn foreign_class(&mut self, name: String) -> Id<Class> {
        if let Some(class) = self.imported.get(&name).and_then(Type::class) {
            return class;
        }
        let scope = self.scopes.add(Scope {
            class: Some(self.classes.next_id()),
            ..Scope::default()
        });
        let opened = Class {
            members: Some(Ok(Vec::new())),
            ..Class::new(name.clone(), name.clone(), scope)
        };
        let class = self.classes.push(opened);
        self.imported.insert(name, Kind::Class(class).into());
        class
    }

    /// A type that nothing defines.
    pub fn opaque_class(&mut self, name: &str) -> Type {
        let spelling = if self.purpose.guesses_types() {
            name.to_owned()
        } else {
            format!("struct {}", naming::member(name))
        };
        let class = self.foreign_class(spelling);
        self.classes[class].name = name.to_owned();
        Kind::Class(class).into()
    }

    pub fn open(&mut self, class: Id<Class>, at: At) -> Result<()> {
        if self.classes[class].members.is_none() {
            self.classes[class].members = Some(Ok(Vec::new()));
            self.classes[class].members = Some(self.skim_members(class));
        }
        match (&self.classes[class].members, &self.classes[class].body) {
            (Some(Err(failure)), _) => Err(failure.clone()),
            (_, None) if self.definition_of(class).is_none() => Err(self.invalid(
                at,
                format!(
                    "`{}` is declared, but not defined",
                    self.classes[class].name
                ),
            )),
            _ => Ok(()),
        }
    }

    /// The `{` of its body.
    fn definition_of(&self, class: Id<Class>) -> Option<At> {
        tag_head(self.tokens, self.classes[class].keyword?).body
    }

    fn skim_members(&mut self, class: Id<Class>) -> Result<Vec<ItemId>> {
        let (Some(keyword), Some(open)) = (self.classes[class].keyword, self.definition_of(class))
        else {
            return Ok(Vec::new());
        };
        let (head, scope, tokens) = (
            tag_head(self.tokens, keyword),
            self.classes[class].scope,
            self.tokens,
        );
        if let Some(colon) = head.colon {
            return Err(self.refuse(colon, "inheritance"));
        }
        let (name, mut members) = (head.name.map(|at| tokens.text(at)), Vec::new());
        self.spend(tokens.skip(open) - open);
        for item in self.skimmer(name).run(open + 1, tokens.skip(open) - 1) {
            match item.what {
                _ if item.flags.is_virtual => {
                    return Err(self.refuse(item.start, "a virtual function"));
                }
                What::Function if item.flags.is_friend && item.body.is_none() => {}
                What::Function if item.flags.is_defaulted => self.classes[class]
                    .defaulted
                    .push(self.scopes.add_item(item, scope)),
                What::Variable | What::Anonymous(_)
                    if !item.flags.is_static && !item.flags.is_friend =>
                {
                    members.push(self.scopes.add_item(item, scope));
                    let inner = match item.what {
                        What::Anonymous(keyword) => {
                            self.elsewhere(scope, keyword, |this| this.anonymous_names(keyword))?
                        }
                        _ => vec![item.name],
                    };
                    inner.into_iter().for_each(|name| {
                        self.scopes
                            .bind(scope, name, 0, Binding::Known(Found::Field(class)))
                    });
                }
                _ => _ = self.enter(scope, item)?,
            }
        }
        // It comes last, since a data member can have its class's name.
        name.into_iter().for_each(|name| {
            self.scopes.bind(
                scope,
                name,
                0,
                Binding::Known(Found::Type(Kind::Class(class).into())),
            )
        });
        Ok(members)
    }

    /// The members of the anonymous struct or union at this keyword.
    pub fn anonymous_names(&mut self, keyword: At) -> Result<Vec<&'a str>> {
        let ty = self.tag_at(keyword)?;
        let scope = self.scope_of(&ty, keyword)?;
        let is_field =
            |bindings: &[(At, Binding)]| matches!(bindings, [(_, Binding::Known(Found::Field(_)))]);
        Ok(self.scopes[scope]
            .names
            .iter()
            .filter(|(_, bindings)| is_field(bindings))
            .map(|(&name, _)| name)
            .collect())
    }

    pub fn complete(&mut self, class: Id<Class>, at: At) -> Result<Layout> {
        self.body(class, at).map(|body| body.layout)
    }

    pub fn body(&mut self, class: Id<Class>, at: At) -> Result<Rc<Body>> {
        if let Some(known) = &self.classes[class].body {
            return known.clone();
        }
        self.open(class, at)?;
        let Class {
            scope,
            keyword,
            ref name,
            ..
        } = self.classes[class];
        let (keyword, holds_itself) = (
            keyword.unwrap_or(at),
            self.invalid(at, format!("`{name}` holds itself")),
        );
        let pack_bytes = match self.tokens.packing(keyword) {
            Alignment::Natural => None,
            Alignment::Bytes(bytes) => Some(bytes as usize),
            Alignment::Unknown => {
                return Err(
                    self.refuse(keyword, "a struct after a `#pragma pack` that is not valid")
                );
            }
        };
        self.classes[class].body = Some(Err(holds_itself));
        let body = self
            .elsewhere(scope, keyword, |this| {
                this.lay_out(class, keyword, pack_bytes)
            })
            .map(Rc::new);
        let Class {
            is_vector,
            is_anonymous,
            ref spelling,
            ..
        } = self.classes[class];
        if let Some(body) = body.as_ref().ok().filter(|_| !is_vector && !is_anonymous) {
            self.output
                .define(keyword, &format!("{spelling} {};\n", body.text), pack_bytes);
            self.output.mention(class);
        }
        self.classes[class].body.insert(body).clone()
    }

    fn lay_out(
        &mut self,
        class: Id<Class>,
        keyword: At,
        pack_bytes: Option<usize>,
    ) -> Result<Body> {
        let own = self.tag_attributes(keyword)?;
        let (mut fields, mut layouts, mut text) = (Vec::new(), Vec::new(), "{\n".to_owned());
        for id in self.classes[class]
            .members
            .clone()
            .transpose()?
            .unwrap_or_default()
        {
            let (field, attributes) = self.field(id)?;
            let layout = self.layout(&field.ty, self.scopes[id].item.name_at)?;
            let natural_bytes = if own.is_packed || attributes.is_packed {
                1
            } else {
                layout.align_bytes
            };
            let align_bytes = natural_bytes.max(attributes.align_bytes.unwrap_or(1));
            layouts.push(Layout {
                align_bytes: align_bytes.min(pack_bytes.unwrap_or(align_bytes)),
                ..layout
            });
            let declaration = match field.ty.class().filter(|_| field.name.is_empty()) {
                Some(inner) => {
                    let body = self.body(inner, keyword)?;
                    format!(
                        "{} {}",
                        if body.is_union { "union" } else { "struct" },
                        body.text
                    )
                }
                None => self.declare(&field.ty, &naming::member(&field.name)),
            };
            let _ = writeln!(text, "{declaration}{};", spell_attributes(&attributes));
            fields.push(field);
        }
        if fields.is_empty() {
            text += "char empty;\n";
            layouts.push(Layout {
                size_bytes: 1,
                align_bytes: 1,
            });
        }
        let is_union = self.tokens.text(keyword) == "union";
        let placed = place_members(
            layouts.into_iter().map(Some),
            is_union,
            own.align_bytes.unwrap_or(1),
        );
        let (offsets_bytes, layout) =
            placed.ok_or_else(|| self.invalid(keyword, "this struct is too large"))?;
        fields
            .iter_mut()
            .zip(offsets_bytes)
            .for_each(|(field, offset_bytes)| field.offset_bytes = offset_bytes);
        let inner = fields
            .iter()
            .filter_map(|field| field.ty.innermost().class());
        let inner = inner
            .map(|class| self.body(class, keyword))
            .collect::<Result<Vec<_>>>()?;
        let has_inner_copying = inner.iter().any(|body| body.has_own_copying);
        let is_pointer = |field: &Field| {
            matches!(
                field.ty.innermost().kind,
                Kind::Pointer(_) | Kind::Reference { .. }
            )
        };
        Ok(Body {
            needs_construction: !self.members_named(class, CONSTRUCTOR).is_empty()
                || fields.iter().any(|field| field.default.is_some())
                || inner.iter().any(|body| body.needs_construction),
            has_own_copying: has_inner_copying
                || [CONSTRUCTOR, "="]
                    .into_iter()
                    .any(|name| self.copies_by(class, name))
                || self.destructor(class).is_some(),
            has_inner_copying,
            holds_pointer: fields.iter().any(is_pointer)
                || inner.iter().any(|body| body.holds_pointer),
            text: format!("{text}}}{}", spell_attributes(&own)),
            fields,
            layout,
            is_union,
        })
    }

    fn field(&mut self, id: ItemId) -> Result<(Field, Attributes)> {
        let item = self.scopes[id].item;
        let field = |name, ty, default| Field {
            default,
            is_mutable: item.flags.is_mutable,
            ..Field::new(name, ty, 0)
        };
        if let What::Anonymous(keyword) = item.what {
            return Ok((
                field("", self.tag_at(keyword)?, None),
                Attributes::default(),
            ));
        }
        self.cursor.at = item.start;
        let (specifiers, mut declarator) = self.declaration_of(&item)?;
        declarator.attributes.align_bytes = declarator
            .attributes
            .align_bytes
            .max(specifiers.attributes.align_bytes);
        declarator.attributes.is_packed |= specifiers.attributes.is_packed;
        match self.peek() {
            ":" => Err(self.refuse(item.name_at, "a bit-field")),
            next => Ok((
                field(
                    item.name,
                    declarator.ty,
                    matches!(next, "=" | "{").then_some(self.cursor.at),
                ),
                declarator.attributes,
            )),
        }
    }

    /// The member functions of this name that device code can call. The class must be open.
    pub fn members_named(&self, class: Id<Class>, name: &str) -> Vec<ItemId> {
        let all = self.functions_in(self.classes[class].scope, name, 0);
        all.into_iter()
            .filter(|&id| !self.scopes[id].item.flags.is_friend && self.is_for_device(id))
            .collect()
    }

    /// Its destructor, if that does something.
    pub fn destructor(&self, class: Id<Class>) -> Option<At> {
        let mut items = self
            .members_named(class, DESTRUCTOR)
            .into_iter()
            .map(|id| self.scopes[id].item);
        items
            .find(|item| {
                item.body
                    .is_none_or(|open| self.tokens.text(open + 1) != "}")
            })
            .map(|item| item.name_at)
    }

    pub fn no_member(&self, at: At, class: Id<Class>, name: &str) -> Failure {
        self.invalid(
            at,
            format!("`{}` has no member `{name}`", self.classes[class].name),
        )
    }
}

fn spell_attributes(attributes: &Attributes) -> String {
    aligned(attributes.align_bytes)
        + if attributes.is_packed {
            " __attribute__((packed))"
        } else {
            ""
        }
}
