//! Writes the checks that `plan/bounds` has chosen. `functions.rs` has what they call, and `memories.rs` what that reads.
//!
//! An access takes its object's address, which evaluates the subscripts, and follows it only if every check has passed:
//!
//! ```text
//! a[i]             ({ at = &a[index(i)]; T value = 0; if (!bad && inside(at)) value = *at; value; })
//! a[i] += f()      ({ (*({ at = &a[index(i)]; if (bad || !inside(at)) goto skip; at; })) += f(); skip:; })
//! vload4(i, p)     ({ first = (i); second = (p); T value = 0; if (inside(...)) value = vload4(first, second); value; })
//! ```
//!
//! The operands stay where they are, so the driver evaluates them in the order that it would without checks. The jump
//! comes after the last of them, so nothing but the access is skipped. Clang evaluates the right side of an assignment
//! first, unless it is a struct.

mod functions;
mod loops;
mod memories;

use std::fmt::Write;

pub use self::functions::declare;
pub use self::loops::{end_conditions, end_others};
pub use self::memories::gather;
use super::expressions::Changes;
use super::faults::zeroed;
use super::types::TypePrinter;
use super::{Lowering, Scope};
use crate::launch::Hidden;
use crate::plan::{Amount, Check, Limit, PointerCheck, Subscript, Touch};
use crate::syntax::{ExprId, ExprKind, Span, StatementKind, TypeKind};

/// What the checks can make the driver warn of, in a source that draws no warning without them.
pub const WARNINGS: [&str; 4] = [
    "address-of-packed-member",
    "pass-failed",
    "return-type",
    "unused-value",
];

/// Edits the checked expressions of one instance of a function.
struct Writer<'a> {
    lowering: &'a Lowering<'a>,
    scope: Scope<'a>,
    changes: &'a mut Changes,
}

/// The uses of symbols must have been edited. What is done to the value of an access comes later, and goes around it.
pub fn expressions(
    lowering: &Lowering<'_>,
    scope: Scope<'_>,
    printer: &mut TypePrinter<'_>,
    changes: &mut Changes,
) {
    let all = &lowering.plan.bounds.checks;
    let checks = scope.instance.and_then(|instance| all.get(&instance));
    let mut writer = Writer {
        lowering,
        scope,
        changes,
    };
    for check in checks.into_iter().flatten() {
        match *check {
            Check::Access {
                object,
                vector,
                operation,
                ref subscripts,
                pointer,
                size_bytes,
                is_packed,
            } => {
                let mut address =
                    writer.address(object, subscripts, pointer, size_bytes, is_packed);
                if let Some(pointer) = vector {
                    writer.follow(object, pointer);
                    address.tokens = pointer;
                }
                match operation {
                    Some(operation) => writer.write(object, operation, address, printer),
                    None => writer.read(object, address),
                }
            }
            Check::Subscript(subscript) => writer.subscript(subscript, None),
            Check::Reference {
                address,
                ref subscripts,
            } => writer.reference(address, subscripts),
            Check::Call {
                call,
                ref subscripts,
                ref touches,
            } => writer.call(call, subscripts, touches),
            Check::Assembly {
                statement,
                pointer,
                check,
            } => writer.assembly(statement, pointer, check),
        }
    }
}

/// What a call gives a function of the library's for [`Hidden::Caller`].
pub fn caller_argument(lowering: &Lowering<'_>, call: ExprId) -> String {
    match lowering.plan.bounds.library_calls.get(&call) {
        Some(site) => site.to_string(),
        None => own_caller(lowering, call),
    }
}

/// The site of the user's call that has led to an expression, or 0 in the user's own code.
fn own_caller(lowering: &Lowering<'_>, id: ExprId) -> String {
    let needs = &lowering.plan.signatures.needs;
    match lowering.input.module.caller(id) {
        Some(family) if needs[family].contains(&Hidden::Caller) => {
            lowering.spelling.name(Hidden::Caller)
        }
        _ => "0".to_owned(),
    }
}

/// The parts of the text that finds an object.
struct Address {
    /// The expression whose tokens stand for the object.
    tokens: ExprId,
    /// The statements that go before the object's tokens.
    before: String,
    /// Those that go after them.
    after: String,
    /// Whether every check has passed.
    condition: String,
    /// The pointer to the object.
    pointer: String,
}

impl Writer<'_> {
    /// A variable that belongs to one expression.
    fn name(&self, role: &str, id: ExprId) -> String {
        format!("{}{role}{}", self.lowering.spelling.prefix, id.index())
    }

    fn wrap(&mut self, owner: ExprId, id: ExprId, before: String, after: String) {
        let span = self.lowering.input.module[id].span;
        self.changes.wrap(owner, span, before, after);
    }

    /// The arguments that each function of a check starts with.
    fn leading_arguments(&self, id: ExprId, site: u32) -> String {
        let bounds = self.lowering.spelling.name(Hidden::Bounds);
        format!("{bounds}, {site}, {}", own_caller(self.lowering, id))
    }

    /// `access` is the expression that has the flag to set.
    fn subscript(&mut self, subscript: Subscript, access: Option<ExprId>) {
        let (module, spelling) = (self.lowering.input.module, self.lowering.spelling);
        let prefix = &spelling.prefix;
        let row = access.map(|id| self.name("row", id));
        let length = match subscript.limit {
            Limit::Fixed(length) => length.to_string(),
            Limit::Written(span) => format!("({})", module.text.spell(span)),
            Limit::Slot(slot) | Limit::Rows(slot) => spelling.name(Hidden::Length(slot)),
            Limit::Row(slot) => format!(
                "{prefix}rowlength({}, {})",
                spelling.name(Hidden::Pointer(slot)),
                row.as_deref().unwrap_or_default()
            ),
        };
        let store = match (subscript.limit, &row) {
            (Limit::Rows(_), Some(row)) => format!("{row} = "),
            _ => String::new(),
        };
        let leading = self.leading_arguments(subscript.element, subscript.site);
        let (function, last) = match access {
            Some(id) => ("within", format!("&{}", self.name("bad", id))),
            None => ("clamp", u8::from(subscript.allows_end).to_string()),
        };
        self.wrap(
            subscript.element,
            subscript.index,
            format!("{store}{prefix}{function}({leading}, ("),
            format!("), {length}, {last})"),
        );
    }

    /// Edits the subscripts of an access. Returns the declarations that they need, and the test of their flag.
    fn flagged(&mut self, access: ExprId, subscripts: &[Subscript]) -> (String, Vec<String>) {
        if subscripts.is_empty() {
            return (String::new(), Vec::new());
        }
        let flag = self.name("bad", access);
        let mut declarations = format!("int {flag} = 0; ");
        for &subscript in subscripts {
            self.subscript(subscript, Some(access));
            if matches!(subscript.limit, Limit::Rows(_)) {
                let _ = write!(declarations, "long {}; ", self.name("row", access));
            }
        }
        (declarations, vec![format!("!{flag}")])
    }

    /// Whether `size_bytes` lie inside the memory, at `pointer` and then `offset`, which is empty or starts with a `+`.
    fn inside(
        &self,
        id: ExprId,
        check: PointerCheck,
        pointer: &str,
        offset: &str,
        size_bytes: &str,
    ) -> String {
        let prefix = &self.lowering.spelling.prefix;
        // The cast gives a generic pointer the address that its memory has.
        let test = &self.lowering.plan.bounds.tests[check.test];
        let cast = if test.is_only_for_null() {
            String::new()
        } else {
            format!("(__{} const volatile void *)", test.space.name())
        };
        format!(
            "{prefix}inside{}({}, (uintptr_t){cast}{pointer}{offset}, {size_bytes})",
            check.test,
            self.leading_arguments(id, check.site)
        )
    }

    /// The pointer loses what the lvalue said of unions and of packing, so its type must allow for those.
    fn address(
        &mut self,
        object: ExprId,
        subscripts: &[Subscript],
        pointer: Option<PointerCheck>,
        size_bytes: Option<usize>,
        is_packed: bool,
    ) -> Address {
        let (at, ty) = (self.name("at", object), self.name("loose", object));
        let (declarations, mut conditions) = self.flagged(object, subscripts);
        let size_bytes = size_bytes.map_or(format!("sizeof *{at}"), |bytes| bytes.to_string());
        conditions.extend(pointer.map(|check| self.inside(object, check, &at, "", &size_bytes)));
        let packing = if is_packed { ", aligned(1)" } else { "" };
        Address {
            tokens: object,
            before: format!("{declarations}__auto_type {at} = &("),
            after: format!(
                "); typedef __typeof__(*{at}) __attribute__((may_alias{packing})) {ty};"
            ),
            condition: conditions.join(" && "),
            pointer: format!("({ty} *){at}"),
        }
    }

    /// A launch that has memory of unknown size could follow a null, so there a bad reference is to the first element.
    fn reference(&mut self, address: ExprId, subscripts: &[Subscript]) {
        let (declarations, conditions) = self.flagged(address, subscripts);
        let (at, condition) = (self.name("at", address), conditions.join(" && "));
        let bounds = self.lowering.spelling.name(Hidden::Bounds);
        self.wrap(
            address,
            address,
            format!("({{ {declarations}__auto_type {at} = ("),
            format!("); {condition} || {bounds}->is_open ? {at} : 0; }})"),
        );
    }

    /// Turns `p->xy` into `*(p).xy`, whose first part the check then puts into parentheses.
    fn follow(&mut self, lanes: ExprId, pointer: ExprId) {
        let arrow = Span::of(self.lowering.input.module[pointer].span.end);
        self.changes.replace(lanes, arrow, ".".to_owned());
        self.wrap(lanes, pointer, "*(".to_owned(), ")".to_owned());
    }

    fn read(&mut self, object: ExprId, address: Address) {
        let module = self.lowering.input.module;
        let Address {
            tokens,
            before,
            after,
            condition,
            pointer,
        } = address;
        let value = self.name("read", object);
        // The comma drops the qualifiers and the address space.
        let ty = format!("__typeof__((void)0, *{})", self.name("at", object));
        let load = match module.types.kind(module[object].ty) {
            // A struct with a `const` member cannot be assigned.
            TypeKind::Record(_) => {
                format!("{ty} {value}[1] = {{}}; {condition} ? *{pointer} : {value}[0];")
            }
            _ => format!("{ty} {value} = 0; if ({condition}) {value} = *{pointer}; {value};"),
        };
        self.wrap(
            object,
            tokens,
            format!("({{ {before}"),
            format!("{after} {load} }})"),
        );
    }

    fn write(
        &mut self,
        object: ExprId,
        operation: ExprId,
        address: Address,
        printer: &mut TypePrinter<'_>,
    ) {
        let (module, spaces) = (
            self.lowering.input.module,
            &self.lowering.input.facts.spaces,
        );
        let Address {
            tokens,
            before,
            after,
            condition,
            pointer,
        } = address;
        let label = self.name("skip", operation);
        let mut start = format!("({{ __label__ {label}; ");
        let ty = module.types.bare(module[operation].ty);
        let is_struct = matches!(module.types.kind(ty), TypeKind::Record(_));
        let mut failure = format!("goto {label};");
        if let ExprKind::Assign(_, _, value) = module[operation].kind
            && is_struct
            && self.has_effects(value)
        {
            let (flag, held) = (self.name("skips", operation), self.name("held", operation));
            let _ = write!(start, "int {flag} = 0; ");
            self.wrap(
                operation,
                value,
                format!("({{ __auto_type {held} = ("),
                format!("); if ({flag}) {failure} {held}; }})"),
            );
            failure = format!("{flag} = 1;");
        }
        self.wrap(
            object,
            tokens,
            format!("(*({{ {before}"),
            format!("{after} if (!({condition})) {failure} {pointer}; }}))"),
        );
        if self.is_discarded(operation) {
            return self.wrap(operation, operation, start, format!("; {label}:; }})"));
        }
        let result = self.name("written", operation);
        let slots = spaces.of_expression(self.scope.instance, operation);
        let declaration = zeroed(printer, ty, &slots, &result);
        self.wrap(
            operation,
            operation,
            format!("{start}{declaration} {result}[0] = ("),
            format!("); {label}:; {result}[0]; }})"),
        );
    }

    fn has_effects(&self, value: ExprId) -> bool {
        let module = self.lowering.input.module;
        module.subtree(value).ids().any(|id| {
            matches!(
                module[id].kind,
                ExprKind::Call { .. }
                    | ExprKind::Assign(..)
                    | ExprKind::Step(_)
                    | ExprKind::Statements(_)
            )
        })
    }

    /// Whether it is a statement whose value not even another edit uses, as the decoding of a pointer does.
    fn is_discarded(&self, id: ExprId) -> bool {
        let (module, stopping) = (
            self.lowering.input.module,
            &self.lowering.plan.faults.stopping,
        );
        let statements = &module.statements[self.scope.item.statements];
        let position = statements.partition_point(|it| it.span.end <= module[id].span.end);
        let is_statement = statements
            .get(position)
            .is_some_and(|it| matches!(it.kind, StatementKind::Expression(Some(own)) if own == id));
        let meetings = self
            .scope
            .item
            .function
            .and_then(|it| stopping.functions.get(&it));
        is_statement
            && module[id].parent.is_none()
            && !module.types.is_pointer(module[id].ty)
            && meetings.is_none_or(|it| !it.expressions.contains(&id))
    }

    fn call(&mut self, call: ExprId, subscripts: &[Subscript], touches: &[(Touch, PointerCheck)]) {
        let module = self.lowering.input.module;
        let ExprKind::Call { callee, .. } = module[call].kind else {
            return;
        };
        let (declarations, mut conditions) = self.flagged(call, subscripts);
        let (mut arguments, rest, mut text) = self.hold_arguments(call, declarations);
        let mut count = None;
        for &(touch, check) in touches {
            let element_bytes = touch.element_bytes;
            let offset = touch.offset.map(|(position, elements)| {
                format!(
                    " + (ulong){} * {}",
                    arguments[position],
                    elements * element_bytes
                )
            });
            let size_bytes = match touch.amount {
                Amount::Elements(elements) => (elements * element_bytes).to_string(),
                Amount::Counted { count: own, stride } => {
                    count = Some(own);
                    let stride = stride.map_or("1", |position| &arguments[position]);
                    format!(
                        "(((ulong){} - 1) * {stride} + 1) * {element_bytes}",
                        arguments[own]
                    )
                }
            };
            let instead = touch.instead.map(|it| module.text.spell(module[it].span));
            let pointer = instead.as_ref().unwrap_or(&arguments[touch.pointer]);
            conditions.push(self.inside(
                call,
                check,
                pointer,
                &offset.unwrap_or_default(),
                &size_bytes,
            ));
        }
        let condition = conditions.join(" && ");
        if let Some(position) = count {
            let own = &arguments[position];
            arguments[position] = format!("{own} != 0 && {condition} ? {own} : 0");
        }
        let made = format!(
            "{}({})",
            module.text.spell(module[callee].span),
            arguments.join(", ")
        );
        let value = self.name("read", call);
        let _ = match module.types.kind(module[call].ty) {
            _ if count.is_some() => write!(text, "{made};"),
            TypeKind::Void => write!(text, "if ({condition}) {made};"),
            _ => write!(
                text,
                "__typeof__({made}) {value} = 0; if ({condition}) {value} = {made}; {value};"
            ),
        };
        self.changes.replace(call, rest, text + " })");
    }

    /// Turns a call into the start of a statement expression that puts its arguments into variables. Returns what stands
    /// for each, the tokens that are left, and the text that must come first in their place.
    fn hold_arguments(
        &mut self,
        call: ExprId,
        declarations: String,
    ) -> (Vec<String>, Span, String) {
        let module = self.lowering.input.module;
        let (mut rest, mut text) = (module[call].span, format!("({{ {declarations}"));
        let ExprKind::Call { arguments, .. } = module[call].kind else {
            return (Vec::new(), rest, text);
        };
        let mut names = Vec::new();
        for &argument in &module.lists[arguments] {
            let span = module[argument].span;
            // A driver may need a constant, as for a scope or for no event.
            if matches!(
                module[argument].kind,
                ExprKind::Number | ExprKind::Driver(_)
            ) {
                names.push(module.text.spell(span));
                continue;
            }
            let name = self.name("operand", argument);
            let head = format!("{text}__auto_type {name} = (");
            self.changes
                .replace(call, Span::new(rest.start, span.start), head);
            (rest.start, text) = (span.end, "); ".to_owned());
            names.push(name);
        }
        (names, rest, text)
    }

    fn assembly(&mut self, statement: ExprId, pointer: ExprId, check: PointerCheck) {
        let module = self.lowering.input.module;
        let name = module.text.spell(module[pointer].span);
        let condition = self.inside(statement, check, &name, "", &format!("sizeof *{name}"));
        self.wrap(
            statement,
            statement,
            format!("if ({condition}) "),
            String::new(),
        );
    }
}
