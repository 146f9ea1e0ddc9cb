//! What OpenCL C cannot take of a C unit's code: the changes that mend some of it, and the errors for the rest.

use super::printf;
use crate::check::Environment;
use crate::syntax::{
    At, Declarator, Declared, ExprId, ExprKind, Id, Module, Parameters, Piece, Span, Splice, Text,
    TypeKind, Value,
};
use crate::text::names::{as_written, n};
use crate::text::sources::Dialect;
use crate::text::token::Kind;

const NO_DOUBLES: &str = "a `double` if it lacks `cl_khr_fp64`, as this one does";
const NO_DOUBLE_LITERALS: &str = "a `double` literal if it lacks `cl_khr_fp64`, as this one does; end it with `f`, or \
                                  build with `-cl-single-precision-constant`";
const NO_COUNT: &str = "the count that `printf` returns; leave it unused, or test it with `< 0`";

/// Something that a device cannot have. It is an error only if a kernel reaches it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Obstacle {
    pub at: At,
    /// The words that follow "a device cannot have" in the message.
    pub what: &'static str,
}

#[derive(Default)]
pub struct Repairs {
    pub splices: Vec<Splice>,
    /// The obstacles, which the unit sorts once it has them all.
    pub obstacles: Vec<Obstacle>,
    /// The tokens of the choices that `_Generic` and the like do not take.
    pub dropped: Vec<Span>,
    /// An attribute that asks for a function to be run before `main`.
    pub constructor: Option<At>,
}

impl Repairs {
    pub fn new(module: &Module, dialect: Dialect, environment: &Environment<'_>) -> Self {
        let mut repairs = Self::default();
        if !environment.device.has_doubles {
            let counts_literals = dialect == Dialect::C && environment.rounds_literals;
            repairs.find_doubles(&module.text, counts_literals);
        }
        if dialect != Dialect::C {
            return repairs;
        }
        for (id, _) in module.expressions.iter() {
            repairs.expression(module, id);
        }
        for (id, _) in module.declarators.iter() {
            repairs.declarator(module, id);
        }
        for at in printf::used_counts(module) {
            repairs.forbid(at, NO_COUNT);
        }
        let text = &module.text;
        for at in 0..text.tokens.len() as At {
            match text.token(at).kind {
                Kind::Number => repairs.long_double_literal(text, at),
                Kind::Word => repairs.word(text, at),
                _ => {}
            }
        }
        repairs
    }

    pub fn first_obstacle_in(&self, span: Span) -> Option<&Obstacle> {
        let first = self.obstacles.partition_point(|it| it.at < span.start);
        self.obstacles.get(first).filter(|it| it.at < span.end)
    }

    fn word(&mut self, text: &Text, at: At) {
        match (text.spelling(at), text.spelling(at + 1)) {
            ("long", "double") | ("double", "long") => self.forbid(at, "a `long double`"),
            ("_Complex" | "__builtin_complex", _) => self.forbid(at, "a complex number"),
            ("__attribute__", "(") if self.constructor.is_none() => {
                let is_constructor =
                    |&at: &At| text.spelling(at).trim_matches('_') == "constructor";
                self.constructor = (at..text.skip(at + 1)).find(is_constructor);
            }
            // A definition that is only `inline` need not be there when it is not inlined.
            ("inline" | "__inline" | "__inline__", _) => self.remove(Span::of(at)),
            _ => {}
        }
    }

    fn find_doubles(&mut self, text: &Text, counts_literals: bool) {
        for at in 0..text.tokens.len() as At {
            match (text.token(at).kind, text.spelling(at)) {
                (Kind::Word, "double") => self.forbid(at, NO_DOUBLES),
                (Kind::Number, number)
                    if counts_literals
                        && (is_double(number) || long_double_digits(number).is_some()) =>
                {
                    self.forbid(at, NO_DOUBLE_LITERALS);
                }
                _ => {}
            }
        }
    }

    /// A `long double` literal that is only given to a variable or a function becomes a `double`. Arithmetic on one
    /// would have more precision in C, and is refused.
    fn long_double_literal(&mut self, text: &Text, at: At) {
        let Some(digits) = long_double_digits(text.spelling(at)) else {
            return;
        };
        // Signs and parentheses around the literal are stepped over.
        let mut before = at.saturating_sub(1);
        let mut after = at + 1;
        loop {
            match text.name(before) {
                n::LPAREN if text.name(after) == n::RPAREN => after += 1,
                n::MINUS | n::PLUS => {}
                _ => break,
            }
            before = before.saturating_sub(1);
        }
        let is_call = text.token(before).kind == Kind::Word && text.name(before + 1) == n::LPAREN;
        let is_cast = text.name(before) == n::RPAREN
            && matches!(text.spelling(before.saturating_sub(1)), "double" | "float");
        let is_whole = matches!(
            text.name(before),
            n::ASSIGN | n::LBRACE | n::COMMA | n::LPAREN | n::RETURN
        ) && matches!(
            text.name(after),
            n::COMMA | n::RBRACE | n::SEMICOLON | n::RPAREN
        );
        if is_whole || is_cast || (is_call && !matches!(text.name(before), n::SIZEOF | n::RETURN)) {
            self.replace(Span::of(at), vec![Piece::Number(digits.to_owned())]);
        } else {
            self.forbid(
                at,
                "arithmetic on a `long double` literal; leave out its `L`",
            );
        }
    }

    /// `long` and `long long` are one type here, so nothing may ask which a value has.
    pub fn find_tests_for_long(&mut self, text: &Text) {
        for at in 0..text.tokens.len() as At {
            if matches!(
                text.spelling(at),
                "_Generic" | "__builtin_types_compatible_p"
            ) && (at..text.skip(at + 1)).any(|inner| text.spelling(inner) == "long")
            {
                // The selection's own first token is dropped, and any obstacle with it.
                self.forbid(
                    at.saturating_sub(1),
                    "a test for `long` in a unit with `long long`, which is the same type here",
                );
            }
        }
    }

    fn replace(&mut self, span: Span, pieces: Vec<Piece>) {
        self.splices.push(Splice { span, pieces });
    }

    fn remove(&mut self, span: Span) {
        self.replace(span, Vec::new());
    }

    fn forbid(&mut self, at: At, what: &'static str) {
        self.obstacles.push(Obstacle { at, what });
    }

    fn expression(&mut self, module: &Module, id: ExprId) {
        let span = module[id].span;
        match module[id].kind {
            ExprKind::Function(_) if !is_called(module, id) => {
                self.forbid(span.start, "a pointer to a function")
            }
            ExprKind::Call {
                callee, arguments, ..
            } => {
                if module.family(callee).is_none() && module.driver_name(callee).is_none() {
                    self.forbid(span.start, "a call through a pointer");
                } else if printf::is_print(module, id)
                    && let Some(&format) = module.lists[arguments].first()
                {
                    self.format(&module.text, module[format].span);
                }
            }
            // To OpenCL C, a function's name in parentheses is its address.
            ExprKind::Paren(_) if module.family(id).is_some() => {
                self.remove(Span::of(span.start));
                self.remove(Span::of(span.end - 1));
            }
            // The function may be given another name.
            ExprKind::FunctionName(name) => {
                let literal = format!("\"{}\"", as_written(module.spelling(name)));
                self.replace(span, vec![Piece::Text(literal)]);
            }
            // Only the chosen operand is kept, so what the others name is not reached.
            ExprKind::Choice {
                chosen: Some(chosen),
                ..
            } => {
                let before = Span::new(span.start, module[chosen].span.start);
                let after = Span::new(module[chosen].span.end, span.end);
                self.replace(before, vec![Piece::Punctuator(n::LPAREN)]);
                self.replace(after, vec![Piece::Punctuator(n::RPAREN)]);
                self.dropped.extend([before, after]);
            }
            // OpenCL C takes no floating-point condition in front of `?`.
            ExprKind::Conditional {
                condition,
                then: Some(_),
                ..
            } if is_floating(module, condition) => {
                let Span { start, end } = module[condition].span;
                let opening = [n::BANG, n::BANG, n::LPAREN].map(Piece::Punctuator);
                self.replace(Span::new(start, start), opening.into());
                self.replace(Span::new(end, end), vec![Piece::Punctuator(n::RPAREN)]);
            }
            _ => {}
        }
    }

    /// Converts the string literals in the first argument of `printf`.
    fn format(&mut self, text: &Text, argument: Span) {
        for at in argument.start..argument.end {
            if text.token(at).kind != Kind::String {
                continue;
            }
            let format = printf::convert_format(text.spelling(at));
            if format.has_star {
                self.forbid(at, "a `*` in a format of `printf`");
            }
            self.replace(Span::of(at), vec![Piece::Text(format.literal)]);
        }
    }

    fn declarator(&mut self, module: &Module, id: Id<Declarator>) {
        let declarator = &module.declarators[id];
        let text = &module.text;
        // A pointer to a function that is never called need only have a pointer's size.
        let mut at = declarator.core.end;
        while at < declarator.span.end {
            if text.name(at) == n::LPAREN && text.name(at - 1) == n::RPAREN {
                self.remove(Span::new(at, text.skip(at)));
            }
            at = text.skip(at);
        }
        match (declarator.declares, &declarator.parameters) {
            (Declared::Function(_), None) => {
                if let Some(name) = declarator.name {
                    self.forbid(name, "a function that is declared through a typedef");
                }
            }
            (Declared::Function(_), Some(list)) if list.is_variadic => {
                self.forbid(
                    module.name_token(id),
                    "a function with a variable number of arguments",
                );
            }
            (Declared::Function(function), Some(list)) if list.is_old_style => {
                if let Some(body) = module.functions[function].body {
                    let inside = Span::new(list.open + 1, text.partner(list.open));
                    self.replace(inside, prototype_of_old_style(module, id, list, body));
                    self.remove(Span::new(declarator.end, body.start));
                }
            }
            (Declared::Function(_), Some(_)) | (_, None) => {}
            (_, Some(list)) => self.remove(Span::new(list.open, text.skip(list.open))),
        }
    }
}

/// The parameters of an old-style definition, as a prototype has them: `f(a, b) char *a; {` gives `char *a, int b`.
fn prototype_of_old_style(
    module: &Module,
    function: Id<Declarator>,
    list: &Parameters,
    body: Span,
) -> Vec<Piece> {
    let text = &module.text;
    let later = module
        .declarators
        .iter()
        .skip(function.index() + 1)
        .map(|(_, it)| it);
    let declared: Vec<_> = later.take_while(|it| it.span.start < body.start).collect();
    let mut pieces = Vec::new();
    for at in (list.open + 1..text.partner(list.open)).step_by(2) {
        if !pieces.is_empty() {
            pieces.push(Piece::Punctuator(n::COMMA));
        }
        let is_parameter = |name: At| text.name(name) == text.name(at);
        match declared.iter().find(|it| it.name.is_some_and(is_parameter)) {
            Some(declarator) => {
                let specifiers = module.declarations[declarator.declaration].specifiers;
                pieces.extend([Piece::Tokens(specifiers), Piece::Tokens(declarator.span)]);
            }
            None => pieces.extend([Piece::Word("int"), Piece::Tokens(Span::of(at))]),
        }
    }
    pieces
}

/// Whether the name of a function is the callee of a call.
fn is_called(module: &Module, name: ExprId) -> bool {
    let Some(parent) = module[module.outer(name)].parent else {
        return false;
    };
    matches!(module[parent].kind, ExprKind::Call { callee, .. } if module.inner(callee) == name)
}

fn is_floating(module: &Module, id: ExprId) -> bool {
    matches!(module.types.kind(module[id].ty), TypeKind::Scalar(it) if !it.is_integer())
}

fn is_double(number: &str) -> bool {
    matches!(Value::number(number, true), Some(Value::Double(_)))
}

/// A `long double` literal without its suffix.
fn long_double_digits(number: &str) -> Option<&str> {
    let digits = number.strip_suffix(['l', 'L'])?;
    is_double(digits).then_some(digits)
}
