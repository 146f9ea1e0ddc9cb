//! Puts the translated declarations in order, and replaces their marks.

use std::collections::BTreeSet;
use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

use super::classes::Class;
use super::code::{MARK, Mark};
use super::functions::{Function, Translation};
use super::naming::Identifiers;
use super::spelling::aligned;
use super::tokens::At;
use super::translator::Translator;
use super::types::{Kind, Type};
use crate::names::{DYNAMIC_SHARED, UNIT_PREFIX};
use crate::sources::Pos;
use crate::syntax::Id;

#[derive(Default)]
pub struct Output {
    pub tags: Identifiers,
    /// The classes that the text names, in order.
    mentioned: Vec<Id<Class>>,
    is_mentioned: FxHashSet<Id<Class>>,
    /// Each after those that it holds.
    types: String,
    variables: String,
    pub shared: Vec<Shared>,
}

#[derive(Clone)]
pub struct Shared {
    pub name: String,
    pub ty: Type,
    pub align_bytes: Option<usize>,
    pub is_dynamic: bool,
}

/// Shared memory that a function names. That of a launch comes last, since it is a kernel's last parameter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Memory {
    /// By its position among the shared variables.
    Variable(usize),
    /// All `extern __shared__` variables, which are one memory.
    Dynamic,
}

impl Output {
    pub fn mention(&mut self, class: Id<Class>) {
        self.mentioned
            .extend(self.is_mentioned.insert(class).then_some(class));
    }

    pub fn define(&mut self, at: At, text: &str, pack_bytes: Option<usize>) {
        self.types += &match pack_bytes {
            Some(bytes) => format!(
                "{}{}{text}{}",
                Mark::Pack.of(bytes),
                Mark::Source.of(at),
                Mark::Pack.of(0)
            ),
            None => Mark::Source.of(at) + text,
        };
    }

    pub fn variable(&mut self, at: At, text: String) {
        self.variables += &(Mark::Source.of(at) + &text);
    }
}

/// OpenCL C, and what is known of each offset in it.
#[derive(Default)]
pub struct Text {
    pub text: String,
    /// The text from each offset on comes from this place.
    pub places: Vec<(usize, Pos)>,
    pub pragmas: Vec<(usize, String)>,
}

/// The shared variables that each function or its callees name.
type Needs = FxHashMap<Id<Function>, BTreeSet<Memory>>;

impl Translator<'_> {
    pub fn translation(&self, function: Id<Function>) -> Option<&Translation> {
        self.functions[function].translation.as_ref()?.as_ref().ok()
    }

    pub fn write(&mut self, order: &[Id<Function>]) -> Text {
        let (mut needs, mut functions) = (Needs::default(), String::new());
        for &function in order {
            let Some(own) = self.translation(function) else {
                continue;
            };
            let inherited = own
                .calls
                .iter()
                .filter_map(|(callee, _)| needs.get(callee))
                .flatten();
            needs.insert(
                function,
                own.shared.iter().chain(inherited).copied().collect(),
            );
            functions += &self.function_text(function, &needs[&function]);
        }
        // The host compares what pointers lead to with its own types.
        let mut next = 0;
        while let Some(&class) = self.output.mentioned.get(next) {
            if self.classes[class].origin.is_none() {
                let _ = self.complete(class, 0);
            }
            next += 1;
        }
        let tags = self
            .output
            .mentioned
            .iter()
            .map(|&class| &self.classes[class])
            .filter(|it| it.spelling.contains(' ') && !it.is_anonymous);
        let tags: String = tags.map(|class| format!("{};\n", class.spelling)).collect();
        let (types, variables) = (
            std::mem::take(&mut self.output.types),
            std::mem::take(&mut self.output.variables),
        );
        self.resolve_marks(
            &[
                tags,
                types,
                variables,
                atomic_additions(&functions),
                functions,
            ]
            .concat(),
            &needs,
        )
    }

    fn function_text(&mut self, function: Id<Function>, shared: &BTreeSet<Memory>) -> String {
        let Some(Ok(Translation {
            parameters, body, ..
        })) = &mut self.functions.list[function].translation
        else {
            return String::new();
        };
        let (mut parameters, body, mut variables) =
            (std::mem::take(parameters), body.take(), String::new());
        let Function {
            is_kernel,
            is_exported,
            ..
        } = self.functions[function];
        for &memory in shared {
            let Memory::Variable(index) = memory else {
                parameters.push(format!("local ulong2 *{DYNAMIC_SHARED}"));
                continue;
            };
            let Shared {
                name,
                ty,
                align_bytes,
                ..
            } = self.output.shared[index].clone();
            match (is_kernel, &ty.innermost().kind) {
                (false, _) => {
                    parameters.push(self.declare(&ty.with(false, ty.is_volatile).pointer(), &name))
                }
                (_, Kind::Pointer(_)) => {
                    _ = writeln!(
                        variables,
                        "{}{};",
                        self.declare(&ty, &format!("local {name}")),
                        aligned(align_bytes)
                    )
                }
                _ => {
                    _ = writeln!(
                        variables,
                        "local {}{};",
                        self.declare(&ty, &name),
                        aligned(align_bytes)
                    )
                }
            }
        }
        let list = if parameters.is_empty() {
            "void".to_owned()
        } else {
            parameters.join(", ")
        };
        let (Function { name, result, .. }, at) =
            (&self.functions[function], self.item_of(function).name_at);
        let head = self.declare(&result.bare(), &format!("{name}({list})"));
        let linkage = match () {
            () if is_kernel => "kernel ",
            () if is_exported && self.purpose.is_linked() => "",
            () => "static ",
        };
        let rest = body.map_or(";\n".to_owned(), |body| {
            format!(" {{\n{variables}{body}}}\n")
        });
        format!(
            "{}{}{linkage}{head}{rest}",
            Mark::Function.of(usize::from(is_kernel)),
            Mark::Source.of(at)
        )
    }

    fn resolve_marks(&mut self, marked: &str, needs: &Needs) -> Text {
        let (mut out, mut parts, mut is_in_kernel) = (Text::default(), marked.split(MARK), false);
        while let Some(text) = parts.next() {
            out.text += text;
            let Some((mark, number)) = parts.next().and_then(Mark::read) else {
                continue;
            };
            match mark {
                Mark::Source => out.places.push((out.text.len(), self.tokens.pos(number))),
                Mark::Function => is_in_kernel = number == 1,
                Mark::Unroll | Mark::Pack => {
                    let (count, pragma) = (
                        if number == 0 {
                            String::new()
                        } else {
                            number.to_string()
                        },
                        &mut out.pragmas,
                    );
                    pragma.push((
                        out.text.len(),
                        if matches!(mark, Mark::Pack) {
                            format!("pack({count})")
                        } else {
                            format!("unroll {count}")
                        },
                    ));
                }
                Mark::Texture => out.text += &self.texture_arguments(Id::new(number)),
                Mark::TextureParameter => out.text += &self.texture_parameters(Id::new(number)),
                Mark::Shared => {
                    for &memory in needs.get(&Id::new(number)).into_iter().flatten() {
                        out.text += if out.text.ends_with('(') { "" } else { ", " };
                        out.text += if memory != Memory::Dynamic && is_in_kernel {
                            "&"
                        } else {
                            ""
                        };
                        out.text += match memory {
                            Memory::Variable(index) => &self.output.shared[index].name,
                            Memory::Dynamic => DYNAMIC_SHARED,
                        };
                    }
                }
            }
        }
        out
    }
}

/// The functions behind `__ptx_add` that the text calls. PTX has an instruction for each address space, and OpenCL C's
/// overloads can tell those apart.
fn atomic_additions(text: &str) -> String {
    let mut functions = String::new();
    for (ty, bits, letter) in [("float", 32, 'f'), ("double", 64, 'd')] {
        let name = format!("{UNIT_PREFIX}cp_add_{ty}");
        for (space, own) in [("global", "global"), ("local", "shared")]
            .into_iter()
            .filter(|_| text.contains(&name))
        {
            let _ = writeln!(
                functions,
                "static __attribute__((overloadable)) {ty} {name}({space} {ty} *place, {ty} value) {{\n{ty} old;\n\
                 __asm__ volatile(\"atom.{own}.add.f{bits} %0, [%1], %2;\" : \"={letter}\"(old) : \"l\"(place), \"{letter}\"(value) : \"memory\");\n\
                 return old;\n}}"
            );
        }
    }
    functions
}
