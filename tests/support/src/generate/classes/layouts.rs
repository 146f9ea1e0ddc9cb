//! Classes with bases, bit-fields and attributes. A function for each sets every member, and gives a hash of its bytes.

use std::collections::BTreeSet;
use std::fmt::Write;

use fastrand::Rng;

use super::pick;

const INTEGERS: [(&str, usize); 8] = [
    ("char", 8),
    ("unsigned char", 8),
    ("short", 16),
    ("unsigned short", 16),
    ("int", 32),
    ("unsigned", 32),
    ("long long", 64),
    ("unsigned long long", 64),
];

/// A class with more members is not used in another.
const MOST_MEMBERS: usize = 10;

#[derive(Default)]
struct Class {
    /// What leads from an object to each number in it, such as `.m3_0.m1_2`.
    members: Vec<String>,
    /// All that it is derived from.
    bases: BTreeSet<usize>,
}

/// The definitions, and the body of a function for each.
pub fn classes(random: &mut Rng, count: usize) -> (String, Vec<String>) {
    let mut text = String::new();
    let mut all = Vec::new();
    let mut bodies = Vec::new();
    for _ in 0..count {
        let class = define(random, &all, &mut text);
        bodies.push(body(random, &all, &class));
        all.push(class);
    }
    (text, bodies)
}

fn small_class(random: &mut Rng, earlier: &[Class]) -> Option<usize> {
    random
        .choice(0..earlier.len())
        .filter(|&it| earlier[it].members.len() <= MOST_MEMBERS)
}

fn define(random: &mut Rng, earlier: &[Class], text: &mut String) -> Class {
    let index = earlier.len();
    let mut own = Class::default();
    let mut direct = Vec::new();
    for _ in 0..random.usize(..3) {
        let Some(base) = small_class(random, earlier) else {
            continue;
        };
        let with_its_own: BTreeSet<_> = earlier[base].bases.iter().copied().chain([base]).collect();
        if own.bases.is_disjoint(&with_its_own) {
            own.bases.extend(with_its_own);
            own.members.extend(earlier[base].members.clone());
            direct.push(format!("C{base}"));
        }
    }
    let attribute = pick(
        random,
        &[
            "",
            "",
            "",
            "",
            "",
            "",
            "alignas(16)",
            "__attribute__((packed))",
        ],
    );
    // nvcc packs bases, and g++ does not.
    let attribute = if attribute.contains("packed") && !direct.is_empty() {
        ""
    } else {
        attribute
    };
    let colon = if direct.is_empty() { "" } else { ":" };
    write!(
        text,
        "struct {attribute} C{index} {colon} {} {{ ",
        direct.join(", ")
    )
    .unwrap();
    // A class that is not plain lends its tail padding.
    if random.bool() {
        write!(text, "__device__ C{index}() {{}} ").unwrap();
    }
    for position in 0..random.usize(..5) {
        let name = format!("m{index}_{position}");
        let (integer, bits) = INTEGERS[random.usize(..INTEGERS.len())];
        let inner = small_class(random, earlier).filter(|_| !attribute.contains("packed"));
        match (random.usize(..9), inner) {
            (0, Some(inner)) => {
                write!(text, "C{inner} {name}; ").unwrap();
                own.members.extend(
                    earlier[inner]
                        .members
                        .iter()
                        .map(|it| format!(".{name}{it}")),
                );
                continue;
            }
            (1, _) => {
                // nvcc and g++ differ on a width of zero in a packed class.
                let least = usize::from(attribute.contains("packed"));
                write!(text, "{integer} : {}; ", random.usize(least..3) * bits / 4).unwrap();
                continue;
            }
            (2, _) => {
                write!(text, "char {name}[3]; ").unwrap();
                own.members.push(format!(".{name}[2]"));
                continue;
            }
            (3..6, _) => write!(text, "{integer} {name} : {}; ", random.usize(1..=bits)).unwrap(),
            _ => write!(text, "{integer} {name}; ").unwrap(),
        }
        own.members.push(format!(".{name}"));
    }
    text.push_str("};\n");
    own
}

fn body(random: &mut Rng, earlier: &[Class], own: &Class) -> String {
    let name = format!("C{}", earlier.len());
    let mut text = format!(
        "{name} a, b; unsigned log = 0; for (unsigned i = 0; i < sizeof a; i++) ((char *)&a)[i] = ((char *)&b)[i] = zero; "
    );
    for member in &own.members {
        write!(text, "a{member} = {}ull + zero; ", random.u64(..)).unwrap();
    }
    text += "note(log, bytes_of(a)); ";
    for member in &own.members {
        let change = pick(
            random,
            &["= 77", "^= 0x5555", "|= 3", "-= 1", "+= zero + 1"],
        );
        write!(
            text,
            "note(log, b{member} {change}); note(log, a{member} >> 1); "
        )
        .unwrap();
    }
    // An assignment to a base must leave the other members as they are.
    for base in &own.bases {
        write!(text, "note(log, (char *)(C{base} *)&a - (char *)&a); ").unwrap();
        if random.bool() {
            write!(
                text,
                "note(log, static_cast<{name} *>(&((C{base} &)a = b)) == &a); "
            )
            .unwrap();
        }
    }
    for member in &own.members {
        write!(text, "note(log, a{member}); ").unwrap();
    }
    text + "return log;"
}
