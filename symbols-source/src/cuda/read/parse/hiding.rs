//! Finds the names that a lambda declares for itself, and so hides those of the function around it.
//!
//! Its body is not read until it is called, and perhaps for several types. So this follows only the outline of each
//! declaration, and asks the scope around the lambda whether the `T` of `T *a;` is a type.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Parser, specifiers};
use crate::cuda::skim::keywords::{Role, role};
use crate::cuda::skim::tokens::{At, Tokens};
use crate::cuda::skim::{items, outline};

struct Scanner<'p, 'u, 'a> {
    /// A parser in the scope around the lambda.
    parser: &'p mut Parser<'u, 'a>,
    tokens: &'a Tokens<'a>,
    /// For each name, the tokens among which the lambda has its own.
    hidden: FxHashMap<&'a str, Vec<Range<At>>>,
    /// The types that the lambda declares.
    types: FxHashSet<&'a str>,
    /// The brackets that are open.
    opens: Vec<At>,
    /// The token after the last stretch that can use no variable, such as the operand of `sizeof`.
    unevaluated_end: At,
}

/// The tokens after a lambda's captures.
#[derive(Default)]
pub struct Occurrences {
    /// The tokens that may use a variable of the function around the lambda.
    pub uses: Vec<At>,
    /// The others, which are hidden or not evaluated.
    pub mentions: Vec<At>,
}

pub fn occurrences(parser: &mut Parser<'_, '_>, all: Range<At>) -> Occurrences {
    let mut scanner = Scanner {
        tokens: parser.cursor.tokens,
        parser,
        hidden: FxHashMap::default(),
        types: FxHashSet::default(),
        opens: Vec::new(),
        unevaluated_end: 0,
    };
    let mut found = Occurrences::default();
    for at in all {
        scanner.visit(at);
        if scanner.may_be_use(at) {
            found.uses.push(at);
        } else {
            found.mentions.push(at);
        }
    }
    found
}

impl Scanner<'_, '_, '_> {
    fn visit(&mut self, at: At) {
        let tokens = self.tokens;
        if matches!(tokens.text(at - 1), "{" | "}" | ";" | "(" | "," | ":") {
            self.declaration(at);
        }
        match tokens.text(at) {
            "[" => {
                self.opens.push(at);
                self.inner_captures(at);
            }
            "(" | "{" => self.opens.push(at),
            ")" | "]" | "}" => _ = self.opens.pop(),
            "sizeof" | "alignof" | "decltype" | "typeof" | "__typeof__" | "noexcept" => {
                let operand = (at + 1..).find(|&it| tokens.text(it) != "*").unwrap_or(at);
                if tokens.text(operand) == "(" || tokens.is_name(operand) {
                    self.unevaluated_end = tokens.skip(operand).max(self.unevaluated_end);
                }
            }
            "using" if tokens.text(at + 2) == "=" => {
                self.types.insert(tokens.text(at + 1));
                self.declare(at + 1);
            }
            _ if tokens.is_name(at) && tokens.is_plainly_declared(at) => self.declare(at),
            _ => {}
        }
    }

    fn may_be_use(&self, at: At) -> bool {
        let [before, after] = [at - 1, at + 1].map(|it| self.tokens.text(it));
        let is_label = before == "goto" || (after == ":" && matches!(before, "{" | "}" | ";"));
        at >= self.unevaluated_end && !is_label && !self.is_hidden(at)
    }

    fn is_hidden(&self, at: At) -> bool {
        let ranges = self.hidden.get(self.tokens.text(at));
        ranges.is_some_and(|all| all.iter().rev().any(|it| it.contains(&at)))
    }

    fn hide(&mut self, name: At, range: Range<At>) {
        self.hidden
            .entry(self.tokens.text(name))
            .or_default()
            .push(range);
    }

    /// Hides a name from its own token to the end of the scope that is open.
    fn declare(&mut self, name: At) {
        if let Some(&open) = self.opens.last() {
            self.hide(name, name..self.end_of_scope(open));
        }
    }

    /// How far a name that is declared in the brackets at `open` can be seen.
    fn end_of_scope(&self, open: At) -> At {
        let tokens = self.tokens;
        let after = tokens.skip(open);
        if tokens.text(open) != "(" {
            return after;
        }
        let keyword = open - 1 - usize::from(tokens.text(open - 1) == "constexpr");
        if matches!(tokens.text(keyword), "for" | "if" | "while" | "switch") {
            let budget = self.parser.builder.unit.budget;
            return outline::end_of_statement(tokens, budget, keyword).unwrap_or(after);
        }
        // The parameters of a lambda reach to the end of its body. Those in the type of a function have none.
        let is_lambda =
            tokens.text(open - 1) == "]" || role(tokens.text(open - 1)) == Some(Role::Specifier);
        let body = tokens.find(after, &["{", ";"]);
        if is_lambda && tokens.text(body) == "{" {
            tokens.skip(body)
        } else {
            after
        }
    }

    /// Hides each `a` of `[a = value]` in the body of that lambda, if this bracket starts one.
    fn inner_captures(&mut self, open: At) {
        let tokens = self.tokens;
        let is_subscript = tokens.is_name(open - 1) || matches!(tokens.text(open - 1), ")" | "]");
        if is_subscript {
            return;
        }
        let Some(body) = items::lambda(tokens, open).and_then(|it| it.body) else {
            return;
        };
        for start in self.elements(open) {
            let name = start + usize::from(tokens.text(start) == "&");
            if tokens.is_name(name) && matches!(tokens.text(name + 1), "=" | "(" | "{") {
                self.hide(name, name..name + 1);
                self.hide(name, tokens.skip(open)..tokens.skip(body));
            }
        }
    }

    /// The first token of each thing in the brackets at `open`, which has commas between them.
    fn elements(&self, open: At) -> Vec<At> {
        let tokens = self.tokens;
        let mut starts = vec![open + 1];
        let mut end = tokens.find(open + 1, &[","]);
        while tokens.text(end) == "," {
            starts.push(end + 1);
            end = tokens.find(end + 1, &[","]);
        }
        starts
    }

    /// Hides all that a declaration declares, if one starts here.
    fn declaration(&mut self, start: At) {
        let tokens = self.tokens;
        let Some(mut at) = self.specifiers(start) else {
            return;
        };
        let is_typedef = (start..at).any(|it| tokens.text(it) == "typedef");
        while let Some(names) = self.declarator(at) {
            for name in names {
                self.declare(name);
                if is_typedef {
                    self.types.insert(tokens.text(name));
                }
            }
            at = tokens.find(at, &[",", ";"]);
            if tokens.text(at) != "," {
                break;
            }
            at += 1;
        }
    }

    /// The token after the specifiers that start here, if they name a type.
    fn specifiers(&mut self, start: At) -> Option<At> {
        let tokens = self.tokens;
        let mut at = start;
        let mut has_type = false;
        loop {
            at = tokens.skip_attributes(at);
            at = match (role(tokens.text(at)), tokens.text(at)) {
                (Some(Role::Specifier | Role::Qualifier), _) | (_, "typename") => {
                    at += 1;
                    continue;
                }
                (Some(Role::Fundamental), _) => at + 1,
                (_, "struct" | "class" | "union" | "enum") => self.tag(at),
                (Some(Role::TypeStart), _) => tokens.skip(at + 1),
                (_, word) if !has_type && (tokens.is_name(at) || word == "::") => {
                    let end = self.end_of_name(at);
                    // No expression starts with a specifier, or has two names in a row.
                    let is_certain =
                        at > start || (tokens.is_name(end) && tokens.text(end - 1) != ">");
                    if !is_certain && !self.is_type(at, end) {
                        return None;
                    }
                    end
                }
                _ => return has_type.then_some(at),
            };
            has_type = true;
        }
    }

    /// The token after a name that may have qualifiers and template arguments.
    fn end_of_name(&self, start: At) -> At {
        let tokens = self.tokens;
        let mut at = start + usize::from(tokens.text(start) == "::");
        loop {
            at += usize::from(tokens.text(at) == "template");
            at = tokens.skip_arguments(at + 1);
            if tokens.text(at) != "::" {
                return at;
            }
            at += 1;
        }
    }

    /// Whether the name in these tokens is a type that a declarator follows.
    fn is_type(&mut self, start: At, end: At) -> bool {
        let is_qualified = role(self.tokens.text(end)) == Some(Role::Qualifier);
        if !is_qualified && self.declarator(end).is_none() {
            return false;
        }
        if self.is_hidden(start) {
            return self.types.contains(self.tokens.text(start));
        }
        let mut ahead = self.parser.lookahead();
        ahead.cursor.at = start;
        matches!(specifiers::starts_type(&mut ahead), Ok(Some(_)))
    }

    /// Notes a class or an enumeration, whose body can use no variable of the function. Returns the token after it.
    fn tag(&mut self, keyword: At) -> At {
        let tokens = self.tokens;
        let head = items::tag_head(tokens, keyword);
        let Some(body) = head.body else {
            return head.end;
        };
        self.unevaluated_end = head.end.max(self.unevaluated_end);
        if let Some(name) = head.name {
            self.types.insert(tokens.text(name));
            self.declare(name);
        }
        if tokens.text(keyword) == "enum" && !head.is_scoped {
            for name in self.elements(body) {
                self.declare(name);
            }
        }
        head.end
    }

    /// The names of the declarator that starts here, if one does. A structured binding has several.
    fn declarator(&self, start: At) -> Option<Vec<At>> {
        let tokens = self.tokens;
        let is_prefix = |at: At| {
            matches!(tokens.text(at), "*" | "&" | "&&" | "...")
                || role(tokens.text(at)) == Some(Role::Qualifier)
        };
        let after_prefixes = |from: At| (from..).find(|&at| !is_prefix(at));
        let mut name = after_prefixes(start)?;
        if tokens.text(name) == "[" {
            let before = (0..start).rev().find(|&at| !is_prefix(at))?;
            return (tokens.text(before) == "auto").then(|| self.elements(name));
        }
        // `T (*p)[3]` declares `p`, and `T(*p).f()` does not.
        if tokens.starts_indirect_declarator(name)
            && matches!(tokens.text(tokens.skip(name)), "[" | "(" | "=")
        {
            name = after_prefixes(name + 1)?;
        }
        let follower = tokens.text(tokens.skip_attributes(name + 1));
        let is_ended = matches!(follower, "=" | "," | ";" | ":" | "(" | "{" | "[" | ")");
        (tokens.is_name(name) && is_ended).then(|| vec![name])
    }
}
