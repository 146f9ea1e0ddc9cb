//! Expressions. All are `uint`s with no side effects, so neither overflow nor the order of evaluation matters.

use super::Generator;
use super::scope::{LOCAL, Meaning, NAMES};

impl Generator {
    /// A name, or a macro that expands to it.
    pub fn spell(&mut self, name: &str) -> String {
        match self.rng.u8(..10) {
            0 => format!("PASTE({}, {})", &name[..1], &name[1..]),
            1 => format!("SAME({name})"),
            2 if NAMES.contains(&name) => format!("NAME_{name}"),
            _ => name.to_owned(),
        }
    }

    pub fn find(&mut self, is_wanted: impl Fn(Meaning) -> bool) -> Option<(String, Meaning)> {
        let found: Vec<_> = self
            .scopes
            .visible()
            .into_iter()
            .filter(|&(_, meaning)| is_wanted(meaning))
            .collect();
        let (name, meaning) = self.rng.choice(found)?;
        Some((self.spell(&name), meaning))
    }

    pub fn literal(&mut self) -> String {
        format!("{}u", self.rng.u32(..))
    }

    /// The size of whatever a name means here. A pointer's is left out, as it depends on the device.
    pub fn size(&mut self) -> String {
        let sized = self.find(|meaning| {
            !matches!(
                meaning,
                Meaning::Function(_) | Meaning::Pointer | Meaning::Unusable
            )
        });
        format!(
            "(uint)sizeof({})",
            sized.map_or("acc".to_owned(), |(name, _)| name)
        )
    }

    pub fn expression(&mut self, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return self.operand(0);
        };
        match self.rng.u8(..12) {
            0..4 => {
                let operator = self.pick(&["+", "-", "^", "+ 3u *"]);
                format!(
                    "({} {operator} {})",
                    self.expression(depth),
                    self.expression(depth)
                )
            }
            4 => format!(
                "({} & 2u ? {} : {})",
                self.operand(0),
                self.operand(0),
                self.expression(depth)
            ),
            5 => format!("TWICE({})", self.expression(depth)),
            6 => self.size(),
            7 => {
                self.scopes.push();
                let text = format!(
                    "({{ {} {}; }})",
                    self.variable(depth),
                    self.expression(depth)
                );
                self.scopes.pop();
                text
            }
            _ => self.operand(depth),
        }
    }

    fn operand(&mut self, depth: usize) -> String {
        match self.find(|meaning| {
            !matches!(
                meaning,
                Meaning::Function(_) | Meaning::Unset | Meaning::Unusable
            )
        }) {
            // The same tokens are a cast or a subtraction.
            Some((name, Meaning::Type)) => format!("(({name}) - {})", self.literal()),
            Some((name, LOCAL)) if self.rng.bool() => format!("(({name}) - {})", self.literal()),
            Some((name, Meaning::Constant)) => format!("(uint){name}"),
            Some((name, meaning)) => self.element(&name, meaning, depth),
            None => self.literal(),
        }
    }

    pub fn lvalue(&mut self) -> String {
        use Meaning::*;
        match self.find(|meaning| {
            matches!(
                meaning,
                Variable { .. } | Array { is_writable: true } | Pointer | Record(_)
            )
        }) {
            Some((name, meaning)) => self.element(&name, meaning, 1),
            None => "acc".to_owned(),
        }
    }

    /// One `uint` of an object.
    fn element(&mut self, name: &str, meaning: Meaning, depth: usize) -> String {
        match (meaning, self.rng.u8(..4)) {
            (Meaning::Array { .. }, form) => {
                let index = if depth > 0 {
                    self.expression(depth - 1)
                } else {
                    self.literal()
                };
                if form == 0 {
                    format!("(*({name} + {index} % 4u))")
                } else {
                    format!("{name}[{index} % 4u]")
                }
            }
            (Meaning::Record(members), 0) => format!("(&{name})->{}", self.pick(&members)),
            (Meaning::Record(members), _) => format!("{name}.{}", self.pick(&members)),
            (Meaning::Pointer, _) => format!("(*{name})"),
            (_, 0) => format!("(*&{name})"),
            _ => name.to_owned(),
        }
    }
}
