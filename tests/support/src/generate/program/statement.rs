//! Statements. Each function mixes what it reads into its `acc`.

use super::Generator;
use super::expression::{as_uint, is_number};
use super::globals::Role;
use super::place::{Access, Place};
use super::types::{Pointer, Space, Type, UINT};

impl Generator {
    /// The outermost statements of a function, which alone declare variables.
    pub(super) fn statements(&mut self, count: usize) -> String {
        let line = |_| {
            let declaration = self.one_in(3).then(|| self.variable()).flatten();
            format!("  {}\n", declaration.unwrap_or_else(|| self.statement(1)))
        };
        (0..count).map(line).collect::<String>() + &self.kernel_call().unwrap_or_default()
    }

    /// Reads something of each variable, so that few stores go unseen.
    pub(super) fn mix_variables(&mut self) -> String {
        let variables = self.body.variables.clone().into_iter();
        variables
            .filter_map(|root| self.mix_something_of(root))
            .map(|text| format!("  {text}\n"))
            .collect()
    }

    fn mix_something_of(&mut self, root: Place) -> Option<String> {
        let route = self.route_from(root, &is_number)?;
        Some(format!(
            "MIX({});",
            as_uint(&self.follow(route.root, &route.path, 0))
        ))
    }

    pub(super) fn variable(&mut self) -> Option<String> {
        let ty = match self.rng.u8(..8) {
            0 => self.plain_type(1),
            1 => UINT.array(3),
            2 => self.any_compound_type()?.array(2),
            _ => self.any_compound_type()?,
        };
        let value = if matches!(ty, Type::Array(..)) {
            self.initializer(&ty, 1)
        } else {
            self.value(&ty, 2)
        }?;
        let name = self.local_name("v");
        self.body
            .variables
            .push(Place::variable(&name, ty.clone(), Space::Private, true));
        Some(format!("{} = {value};", self.declare(&ty, "", &name)))
    }

    fn statement(&mut self, depth: usize) -> String {
        let text = match self.rng.u8(..20) {
            0 if depth > 0 => Some(format!(
                "if ({}) {{ {} }} else {{ {} }}",
                self.condition(1),
                self.statement(0),
                self.statement(0)
            )),
            1 if depth > 0 => Some(format!(
                "for (uint i = 0; i < 1 + n % 3u; i++) {{ {} acc += i; }}",
                self.statement(0)
            )),
            2..8 => self.update(),
            8..11 => self.assignment(),
            11 => self.walk(),
            12 => self.built_in_store(),
            13..18 => self.call_statement(),
            _ => None,
        };
        text.unwrap_or_else(|| format!("MIX({});", self.expression(2)))
    }

    fn target(&mut self, is_wanted: impl Fn(&Access) -> bool) -> Option<Place> {
        let is_pure = self.body.is_pure;
        self.place(
            &|access| {
                access.is_writable
                    && (!is_pure || access.space == Space::Private)
                    && is_wanted(access)
            },
            2,
        )
    }

    /// Each way of changing a number. `acc` changes after the place, whose index may read it, is found.
    fn update(&mut self) -> Option<String> {
        let (place, value) = (self.target(is_number)?.text, self.expression(1));
        let change = match self.rng.u8(..8) {
            0 => format!("{}{place}", self.pick(&["++", "--"])),
            1 => format!("{place}{}", self.pick(&["++", "--"])),
            2 => format!("{place} >>= 1"),
            _ => format!(
                "{place} {} acc + {value}",
                self.pick(&["=", "=", "+=", "-=", "^=", "|=", "*="])
            ),
        };
        Some(if self.one_in(3) {
            format!("MIX({change});")
        } else {
            change + ";"
        })
    }

    /// Of a whole pointer, struct or vector.
    fn assignment(&mut self) -> Option<String> {
        let place =
            self.target(|access| !matches!(access.ty, Type::Number(_) | Type::Array(..)))?;
        if place.access.ty == Type::Vector && self.rng.bool() {
            return Some(format!("SWAP_LANES({});", place.text));
        }
        Some(format!(
            "{} = {};",
            place.text,
            self.value(&place.access.ty, 2)?
        ))
    }

    /// A pointer steps through an array.
    fn walk(&mut self) -> Option<String> {
        let pointer = self.any_pointer()?;
        let one = Type::Pointer(
            Pointer {
                length: 1,
                ..pointer.clone()
            }
            .into(),
        );
        let (start, length) = (self.pointer(&pointer, 1)?, pointer.length);
        let mut step = self.mix_something_of(Place::value("at".into(), one.clone()))?;
        if pointer.to == UINT && !pointer.is_const && !self.body.is_pure {
            step += " *at ^= acc;";
        }
        let (at, end) = (self.declare(&one, "", "at"), self.declare(&one, "", "end"));
        Some(format!(
            "{{ {at} = {start}; for ({end} = at + {length}; at != end; at++) {{ {step} }} }}"
        ))
    }

    fn built_in_store(&mut self) -> Option<String> {
        if self.body.is_pure {
            return None;
        }
        let pair = self
            .any_pointer()
            .filter(|pointer| pointer.to == UINT && pointer.length == 2 && !pointer.is_const);
        if let Some(pair) = pair {
            return Some(format!(
                "STORE2(acc, {}, {});",
                self.expression(0),
                self.pointer(&pair, 1)?
            ));
        }
        // These commute, so the order of the work-items does not matter.
        let counter = self.global_with(Role::Counter);
        Some(match self.rng.u8(..3) {
            0 => format!("atomic_inc(&{counter});"),
            _ => format!(
                "{}(&{counter}, acc);",
                self.pick(&["atomic_add", "atomic_sub"])
            ),
        })
    }

    pub(super) fn global_with(&mut self, role: Role) -> String {
        let found: Vec<_> = self
            .globals
            .iter()
            .filter(|global| global.role == role)
            .collect();
        self.rng
            .choice(found)
            .expect("every role has a global")
            .name
            .clone()
    }

    /// A new helper that leaves its spaces open is called again at once, which often gives it others.
    fn call_statement(&mut self) -> Option<String> {
        let (known, is_pure) = (self.functions.len(), self.body.is_pure || self.one_in(4));
        let first = self.call(None, is_pure, 1)?;
        let index = (known..self.functions.len())
            .find(|&index| first.text.starts_with(&self.functions[index].name));
        let index =
            index.filter(|&index| self.functions[index].given_spaces > 0 && self.body.is_kernel);
        let second = index.and_then(|index| self.call_again(index, None, 0));
        let calls = [first].into_iter().chain(second).map(|call| {
            // The result is kept first, since reading it has operands that are not ordered with the call.
            let kept = self.declare(&call.access.ty, "", "result");
            let mixed = self
                .mix_something_of(Place::value("result".into(), call.access.ty))
                .unwrap_or_default();
            format!("{{ {kept} = {}; {mixed} }}", call.text)
        });
        Some(calls.collect::<Vec<_>>().join(" "))
    }
}
