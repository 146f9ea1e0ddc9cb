//! What OpenCL C cannot take of a C unit's code: the changes that mend some of it, and the errors for the rest.

use super::counts;
use crate::check::Environment;
use crate::names::{Name, as_written, n};
use crate::sources::Dialect;
use crate::syntax::{
    At, Declarator, Declared, ExprId, ExprKind, Id, Module, Span, Text, TypeKind, Value,
};
use crate::token::Kind;

const NO_DOUBLES: &str = "a `double` if it lacks `cl_khr_fp64`, as this one does";
const NO_DOUBLE_LITERALS: &str = "a `double` literal if it lacks `cl_khr_fp64`, as this one does; end it with `f`, or \
                                  build with `-cl-single-precision-constant`";
const NO_COUNT: &str = "the count that `printf` returns; leave it unused, or test it with `< 0`";

/// Replaces some tokens, or goes in front of one.
pub struct Splice {
    pub span: Span,
    pub pieces: Vec<Piece>,
}

#[derive(Clone)]
pub enum Piece {
    Word(&'static str),
    Punctuator(Name),
    Name(Name),
    Text(String),
    Number(String),
    Tokens(Span),
}

#[derive(Default)]
pub struct Repairs {
    pub splices: Vec<Splice>,
    /// What no kernel may reach, and what it is.
    pub obstacles: Vec<(At, &'static str)>,
    /// The tokens of the choices that `_Generic` and the like do not take.
    pub dropped: Vec<Span>,
    /// An attribute that asks for a function to be run before `main`.
    pub constructor: Option<At>,
}

impl Repairs {
    pub fn new(module: &Module, dialect: Dialect, environment: &Environment<'_>) -> Self {
        let mut repairs = Self::default();
        if !environment.device.has_doubles {
            repairs.find_doubles(module, dialect == Dialect::C && environment.rounds_literals);
        }
        if dialect != Dialect::C {
            return repairs;
        }
        module
            .expressions
            .iter()
            .for_each(|(id, _)| repairs.expression(module, id));
        module
            .declarators
            .iter()
            .for_each(|(id, _)| repairs.declarator(module, id));
        for at in counts::used_counts(module) {
            repairs.obstacles.push((at, NO_COUNT));
        }
        let text = &module.text;
        for at in (0..text.tokens.len() as At).filter(|&at| text.token(at).kind == Kind::Number) {
            repairs.long_double_literal(text, at);
        }
        for at in (0..text.tokens.len() as At).filter(|&at| text.token(at).kind == Kind::Word) {
            match (text.spelling(at), text.spelling(at + 1)) {
                ("long", "double") | ("double", "long") => {
                    repairs.obstacles.push((at, "a `long double`"))
                }
                ("_Complex" | "__builtin_complex", _) => {
                    repairs.obstacles.push((at, "a complex number"))
                }
                ("__attribute__", "(") => {
                    let is_constructor =
                        |&at: &At| text.spelling(at).trim_matches('_') == "constructor";
                    repairs.constructor = repairs
                        .constructor
                        .or((at..text.skip(at + 1)).find(is_constructor));
                }
                // A definition that is only `inline` need not be there when it is not inlined.
                ("inline" | "__inline" | "__inline__", _) => {
                    repairs.replace(Span::of(at), Vec::new())
                }
                _ => {}
            }
        }
        repairs
    }

    fn find_doubles(&mut self, Module { text, .. }: &Module, counts_literals: bool) {
        let obstacle = |at: At| match (text.token(at).kind, text.spelling(at)) {
            (Kind::Word, "double") => Some((at, NO_DOUBLES)),
            (Kind::Number, number) if counts_literals => matches!(
                Value::number(long_double_digits(number).unwrap_or(number), true),
                Some(Value::Double(_))
            )
            .then_some((at, NO_DOUBLE_LITERALS)),
            _ => None,
        };
        self.obstacles
            .extend((0..text.tokens.len() as At).filter_map(obstacle));
    }

    /// One that is only given to a variable or a function is a `double`. Arithmetic on one would have more precision.
    fn long_double_literal(&mut self, text: &Text, at: At) {
        let Some(digits) = long_double_digits(text.spelling(at)) else {
            return;
        };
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
            self.obstacles.push((
                at,
                "arithmetic on a `long double` literal; leave out its `L`",
            ));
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
                self.obstacles.push((
                    at.saturating_sub(1),
                    "a test for `long` in a unit with `long long`, which is the same type here",
                ));
            }
        }
    }

    fn replace(&mut self, span: Span, pieces: Vec<Piece>) {
        self.splices.push(Splice { span, pieces });
    }

    fn expression(&mut self, module: &Module, id: ExprId) {
        let is_callee = |parent: ExprId| matches!(module[parent].kind, ExprKind::Call { callee, .. } if module.inner(callee) == id);
        let is_real = |id: ExprId| matches!(module.types.kind(module[id].ty), TypeKind::Scalar(it) if !it.is_integer());
        match module[id].kind {
            ExprKind::Function(_) if !module[module.outer(id)].parent.is_some_and(is_callee) => {
                self.obstacles
                    .push((module[id].span.start, "a pointer to a function"))
            }
            ExprKind::Call {
                callee, arguments, ..
            } => match (module.family(callee), module.driver_name(callee)) {
                (None, None) => self
                    .obstacles
                    .push((module[id].span.start, "a call through a pointer")),
                _ if counts::is_print(module, id) => module.lists[arguments]
                    .first()
                    .into_iter()
                    .for_each(|&format| self.format(module, format)),
                _ => {}
            },
            // To OpenCL C, a function's name in parentheses is its address.
            ExprKind::Paren(_)
                if matches!(module[module.inner(id)].kind, ExprKind::Function(_)) =>
            {
                let Span { start, end } = module[id].span;
                [start, end - 1]
                    .into_iter()
                    .for_each(|at| self.replace(Span::of(at), Vec::new()));
            }
            // The function may be given another name.
            ExprKind::FunctionName(name) => self.replace(
                module[id].span,
                vec![Piece::Text(format!(
                    "\"{}\"",
                    as_written(module.spelling(name))
                ))],
            ),
            // What only the other choices name is then not reached.
            ExprKind::Choice {
                chosen: Some(chosen),
                ..
            } => {
                let (whole, kept) = (module[id].span, module[chosen].span);
                let before = Span::new(whole.start, kept.start);
                let after = Span::new(kept.end, whole.end);
                self.replace(before, vec![Piece::Punctuator(n::LPAREN)]);
                self.replace(after, vec![Piece::Punctuator(n::RPAREN)]);
                self.dropped.extend([before, after]);
            }
            // OpenCL C takes no real number there.
            ExprKind::Conditional {
                condition,
                then: Some(_),
                ..
            } if is_real(condition) => {
                let Span { start, end } = module[condition].span;
                self.replace(
                    Span::new(start, start),
                    vec![
                        Piece::Punctuator(n::BANG),
                        Piece::Punctuator(n::BANG),
                        Piece::Punctuator(n::LPAREN),
                    ],
                );
                self.replace(Span::new(end, end), vec![Piece::Punctuator(n::RPAREN)]);
            }
            _ => {}
        }
    }

    /// OpenCL's `printf` has only `l` for 64 bits.
    fn format(&mut self, module: &Module, format: ExprId) {
        let Span { start, end } = module[format].span;
        for at in (start..end).filter(|&at| module.text.token(at).kind == Kind::String) {
            let (mut rest, mut out) = (module.text.spelling(at), String::new());
            while let Some(percent) = rest.find('%') {
                let flags = rest[percent + 1..]
                    .trim_start_matches(|c: char| "-+ #.".contains(c) || c.is_ascii_digit());
                self.obstacles.extend(
                    flags
                        .starts_with('*')
                        .then_some((at, "a `*` in a format of `printf`")),
                );
                let after = ["ll", "z", "j", "t"]
                    .into_iter()
                    .find_map(|length| flags.strip_prefix(length));
                let (kept, next) = flags
                    .strip_prefix('%')
                    .map_or((flags, after.unwrap_or(flags)), |next| (next, next));
                out.extend([
                    &rest[..rest.len() - kept.len()],
                    if after.is_some() { "l" } else { "" },
                ]);
                rest = next;
            }
            self.replace(Span::of(at), vec![Piece::Text(out + rest)]);
        }
    }

    fn declarator(&mut self, module: &Module, id: Id<Declarator>) {
        let (declarator, text) = (&module.declarators[id], &module.text);
        // A pointer to a function that is never called need only have a pointer's size.
        let mut at = declarator.core.end;
        while at < declarator.span.end {
            if text.name(at) == n::LPAREN && text.name(at - 1) == n::RPAREN {
                self.replace(Span::new(at, text.skip(at)), Vec::new());
            }
            at = text.skip(at);
        }
        let Some(list) = &declarator.parameters else {
            let at = declarator
                .name
                .filter(|_| matches!(declarator.declares, Declared::Function(_)));
            return self
                .obstacles
                .extend(at.map(|at| (at, "a function that is declared through a typedef")));
        };
        match declarator.declares {
            Declared::Function(_) if list.is_variadic => self.obstacles.push((
                module.name_token(id),
                "a function with a variable number of arguments",
            )),
            Declared::Function(function) if list.is_old_style => {
                let Some(body) = module.functions[function].body else {
                    return;
                };
                let later = module
                    .declarators
                    .iter()
                    .skip(id.index() + 1)
                    .map(|(_, it)| it);
                let later: Vec<_> = later.take_while(|it| it.span.start < body.start).collect();
                let mut pieces = Vec::new();
                for at in (list.open + 1..text.partner(list.open)).step_by(2) {
                    pieces.extend((at > list.open + 1).then_some(Piece::Punctuator(n::COMMA)));
                    pieces.extend(
                        match later
                            .iter()
                            .find(|it| it.name.is_some_and(|own| text.name(own) == text.name(at)))
                        {
                            Some(it) => [module.declarations[it.declaration].specifiers, it.span]
                                .map(Piece::Tokens),
                            None => [Piece::Word("int"), Piece::Tokens(Span::of(at))],
                        },
                    );
                }
                self.replace(Span::new(list.open + 1, text.partner(list.open)), pieces);
                self.replace(Span::new(declarator.end, body.start), Vec::new());
            }
            Declared::Function(_) => {}
            _ => self.replace(Span::new(list.open, text.skip(list.open)), Vec::new()),
        }
    }
}

/// A `long double` literal without its suffix.
fn long_double_digits(number: &str) -> Option<&str> {
    let digits = number.strip_suffix(['l', 'L'])?;
    matches!(Value::number(digits, true), Some(Value::Double(_))).then_some(digits)
}
