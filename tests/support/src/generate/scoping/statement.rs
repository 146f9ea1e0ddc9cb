//! Statements. Each function mixes all that it reads into its local `acc`, which it returns.

use super::Generator;
use super::scope::{Meaning, NAMES};

/// Drivers inline every call, so a function stops calling once it has about this many bodies in it.
const MOST_INLINED: usize = 5;

impl Generator {
    /// Declarations and statements, in the current scope.
    pub fn items(&mut self, depth: usize) -> String {
        let item = |_| {
            if self.rng.u8(..5) < 2 {
                self.declaration()
            } else {
                self.statement(depth)
            }
        };
        let items: Vec<_> = (0..2 + depth).map(item).collect();
        format!("\n{}\nMIX({});\n", items.join("\n"), self.expression(1))
    }

    fn block(&mut self, depth: usize) -> String {
        self.scopes.push();
        let items = self.items(depth);
        self.scopes.pop();
        let items = items.replace('\n', "\n    ");
        if self.rng.u8(..8) == 0 {
            format!("BEGIN{items}END")
        } else {
            format!("{{{items}}}")
        }
    }

    /// A statement that cannot capture an `else` after it.
    fn closed_statement(&mut self, depth: usize) -> String {
        if self.rng.bool() {
            self.block(depth)
        } else {
            self.simple_statement()
        }
    }

    fn statement(&mut self, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return self.simple_statement();
        };
        // Every statement that has others in it is a scope.
        self.scopes.push();
        let text = match self.rng.u8(..12) {
            0 => self.block(depth),
            1 => format!("if ({}) {}", self.condition(), self.statement(depth)),
            2 => format!(
                "if ({}) {} else {}",
                self.condition(),
                self.closed_statement(depth),
                self.statement(depth)
            ),
            3 | 4 => {
                let name = self.new_name();
                self.scopes.declare(&name, Meaning::Constant);
                format!(
                    "for (uint {name} = 0; {name} < 2u; {name}++) {}",
                    self.statement(depth)
                )
            }
            5 => format!(
                "do {} while ({} > ~0u);",
                self.statement(depth),
                self.expression(0)
            ),
            6 => {
                let (value, first, second) =
                    (self.expression(0), self.statement(depth), self.statement(0));
                format!(
                    "switch ({value} % 3u) {{ case 0: {first} case 1 ? 1 : 0: {second} break; default: acc++; }}"
                )
            }
            7 => {
                let label = self.pick(&NAMES);
                let label = if self.labels.insert(label) {
                    label.to_owned()
                } else {
                    self.unique_name()
                };
                let (value, skipped, next) =
                    (self.expression(0), self.statement(depth), self.statement(0));
                format!("{{ if ({value} & 4u) goto {label}; {skipped} {label}: {next} }}")
            }
            _ => self.simple_statement(),
        };
        self.scopes.pop();
        text
    }

    fn condition(&mut self) -> String {
        match self.rng.u8(..4) {
            0 => format!(
                "sizeof({}) && {} % 3u",
                self.enumeration(),
                self.expression(0)
            ),
            1 => format!("{} % 3u", self.call()),
            _ => format!("{} % 3u", self.expression(1)),
        }
    }

    fn simple_statement(&mut self) -> String {
        match self.rng.u8(..8) {
            0 | 1 => format!(
                "{} {} acc + {};",
                self.lvalue(),
                self.pick(&["=", "+=", "^="]),
                self.expression(1)
            ),
            2 => format!("BUMP({});", self.lvalue()),
            3..6 => format!("acc = acc * 31u + {};", self.call()),
            _ => format!("MIX({});", self.expression(2)),
        }
    }

    /// A call has side effects, so it only ever stands beside `acc`, which no callee can reach.
    fn call(&mut self) -> String {
        let inlined: Vec<_> = self
            .functions
            .iter()
            .map(|function| function.inlined + self.inlined)
            .collect();
        match self.find(
            |meaning| matches!(meaning, Meaning::Function(index) if inlined[index] <= MOST_INLINED),
        ) {
            Some((name, Meaning::Function(index))) => self.call_of(&name, index),
            _ => self.expression(1),
        }
    }

    pub fn call_of(&mut self, name: &str, index: usize) -> String {
        self.inlined += self.functions[index].inlined;
        let arguments = match self.functions[index].parameters {
            1 if self.rng.bool() => self.call(),
            count => (0..count)
                .map(|_| self.expression(1))
                .collect::<Vec<_>>()
                .join(", "),
        };
        match self.rng.u8(..5) {
            0 => format!("CALL({name}, {arguments})"),
            1 => format!("{name} ARGUMENTS({arguments})"),
            _ => format!("{name}({arguments})"),
        }
    }
}
