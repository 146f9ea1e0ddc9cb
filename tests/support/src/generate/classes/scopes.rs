//! Function bodies in which objects with destructors, lambdas, loops and jumps are nested. All that happens is noted in `log`.

use fastrand::Rng;

use super::pick;

const MOST_DEPTH: usize = 3;

/// Where a statement stands.
#[derive(Clone, Copy)]
struct Place {
    depth: usize,
    is_in_loop: bool,
}

struct Writer<'r> {
    random: &'r mut Rng,
    name_count: usize,
}

pub fn body(random: &mut Rng) -> String {
    let mut writer = Writer {
        random,
        name_count: 0,
    };
    let place = Place {
        depth: 0,
        is_in_loop: false,
    };
    let inside = writer.statements(place);
    format!(
        "unsigned log = 1, a = zero + 2, b = 5; a += [&] {{ {inside} return 0u; }}(); return log + 3 * a + b;"
    )
}

impl Writer<'_> {
    fn next_number(&mut self) -> usize {
        self.name_count += 1;
        self.name_count
    }

    /// One that changes nothing, so that the order of several does not matter.
    fn plain_value(&mut self) -> String {
        let count = self.random.usize(..4);
        let values: Vec<_> = (0..count)
            .map(|_| pick(self.random, &["a", "b", "3", "(short)b", "'c'"]))
            .collect();
        let function = pick(
            self.random,
            &["leftwards", "rightwards", "sizes", "in_order"],
        );
        format!("{function}({})", values.join(", "))
    }

    fn temporary(&mut self) -> String {
        let maker = pick(self.random, &["Guard", "Guards", "guard"]);
        format!("{maker}(log, {})", self.next_number())
    }

    fn test(&mut self) -> String {
        match self.random.usize(..3) {
            0 => format!("{}.id % 2", self.temporary()),
            1 => format!("a % 2 && id_of({}) % 3", self.temporary()),
            _ => format!("{} % 3", self.plain_value()),
        }
    }

    fn statements(&mut self, place: Place) -> String {
        let count = self.random.usize(1..5);
        (0..count).map(|_| self.statement(place) + " ").collect()
    }

    fn statement(&mut self, place: Place) -> String {
        let number = self.next_number();
        let inside = Place {
            depth: place.depth + 1,
            ..place
        };
        let kinds = if place.depth < MOST_DEPTH { 12 } else { 7 };
        match self.random.usize(..kinds) {
            0 => format!("Guard g{number}(log, {number});"),
            1 => {
                let ty = pick(self.random, &["auto", "const auto &", "auto &&", "Guard"]);
                format!("{ty} g{number} = {};", self.temporary())
            }
            2 => format!("b += {};", self.test()),
            3 => format!("note(log, a += {});", self.plain_value()),
            4 => {
                let jumps = if place.is_in_loop {
                    &["break", "continue"][..]
                } else {
                    &["return log"]
                };
                format!("if (!({})) {};", self.test(), pick(self.random, jumps))
            }
            5 => {
                let sign = pick(self.random, &["", "&"]);
                format!(
                    "Pair p{number} = {{ (int)a, 4 }}; auto {sign}[x{number}, y{number}] = p{number}; y{number}++; b += p{number}.second + x{number};"
                )
            }
            6 => self.capturing(number),
            7 => format!(
                "if ({}) {{ {} }} else {{ {} }}",
                self.test(),
                self.statements(inside),
                self.statements(inside)
            ),
            8 => {
                let body = self.statements(Place {
                    is_in_loop: true,
                    ..inside
                });
                format!(
                    "for (auto i{number} : Range{{ 0, (int)(a % 3) }}) {{ b += i{number}; {body} }}"
                )
            }
            9 => {
                let body = self.statements(Place {
                    is_in_loop: false,
                    ..inside
                });
                format!(
                    "{{ unsigned got = apply([&](auto... given) {{ b += (given + ...); {body} return b; }}, a, 2); a += got; }}"
                )
            }
            10 => format!(
                "{{ Guards g{number}(log, {number}); if ({}) goto after{number}; {{ {} }} }} after{number}:;",
                self.test(),
                self.statements(inside)
            ),
            _ => format!("{{ {} }}", self.statements(inside)),
        }
    }

    /// A lambda that is called after what it has captured has changed.
    fn capturing(&mut self, number: usize) -> String {
        let captures = pick(
            self.random,
            &[
                "=",
                "&",
                "=, &a",
                "&, a",
                "a, &b, held",
                "&a, b = b + 1, &held",
            ],
        );
        format!(
            "{{ Guard held(log, {number}); auto f = [{captures}](int by) mutable {{ return (a += by) + b + held.id; }}; \
            b += 3; auto copy = f; unsigned first = f(1); note(log, first + 7 * copy(2)); }}"
        )
    }
}
