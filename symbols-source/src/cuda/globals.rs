//! Variables that outlive a call: symbols, constants, tables and shared memory.

use super::code::{Expr, Form};
use super::failure::Result;
use super::initializers::{Initial, Initializer};
use super::locals::sized;
use super::output::{Memory, Shared};
use super::scopes::{Found, ItemId};
use super::skim::{Flags, What};
use super::spelling::aligned;
use super::tokens::At;
use super::translator::Translator;
use super::types::Type;
use crate::names::DYNAMIC_SHARED;

impl<'a> Translator<'a> {
    /// Reads a variable of a namespace, or a static one of a class.
    pub fn outer_variable(&mut self, id: ItemId) -> Result<Found> {
        let (item, home) = (self.scopes[id].item, self.scopes[id].scope);
        let is_definition = |&other: &ItemId| {
            self.scopes[other].item.what == What::Variable
                && !self.scopes[other].item.flags.is_extern
        };
        if let Some(other) = self
            .scopes
            .items(home, item.name)
            .into_iter()
            .find(is_definition)
            .filter(|_| item.flags.is_extern)
        {
            return self.resolve(other);
        }
        let (at, flags, title) = (
            item.name_at,
            item.flags,
            format!("{}{}", self.scopes.path(home), item.name),
        );
        let (specifiers, declarator) = self.declaration_of(&item)?;
        if self.tokens.text(at + 1) == "<" {
            self.cursor.at = self.tokens.find(at, &["=", "{", ";"]);
        }
        if let Some((other, scope)) = self.outside_definition(id)? {
            let value = self.tokens.find(other.name_at, &["=", "{", ",", ";"]);
            if matches!(self.tokens.text(value), "=" | "{") {
                (self.cursor.at, self.cursor.scope) = (value, scope);
            }
        }
        let align_bytes = specifiers
            .attributes
            .align_bytes
            .max(declarator.attributes.align_bytes);
        let is_on_device = flags.is_device || flags.is_constant;
        if flags.is_shared {
            return self
                .shared_variable(item.name, declarator.ty, flags.is_extern, align_bytes, at)
                .map(Found::Shared);
        }
        if let Some(texture) = self.texture_symbol(&title, &declarator.ty, is_on_device, at)? {
            return Ok(Found::Value(texture));
        }
        if !is_on_device && !flags.is_constexpr && !declarator.ty.is_const {
            return Err(self.invalid(
                at,
                format!(
                    "`{title}` is a host variable; declare it `__device__` or `__constant__` to use it in a kernel"
                ),
            ));
        }
        if flags.is_extern && self.peek() != "=" {
            let (ty, name) = (declarator.ty, self.identifiers.fresh(&title, true));
            self.layout(ty.innermost(), at)?;
            let declaration = self.declare(&ty, &name);
            self.output.variable(
                at,
                format!(
                    "extern {} {declaration};\n",
                    if flags.is_constant {
                        "__constant__"
                    } else {
                        "__device__"
                    }
                ),
            );
            return Ok(Found::Value(Expr::lvalue(ty, name)));
        }
        // Its initialiser can point to it.
        if is_on_device && item.head.is_none() && !declarator.ty.is_pattern() {
            self.scopes[id].meaning = Some(Ok(Found::Value(Expr::lvalue(
                declarator.ty.clone(),
                self.identifiers.next(&title),
            ))));
        }
        let initializer = self.changed(|cursor| cursor.wants_constant = true, Self::initializer)?;
        let ty = self.variable_type(&specifiers, declarator.ty, &initializer, at)?;
        self.cursor.at = at;
        self.static_variable(&title, flags, ty, align_bytes, initializer)
            .map(Found::Value)
    }

    /// The cursor is at its name.
    pub fn static_variable(
        &mut self,
        title: &str,
        flags: Flags,
        ty: Type,
        align_bytes: Option<usize>,
        initializer: Initializer,
    ) -> Result<Expr> {
        let (at, is_symbol) = (
            self.cursor.at,
            flags.is_device || flags.is_constant || !ty.is_const,
        );
        if ty.is_reference() {
            return Err(self.refuse(at, "a reference that is a global"));
        }
        let initial = self.initial(&ty, initializer, at)?;
        let (ty, is_number) = (sized(ty.clone(), &initial), self.stored(&ty).is_some());
        self.layout(&ty, at)?;
        let constant = match &initial {
            Initial::Value(Expr {
                form: Form::Constructed(..),
                ..
            }) => {
                return Err(self.refuse(at, "a global that a constructor initialises"));
            }
            Initial::Value(value) => value
                .constant
                .filter(|_| is_number && ty.is_const && !ty.is_volatile),
            Initial::Nothing if !is_symbol => {
                return Err(
                    self.refuse(at, "a constant whose value is given in another declaration")
                );
            }
            _ => None,
        };
        if let Some(value) = constant.filter(|_| !is_symbol) {
            return Ok(Expr::known(ty, value));
        }
        let name = self.identifiers.fresh(title, true);
        let (marker, declaration) = match is_symbol {
            true if flags.is_constant || ty.is_const => ("__constant__", self.declare(&ty, &name)),
            true => ("__device__", self.declare(&ty, &name)),
            false => ("", self.declare_exactly(&ty, &name)),
        };
        let linkage = if flags.is_static || !is_symbol {
            "static "
        } else {
            ""
        };
        let value = if matches!(initial, Initial::Nothing) {
            String::new()
        } else {
            format!(" = {}", self.initial_text(initial, at)?)
        };
        self.output.variable(
            at,
            format!(
                "{linkage}{marker} {declaration}{}{value};\n",
                aligned(align_bytes)
            ),
        );
        Ok(Expr {
            constant,
            ..Expr::lvalue(ty, name)
        })
    }

    /// Returns its position among the shared variables.
    pub fn shared_variable(
        &mut self,
        written: &str,
        ty: Type,
        is_dynamic: bool,
        mut align_bytes: Option<usize>,
        at: At,
    ) -> Result<usize> {
        if is_dynamic
            && self
                .layout(ty.innermost(), at)?
                .align_bytes
                .max(align_bytes.unwrap_or(1))
                > 16
        {
            return Err(self.refuse(
                at,
                "`extern __shared__` memory that is aligned to more than 16 bytes",
            ));
        }
        let name = match is_dynamic {
            true => DYNAMIC_SHARED.to_owned(),
            false => {
                // NVIDIA's OpenCL starts this memory at an odd word, where CUDA's arrays can be read 16 bytes at a time.
                let layout = self.layout(&ty, at)?;
                if layout.size_bytes >= 16 && layout.align_bytes < 16 {
                    align_bytes = align_bytes.max(Some(16));
                }
                self.identifiers.fresh(written, false)
            }
        };
        self.output.shared.push(Shared {
            name,
            ty,
            align_bytes,
            is_dynamic,
        });
        Ok(self.output.shared.len() - 1)
    }

    /// A kernel declares all the shared memory that it reaches, and its helpers get pointers to theirs.
    pub fn shared_value(&mut self, index: usize) -> Expr {
        let Shared {
            name,
            ty,
            is_dynamic,
            ..
        } = self.output.shared[index].clone();
        if !self.cursor.is_unevaluated {
            self.frame.shared.push(if is_dynamic {
                Memory::Dynamic
            } else {
                Memory::Variable(index)
            });
        }
        let text = match ty.target().filter(|_| ty.is_array()) {
            Some(element)
                if is_dynamic && matches!(ty.kind, super::types::Kind::Array(_, None)) =>
            {
                self.cast(&element.pointer(), name)
            }
            _ if is_dynamic => self.cast(&ty.pointer(), name) + "[0]",
            _ if self
                .frame
                .function
                .is_some_and(|function| self.functions[function].is_kernel) =>
            {
                name
            }
            _ => name + "[0]",
        };
        Expr::lvalue(ty, text)
    }
}
