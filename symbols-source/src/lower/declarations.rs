//! The edits to the declarations of one item.
//!
//! A declaration is left as it is unless one of its types ends up different. Then each declarator gets its type written
//! out, and its own specifiers if it can no longer share them. A variable that is taken from the driver stays as a
//! typedef, through which its uses are cast:
//!
//! ```text
//! const int *p = out, *q = mine;               __global const int *p = out; const int *q = mine;
//! __device__ Cell cells[] = { {1}, {2} };      typedef struct Cell __sym_var0_cells[2];
//! ```
//!
//! A table of numbers that only other initialisers name leaves nothing. A library can have thousands, and the driver would
//! read their typedefs at every start.

use rustc_hash::FxHashSet;

use super::checks::Checks;
use super::disguises::{disguise, is_disguised};
use super::functions::{add_parameters, added_specifiers, new_name};
use super::pointers::region_table;
use super::private_alignment::{is_wrapped, wrapper};
use super::types::{Spelled, TypePrinter};
use super::{Lowering, Scope};
use crate::analysis::{Access, Effect, Specialisation};
use crate::interface::launch::Hidden;
use crate::layout::Space;
use crate::output::emit::{Edits, Output};
use crate::plan::{Conversion, Fate, Input, regions};
use crate::settings::options::Version;
use crate::syntax::{
    Alias, Alignment, Class, Declaration, Declarator, Declared, ExprKind, Function, Id, Item,
    Length, Module, Qualifiers, Site, Span, SpecifierKind, TypeId, TypeKind, Variable,
};
use crate::text::diagnostic::{Fault, Result};

/// What a declarator is to say.
struct Wanted {
    id: Id<Declarator>,
    /// A function's is its result.
    ty: TypeId,
    qualifiers: Qualifiers,
    spaces: Vec<Space>,
    /// Whether its variable is taken from the driver.
    becomes_typedef: bool,
    /// Whether the user's own words will not do.
    differs: bool,
    /// What goes before its specifiers.
    added: String,
}

struct Editor<'a, 'p> {
    lowering: &'a Lowering<'a>,
    scope: Scope<'a>,
    printer: &'a mut TypePrinter<'p>,
    checks: &'a mut Checks,
    /// The parameters that are encoded as the function starts.
    stored: Vec<Id<Declarator>>,
    /// The type names that are to say `private`.
    literals: FxHashSet<Id<Declarator>>,
}

pub fn lower(
    lowering: &Lowering<'_>,
    scope: Scope<'_>,
    printer: &mut TypePrinter<'_>,
    checks: &mut Checks,
    edits: &mut Edits,
    faults: &mut Vec<Fault>,
) {
    let &Lowering {
        input: Input { module, facts, .. },
        plan,
        spelling,
        ..
    } = lowering;
    let conversions = scope
        .specialisation
        .and_then(|specialisation| plan.pointers.conversions.get(&specialisation))
        .into_iter()
        .flatten();
    let stored = conversions
        .map_while(|it| {
            if let Conversion::Parameter(id) = *it {
                Some(id)
            } else {
                None
            }
        })
        .collect();
    let mut editor = Editor {
        lowering,
        scope,
        printer,
        checks,
        stored,
        literals: addressed_literals(module, scope.item),
    };
    // The parameters of a function are edited with it, since they belong to its specialisation.
    let functions = module.declarators[scope.item.declarators]
        .iter()
        .filter(|it| matches!(it.declares, Declared::Function(_)));
    let parameters = functions
        .filter_map(|function| function.parameters.as_ref())
        .flat_map(|list| &list.declarators);
    let parameters: FxHashSet<_> = parameters
        .map(|&id| module.declarators[id].declaration)
        .collect();
    // An inner declaration is after the one that holds it.
    for id in scope
        .item
        .declarations
        .ids()
        .rev()
        .filter(|id| !parameters.contains(id))
    {
        faults.extend(editor.declaration(&module.declarations[id], edits).err());
    }
    for (&twin, &position) in facts.structs.twins.iter() {
        if let Some(definition) = module.types.records[twin]
            .definition()
            .filter(|definition| scope.item.span.contains(definition.span))
        {
            edits.replace(
                definition.span,
                format!("struct {}", spelling.hosts.tag(position)),
            );
        }
    }
    let Some((function, body)) = scope
        .item
        .function
        .and_then(|id| Some((id, module.functions[id].body?)))
    else {
        return;
    };
    super::bounds::gather(lowering, scope, edits);
    let Some(regions) = regions(&plan.lifting, plan.placement.tables) else {
        return;
    };
    let family = module.functions[function].family;
    if module.families[family].is_kernel && plan.signatures.needs[family].contains(&Hidden::Regions)
    {
        edits.insert_after(body.start, &region_table(&spelling.prefix));
    }
    for &parameter in &editor.stored {
        let name = module.text.spelling(module.name_token(parameter));
        let regions = spelling.argument(regions, Some(&module.families[family]), false);
        edits.insert_after(
            body.start,
            &format!(
                " {name} = {}encode((uintptr_t){name}, {regions});",
                spelling.prefix
            ),
        );
    }
}

/// The type names of the compound literals that a function points to. In OpenCL C 1.2, Clang puts one in no address
/// space at all unless it says `private`, and then no pointer can take it.
fn addressed_literals(module: &Module, item: &Item) -> FxHashSet<Id<Declarator>> {
    let mut names = FxHashSet::default();
    for id in item.expressions.ids() {
        let ExprKind::CompoundLiteral(name, _) = module[id].kind else {
            continue;
        };
        let Declarator {
            ty, declaration, ..
        } = module.declarators[name];
        if module.language.default_space == Space::Private
            && module[id].context.function.is_some()
            && module.types.qualifiers(ty).space.is_none()
            && !module.types.is_unknown(module.types.innermost(ty))
            && module.declarations[declaration].definition.is_none()
            && Access::of(module, id).effect == Effect::Escape
        {
            names.insert(name);
        }
    }
    names
}

/// Whether it is a number, a vector or an array of those, which no driver can lay out in another way than the host.
fn has_certain_layout(module: &Module, ty: TypeId) -> bool {
    let element = module.types.get(module.types.innermost(ty));
    element.alias.is_none() && matches!(element.kind, TypeKind::Scalar(_) | TypeKind::Vector(..))
}

impl Editor<'_, '_> {
    fn declaration(&mut self, declaration: &Declaration, edits: &mut Edits) -> Result<()> {
        let Input { module, facts, .. } = self.lowering.input;
        let is_function =
            |&id: &Id<Declarator>| matches!(module.declarators[id].declares, Declared::Function(_));
        let is_plain = |&id: &Id<Declarator>| match module.declarators[id].declares {
            Declared::Variable(variable) => {
                let class = module.variables[variable].class;
                !class.is_static()
                    && class != Class::ThreadLocal
                    && !is_wrapped(self.lowering, variable)
            }
            Declared::Type => !self.literals.contains(&id),
            declares => matches!(declares, Declared::Member(..)),
        };
        let changes_types = self.lowering.plan.lifting.moves || facts.spaces.infers;
        let has_own_words = !declaration.has_marker && !self.may_drift(declaration);
        if !changes_types && has_own_words && declaration.declarators.iter().all(is_plain) {
            return Ok(());
        }
        if let Some(span) = self.unneeded_tables(declaration) {
            edits.replace(span, String::new());
            return Ok(());
        }
        let is_prototype = self.scope.item.function.is_none() || declaration.site != Site::File;
        let mut further = String::new();
        for &id in declaration
            .declarators
            .iter()
            .filter(|id| is_prototype && is_function(id))
        {
            further += &self.further_prototypes(declaration, id, edits)?;
        }
        let mut wanted = Vec::with_capacity(declaration.declarators.len());
        for &id in &declaration.declarators {
            let specialisation = match module.declarators[id].declares {
                Declared::Function(function)
                    if self.scope.item.function != Some(function)
                        || declaration.site != Site::File =>
                {
                    Some(facts.spaces.specialisations(function)[0])
                }
                _ => self.scope.specialisation,
            };
            wanted.push(self.declarator(declaration, id, specialisation, edits)?);
        }
        self.rewrite(declaration, &wanted, edits)?;
        if let Some(&last) = declaration
            .declarators
            .last()
            .filter(|_| !further.is_empty())
        {
            edits.insert_after(module.declarators[last].separator, &further);
        }
        Ok(())
    }

    /// All of a declaration's tokens, if it has only arrays whose typedefs would be neither named nor checked.
    fn unneeded_tables(&self, declaration: &Declaration) -> Option<Span> {
        let Lowering { input, plan, .. } = self.lowering;
        let module = input.module;
        let is_unneeded = |&id: &Id<Declarator>| {
            let Declared::Variable(variable) = module.declarators[id].declares else {
                return false;
            };
            let Variable { ty, class, .. } = module.variables[variable];
            plan.lifting.fates[variable] != Fate::Kept
                && class != Class::ThreadLocal
                && !self.lowering.is_referenced[variable]
                && module.types.is_array(ty)
                && has_certain_layout(module, ty)
        };
        let &last = declaration.declarators.last()?;
        let is_plain = declaration.site == Site::File && declaration.definition.is_none();
        let end = module.declarators[last].separator + 1;
        (is_plain && declaration.declarators.iter().all(is_unneeded))
            .then(|| Span::new(declaration.specifiers.start, end))
    }

    /// Whether `typeof` or `__auto_type` could give the driver another type than the one that the declaration has here.
    fn may_drift(&self, declaration: &Declaration) -> bool {
        let Lowering { input, plan, .. } = self.lowering;
        declaration.drops_space
            || (declaration.is_derived && (input.facts.spaces.infers || plan.lifting.has_regions))
    }

    /// Edits a function's name and parameters for `specialisation`, and says what the rest is to be.
    fn declarator(
        &mut self,
        declaration: &Declaration,
        id: Id<Declarator>,
        specialisation: Option<Id<Specialisation>>,
        edits: &mut Edits,
    ) -> Result<Wanted> {
        let &Lowering {
            input: Input { module, facts, .. },
            plan,
            ..
        } = self.lowering;
        let (declarator, types) = (&module.declarators[id], &module.types);
        let ty = declarator
            .parameters
            .as_ref()
            .and(types.prototype(declarator.ty))
            .map_or(declarator.ty, |prototype| prototype.result);
        let (qualifiers, spaces) = (
            types.qualifiers(ty),
            facts.spaces.of_declarator(specialisation, id),
        );
        let mut wanted = Wanted {
            id,
            ty,
            qualifiers,
            spaces,
            becomes_typedef: false,
            differs: declaration.has_marker,
            added: String::new(),
        };
        match declarator.declares {
            Declared::Function(function) => {
                if let Some(list) = &declarator.parameters {
                    for &parameter in &list.declarators {
                        let declaration =
                            &module.declarations[module.declarators[parameter].declaration];
                        let wanted =
                            self.declarator(declaration, parameter, specialisation, edits)?;
                        match is_disguised(self.lowering, function, parameter) {
                            true => self.disguise(function, &wanted, edits),
                            false => self.rewrite(declaration, &[wanted], edits)?,
                        }
                    }
                    add_parameters(self.lowering, function, list, edits);
                }
                if let Some(name) = specialisation
                    .and_then(|specialisation| new_name(self.lowering, specialisation))
                {
                    edits.replace(Span::of(module.name_token(id)), name);
                }
                wanted.added = added_specifiers(self.lowering, function);
                wanted.differs |= !wanted.added.is_empty() && declaration.declarators.len() > 1;
                wanted.differs |= self.is_exported(id);
            }
            Declared::Symbol(_) => wanted.becomes_typedef = true,
            Declared::Variable(variable)
                if plan.lifting.fates[variable] != Fate::Kept
                    || module.variables[variable].class == Class::ThreadLocal =>
            {
                let Variable {
                    ty: defined,
                    class,
                    declarator: definition,
                    ..
                } = module.variables[variable];
                // The definition may use a typedef that comes after this declaration.
                let is_early =
                    id < definition && types.get(types.innermost(defined)).alias.is_some();
                let whole = if is_early { ty } else { defined };
                let is_const = types.qualifiers(whole).is_const
                    || !matches!(class, Class::Mutable | Class::ThreadLocal);
                (wanted.ty, wanted.qualifiers, wanted.becomes_typedef) = (
                    whole,
                    Qualifiers {
                        space: None,
                        is_const,
                        ..types.qualifiers(whole)
                    },
                    true,
                );
            }
            // A table as C writes it has no address space, which the driver requires.
            Declared::Variable(variable) if module.variables[variable].class.is_table() => {
                wanted.differs |= wanted.qualifiers.space.replace(Space::Constant).is_none()
                    || self.drops_static(declaration);
            }
            Declared::Variable(variable) if is_wrapped(self.lowering, variable) => {
                wanted.ty = module.variables[variable].ty;
                (wanted.qualifiers.space, wanted.differs) = (None, true);
            }
            Declared::Variable(_) if self.stored.contains(&id) => {
                (wanted.qualifiers.is_const, wanted.differs) = (false, true)
            }
            Declared::Member(record, index) => {
                if let (Some(copy), Some(starts)) = (
                    self.scope.copy.filter(|copy| copy.record == record),
                    facts.spaces.member_slots(record),
                ) {
                    wanted.spaces = copy
                        .spaces
                        .get(starts[index]..starts[index + 1])
                        .unwrap_or_default()
                        .to_vec();
                }
            }
            Declared::Type if self.literals.contains(&id) => {
                (wanted.qualifiers.space, wanted.differs) = (Some(Space::Private), true)
            }
            // Whatever is declared through a typedef has its own type written out.
            Declared::Type
                if declaration.has(SpecifierKind::Typedef) && !declaration.drops_space =>
            {
                return Ok(wanted);
            }
            Declared::Variable(_) | Declared::Type => {}
        }
        let is_moved =
            declaration.is_derived && plan.lifting.moves && types.holds_pointer(wanted.ty);
        let may_drift = (is_moved || self.may_drift(declaration)) && !types.is_unknown(wanted.ty);
        wanted.differs |=
            wanted.becomes_typedef || may_drift || self.printer.differs(wanted.ty, &wanted.spaces);
        Ok(wanted)
    }

    /// Replaces a kernel's parameter, which becomes the first variable of its body.
    fn disguise(&mut self, kernel: Id<Function>, wanted: &Wanted, edits: &mut Edits) {
        let &Lowering {
            input: Input { module, .. },
            plan,
            spelling,
            ..
        } = self.lowering;
        let (declarator, own) = (
            &module.declarators[wanted.id],
            self.printer
                .spell(wanted.ty, wanted.qualifiers, &wanted.spaces),
        );
        let written = module
            .types
            .target(wanted.ty)
            .and_then(|target| module.types.qualifiers(target).space);
        let space = plan.lifting.lowered(written.unwrap_or(Space::Global));
        let (parameter, variable) = disguise(module, spelling, wanted.id, own, space);
        edits.replace(
            Span::new(
                module.declarations[declarator.declaration].specifiers.start,
                declarator.end,
            ),
            parameter,
        );
        if let Some(body) = module.functions[kernel]
            .body
            .filter(|_| module.parameters(kernel).contains(&wanted.id))
        {
            edits.insert_after(body.start, &variable);
        }
    }

    /// The prototypes of a function's specialisations after the first.
    fn further_prototypes(
        &mut self,
        declaration: &Declaration,
        id: Id<Declarator>,
        edits: &Edits,
    ) -> Result<String> {
        let Input { module, facts, .. } = self.lowering.input;
        let (declarator, mut text) = (&module.declarators[id], String::new());
        let Declared::Function(function) = declarator.declares else {
            return Ok(text);
        };
        for &specialisation in &facts.spaces.specialisations(function)[1..] {
            let mut edits = edits.copy(declarator.core);
            let mut core = Output::new(String::new());
            let wanted = self.declarator(declaration, id, Some(specialisation), &mut edits)?;
            core.span(&module.text, declarator.core, &edits);
            let (specifiers, Spelled { base, left, right }) = self.words(declaration, &wanted);
            let attributes = module
                .text
                .spell(Span::new(declarator.span.end, declarator.end));
            text += format!(
                " {specifiers}{base} {left}{}{right} {attributes}",
                core.text
            )
            .trim_end();
            text.push(';');
        }
        Ok(text)
    }

    fn is_exported(&self, id: Id<Declarator>) -> bool {
        let module = self.lowering.input.module;
        match module.declarators[id].declares {
            Declared::Function(function) => {
                self.lowering.plan.is_exported[module.functions[function].family]
            }
            _ => false,
        }
    }

    /// OpenCL C 1.1 has no `static`.
    fn drops_static(&self, declaration: &Declaration) -> bool {
        self.lowering.input.options.version() < Version::V1_2
            && declaration.has(SpecifierKind::Static)
    }

    /// The specifiers that are no part of the type, and the type.
    fn words(&mut self, declaration: &Declaration, wanted: &Wanted) -> (String, Spelled) {
        let module = self.lowering.input.module;
        let drops_static = self.drops_static(declaration) || self.is_exported(wanted.id);
        let is_kept = |kind| kind != SpecifierKind::Static || !drops_static;
        let kept = declaration
            .others
            .iter()
            .filter(|other| is_kept(other.kind))
            .map(|other| other.span);
        let mut kept: String = kept
            .chain(module.declarators[wanted.id].attributes.iter().copied())
            .map(|span| module.text.spell(span) + " ")
            .collect();
        // Without this word, a function that says `inline` would have no definition.
        if self.is_exported(wanted.id) && declaration.has(SpecifierKind::Static) {
            kept.insert_str(0, "extern ");
        }
        // A typedef that cannot be used still has its say on alignment.
        let is_lost = self
            .printer
            .usable_alias(wanted.ty, wanted.qualifiers, &wanted.spaces)
            .is_none();
        if let Some(Alias {
            alignment: Alignment::Bytes(bytes),
            ..
        }) = module.types.get(wanted.ty).alias
            && is_lost
            && matches!(declaration.site, Site::File | Site::Block | Site::Member)
        {
            kept += &format!("__attribute__((aligned({bytes}))) ");
        }
        let specifiers = if wanted.becomes_typedef {
            "typedef ".to_owned()
        } else {
            format!("{}{kept}", wanted.added)
        };
        let mut spelled = self
            .printer
            .spell(wanted.ty, wanted.qualifiers, &wanted.spaces);
        if let (Declared::Variable(id), true) = (
            module.declarators[wanted.id].declares,
            wanted.becomes_typedef,
        ) && let TypeKind::Array(_, Length::Known(length)) =
            module.types.kind(module.variables[id].ty)
            && matches!(
                module.types.kind(wanted.ty),
                TypeKind::Array(_, Length::Missing)
            )
        {
            spelled.right = spelled.right.replacen("[]", &format!("[{length}]"), 1);
        }
        if let Some(variable) = self.wrapped(wanted) {
            spelled = wrapper(self.lowering, variable, spelled);
        }
        (specifiers, spelled)
    }

    /// Its variable, if that becomes the member of a struct that aligns it.
    fn wrapped(&self, wanted: &Wanted) -> Option<Id<Variable>> {
        match self.lowering.input.module.declarators[wanted.id].declares {
            Declared::Variable(id) => is_wrapped(self.lowering, id).then_some(id),
            _ => None,
        }
    }

    fn rewrite(
        &mut self,
        declaration: &Declaration,
        wanted: &[Wanted],
        edits: &mut Edits,
    ) -> Result<()> {
        let (module, start) = (self.lowering.input.module, declaration.specifiers.start);
        if !wanted.iter().any(|wanted| wanted.differs) {
            wanted
                .iter()
                .filter(|wanted| !wanted.added.is_empty())
                .for_each(|wanted| edits.insert_before(start, wanted.added.clone()));
            return Ok(());
        }
        if declaration.definition.is_some()
            && matches!(declaration.site, Site::Parameter | Site::TypeName)
        {
            return Err(module.text.fault(
                start,
                "the address spaces in this type change, so define its struct or enumeration beforehand",
            ));
        }
        let (mut shared, mut separator, mut is_split, mut checks) = (
            String::new(),
            None,
            declaration.definition.is_some() || wanted.iter().any(|it| self.wrapped(it).is_some()),
            String::new(),
        );
        for wanted in wanted {
            let (declarator, (specifiers, Spelled { base, left, right })) = (
                &module.declarators[wanted.id],
                self.words(declaration, wanted),
            );
            let (head, until) = (specifiers + &base, |from| {
                Span::new(from, declarator.core.start)
            });
            match (
                separator.replace(declarator.separator),
                declaration.definition,
            ) {
                (Some(comma), _) if head == shared => {
                    edits.replace(until(comma), format!(", {left}"))
                }
                (Some(comma), _) => {
                    is_split = true;
                    edits.replace(until(comma), format!("; {head} {left}"));
                }
                (None, Some(definition)) => {
                    if start < definition.start {
                        edits.replace(Span::new(start, definition.start), String::new());
                    }
                    edits.replace(until(definition.end), format!("; {head} {left}"));
                }
                (None, None) if until(start).is_empty() => {
                    edits.insert_before(start, format!("{head} {left}"))
                }
                (None, None) => {
                    edits.replace(until(start), format!("{head} {left}").trim_end().to_owned())
                }
            }
            shared = head;
            if wanted.becomes_typedef {
                let name = self.lowering.spelling.variable_type(module, wanted.id);
                checks += &self.check_layout(wanted, &name);
                edits.replace(
                    Span::new(declarator.core.start, declarator.separator),
                    name + &right + &self.own_alignment(wanted),
                );
            } else {
                edits.replace(Span::new(declarator.core.end, declarator.span.end), right);
            }
        }
        if let Some(end) = separator {
            edits.insert_after(end, checks.trim_end());
            // The head of a loop has room for only one declaration.
            if let (Site::Loop(statement), true) = (declaration.site, is_split) {
                let (head, hints) = (
                    Span::new(statement.start, start),
                    self.lowering.hints.take(statement.start, edits),
                );
                edits.replace(head, "{ ".to_owned());
                edits.insert_after(end, &format!(" {hints}{};", module.text.spell(head)));
                edits.insert_after(statement.end - 1, " }");
            }
        }
        Ok(())
    }

    /// The attribute that makes `_Alignof` of a variable's typedef what it was of the variable.
    fn own_alignment(&self, wanted: &Wanted) -> String {
        let module = self.lowering.input.module;
        match (
            module.declarators[wanted.id].declares,
            module.types.layout(wanted.ty),
        ) {
            (Declared::Variable(id), Some(natural)) => match module.variables[id].alignment {
                Alignment::Bytes(bytes) if bytes as usize > natural.align_bytes => {
                    format!(" __attribute__((aligned({bytes})))")
                }
                _ => String::new(),
            },
            _ => String::new(),
        }
    }

    /// The checks that go after the definition of a variable that the host lays out.
    fn check_layout(&mut self, wanted: &Wanted, typedef: &str) -> String {
        let (module, prefix) = (self.lowering.input.module, &self.lowering.spelling.prefix);
        let (types, declarator) = (&module.types, &module.declarators[wanted.id]);
        let is_definition = matches!(declarator.declares, Declared::Variable(id) if module.variables[id].declarator == wanted.id);
        let Some(size_bytes) = types
            .size_bytes(wanted.ty)
            .filter(|_| is_definition && !has_certain_layout(module, wanted.ty))
        else {
            return String::new();
        };
        let whole = self.checks.assertions(
            prefix,
            module.text.spelling(module.name_token(wanted.id)),
            &[format!("sizeof({typedef}) == {size_bytes}")],
        );
        format!(
            " {whole}{}",
            self.checks
                .add(self.lowering, self.printer, wanted.ty, &wanted.spaces)
        )
    }
}
