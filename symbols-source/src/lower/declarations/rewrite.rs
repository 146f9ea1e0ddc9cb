//! Makes a declaration say what is [`Wanted`] of each of its declarators.
//!
//! A declarator's *core*, which is its name and any parameters, stays. What is on either side of it is replaced.

use super::wanted::{Wanted, has_unsupported_static};
use crate::lower::Lowering;
use crate::lower::checks::Checks;
use crate::lower::private_alignment::{is_wrapped, wrapper};
use crate::lower::types::{Spelled, TypePrinter};
use crate::output::emit::Edits;
use crate::syntax::{
    Alias, Alignment, At, Declaration, Declared, Id, Length, Module, Site, Span, SpecifierKind,
    TypeId, TypeKind, Variable,
};
use crate::text::diagnostic::Result;

pub struct Rewriter<'a, 'p> {
    pub lowering: &'a Lowering<'a>,
    pub printer: &'a mut TypePrinter<'p>,
    pub checks: &'a mut Checks,
}

/// The declarator before the one that is being rewritten.
struct Previous {
    /// The `,` or `;` after it.
    separator: At,
    /// The specifiers that it has been given.
    base: String,
}

/// Whether a type is a number, a vector or an array of those, which no driver can lay out in another way than the host.
pub fn has_certain_layout(module: &Module, ty: TypeId) -> bool {
    let element = module.types.get(module.types.innermost(ty));
    element.alias.is_none() && matches!(element.kind, TypeKind::Scalar(_) | TypeKind::Vector(..))
}

impl Rewriter<'_, '_> {
    pub fn rewrite(
        &mut self,
        declaration: &Declaration,
        all: &[Wanted],
        edits: &mut Edits,
    ) -> Result<()> {
        let start = declaration.specifiers.start;
        if all.iter().all(|wanted| !wanted.differs) {
            for wanted in all.iter().filter(|wanted| !wanted.added.is_empty()) {
                edits.insert_before(start, wanted.added.clone());
            }
            return Ok(());
        }
        if declaration.definition.is_some()
            && matches!(declaration.site, Site::Parameter | Site::TypeName)
        {
            return Err(self.lowering.input.module.text.fault(
                start,
                "the address spaces in this type change, so define its struct or enumeration beforehand",
            ));
        }
        self.rewrite_declarators(declaration, all, edits);
        Ok(())
    }

    fn rewrite_declarators(
        &mut self,
        declaration: &Declaration,
        all: &[Wanted],
        edits: &mut Edits,
    ) {
        let module = self.lowering.input.module;
        // Whether the declaration becomes several, or gets the definition of a struct.
        let mut is_split =
            declaration.definition.is_some() || all.iter().any(|it| self.wrapped(it).is_some());
        let mut previous: Option<Previous> = None;
        let mut checks = String::new();
        for wanted in all {
            let declarator = &module.declarators[wanted.id];
            let core = declarator.core;
            let Spelled { base, left, right } = self.spell(declaration, wanted);
            match previous {
                None => {
                    replace_specifiers(declaration, core.start, format!("{base} {left}"), edits)
                }
                Some(previous) => {
                    let lead = Span::new(previous.separator, core.start);
                    if previous.base == base {
                        edits.replace(lead, format!(", {left}"));
                    } else {
                        edits.replace(lead, format!("; {base} {left}"));
                        is_split = true;
                    }
                }
            }
            if wanted.becomes_typedef {
                let name = self.lowering.spelling.variable_type(module, wanted.id);
                checks += &self.check_layout(wanted, &name);
                let rest = Span::new(core.start, declarator.separator);
                edits.replace(rest, name + &right + &self.own_alignment(wanted));
            } else {
                edits.replace(Span::new(core.end, declarator.span.end), right);
            }
            previous = Some(Previous {
                separator: declarator.separator,
                base,
            });
        }
        let Some(last) = previous else {
            return;
        };
        edits.insert_after(last.separator, checks.trim_end());
        if is_split && let Site::Loop(statement) = declaration.site {
            let own = Span::new(declaration.specifiers.start, last.separator + 1);
            self.move_out_of_loop(own, statement, edits);
        }
    }

    /// The head of a loop has room for only one declaration, so `for (a; b; c) d` becomes `{ a; for (; b; c) d }`.
    fn move_out_of_loop(&self, declaration: Span, statement: Span, edits: &mut Edits) {
        let opening = Span::new(statement.start, declaration.start);
        let opening_text = self.lowering.input.module.text.spell(opening);
        let hints = self.lowering.hints.take(statement.start, edits);
        edits.replace(opening, "{ ".to_owned());
        edits.insert_after(declaration.end - 1, &format!(" {hints}{opening_text};"));
        edits.insert_after(statement.end - 1, " }");
    }

    /// What goes around a declarator's core. The base has all the specifiers.
    pub fn spell(&mut self, declaration: &Declaration, wanted: &Wanted) -> Spelled {
        let module = self.lowering.input.module;
        let mut spelled = self
            .printer
            .spell(wanted.ty, wanted.qualifiers, &wanted.spaces);
        // A typedef loses the initialiser that gave its array a length.
        if wanted.becomes_typedef
            && let Declared::Variable(id) = module.declarators[wanted.id].declares
            && let TypeKind::Array(_, Length::Known(length)) =
                module.types.kind(module.variables[id].ty)
            && let TypeKind::Array(_, Length::Missing) = module.types.kind(wanted.ty)
        {
            spelled.right = spelled.right.replacen("[]", &format!("[{length}]"), 1);
        }
        if let Some(variable) = self.wrapped(wanted) {
            spelled = wrapper(self.lowering, variable, spelled);
        }
        spelled
            .base
            .insert_str(0, &self.other_specifiers(declaration, wanted));
        spelled
    }

    /// The specifiers that are no part of the type, each with a space after it.
    fn other_specifiers(&self, declaration: &Declaration, wanted: &Wanted) -> String {
        let module = self.lowering.input.module;
        if wanted.becomes_typedef {
            return "typedef ".to_owned();
        }
        let mut text = wanted.added.clone();
        // Without this word, a function that says `inline` would have no definition.
        if wanted.is_exported && declaration.has(SpecifierKind::Static) {
            text += "extern ";
        }
        let drops_static = wanted.is_exported || has_unsupported_static(self.lowering, declaration);
        for other in &declaration.others {
            if other.kind != SpecifierKind::Static || !drops_static {
                text += &(module.text.spell(other.span) + " ");
            }
        }
        for &attribute in &module.declarators[wanted.id].attributes {
            text += &(module.text.spell(attribute) + " ");
        }
        // A typedef that cannot be used still has its say on alignment.
        if let Some(Alias {
            alignment: Alignment::Bytes(bytes),
            ..
        }) = module.types.get(wanted.ty).alias
            && self
                .printer
                .usable_alias(wanted.ty, wanted.qualifiers, &wanted.spaces)
                .is_none()
            && matches!(declaration.site, Site::File | Site::Block | Site::Member)
        {
            text += &format!("__attribute__((aligned({bytes}))) ");
        }
        text
    }

    /// The declarator's variable, if that becomes the member of a struct that aligns it.
    fn wrapped(&self, wanted: &Wanted) -> Option<Id<Variable>> {
        match self.lowering.input.module.declarators[wanted.id].declares {
            Declared::Variable(id) if is_wrapped(self.lowering, id) => Some(id),
            _ => None,
        }
    }

    /// The attribute that makes `_Alignof` of a variable's typedef what it was of the variable.
    fn own_alignment(&self, wanted: &Wanted) -> String {
        let module = self.lowering.input.module;
        if let Declared::Variable(id) = module.declarators[wanted.id].declares
            && let Alignment::Bytes(bytes) = module.variables[id].alignment
            && let Some(natural) = module.types.layout(wanted.ty)
            && bytes as usize > natural.align_bytes
        {
            format!(" __attribute__((aligned({bytes})))")
        } else {
            String::new()
        }
    }

    /// The checks that go after the definition of a variable that the host lays out.
    fn check_layout(&mut self, wanted: &Wanted, typedef: &str) -> String {
        let module = self.lowering.input.module;
        let is_definition = match module.declarators[wanted.id].declares {
            Declared::Variable(id) => module.variables[id].declarator == wanted.id,
            _ => false,
        };
        if !is_definition || has_certain_layout(module, wanted.ty) {
            return String::new();
        }
        let Some(size_bytes) = module.types.size_bytes(wanted.ty) else {
            return String::new();
        };
        let whole = self.checks.assertions(
            &self.lowering.spelling.prefix,
            module.text.spelling(module.name_token(wanted.id)),
            &[format!("sizeof({typedef}) == {size_bytes}")],
        );
        let parts = self
            .checks
            .add(self.lowering, self.printer, wanted.ty, &wanted.spaces);
        format!(" {whole}{parts}")
    }
}

/// Puts `text` in place of all that comes before the first declarator's core. The definition of a struct or an enumeration
/// among the specifiers stays, as a declaration of its own.
fn replace_specifiers(declaration: &Declaration, core_start: At, text: String, edits: &mut Edits) {
    let start = declaration.specifiers.start;
    if let Some(definition) = declaration.definition {
        if start < definition.start {
            edits.replace(Span::new(start, definition.start), String::new());
        }
        edits.replace(Span::new(definition.end, core_start), format!("; {text}"));
    } else if start < core_start {
        edits.replace(Span::new(start, core_start), text.trim_end().to_owned());
    } else {
        edits.insert_before(start, text);
    }
}
