//! Generates the random structs of `tests/generated/layouts.rs`, which rustc has to see. `LAYOUT_SEED` picks others.

use std::fmt::Write;

use fastrand::Rng;

const SCALARS: [(&str, &str); 10] = [
    ("i8", "Char"),
    ("u8", "UChar"),
    ("i16", "Short"),
    ("u16", "UShort"),
    ("i32", "Int"),
    ("u32", "UInt"),
    ("i64", "Long"),
    ("u64", "ULong"),
    ("f32", "Float"),
    ("f32", "Float"),
];

/// A Rust type, and the paths to its numbers, which Rust and OpenCL C spell alike.
#[derive(Clone)]
struct Shape {
    name: String,
    leaves: Vec<String>,
}

fn field(random: &mut Rng, structs: &[Shape]) -> Shape {
    let (scalar, vector) = SCALARS[random.usize(..SCALARS.len())];
    let shape = match random.usize(..8) {
        0 | 1 => {
            let lanes = [2, 3, 3, 4, 8, 16][random.usize(..6)];
            let lane = |index: usize| {
                if lanes > 4 {
                    format!(".s{index:x}")
                } else {
                    format!(".{}", &"xyzw"[index..=index])
                }
            };
            Shape {
                name: format!("{vector}{lanes}"),
                leaves: (0..lanes).map(lane).collect(),
            }
        }
        2 | 3 => {
            let (element, length) = (field(random, structs), 1 + random.usize(..3));
            let leaves = (0..length).flat_map(|index| {
                element
                    .leaves
                    .iter()
                    .map(move |leaf| format!("[{index}]{leaf}"))
            });
            Shape {
                name: format!("[{}; {length}]", element.name),
                leaves: leaves.collect(),
            }
        }
        4 if !structs.is_empty() => structs[random.usize(..structs.len())].clone(),
        _ => Shape {
            name: scalar.to_owned(),
            leaves: vec![String::new()],
        },
    };
    if shape.leaves.len() <= 20 {
        shape
    } else {
        field(random, structs)
    }
}

fn main() {
    println!("cargo::rerun-if-changed=build.rs\ncargo::rerun-if-env-changed=LAYOUT_SEED");
    let mut random = Rng::with_seed(
        std::env::var("LAYOUT_SEED")
            .map_or(1, |seed| seed.parse().expect("LAYOUT_SEED is a number")),
    );
    let (mut structs, mut out) = (Vec::new(), String::from("layouts! {\n"));
    for index in 0..40 {
        let (mut fields, mut leaves) = (String::new(), Vec::new());
        for number in 0..1 + random.usize(..5) {
            let field = field(&mut random, &structs);
            let _ = write!(fields, "f{number}: {}, ", field.name);
            leaves.extend(field.leaves.iter().map(|leaf| format!(".f{number}{leaf}")));
        }
        let align = [1, 1, 1, 1, 8, 64][random.usize(..6)];
        let _ = writeln!(
            out,
            "R{index}: Random{index} align {align} {{ {fields}}} [({})]",
            leaves.join(") (")
        );
        structs.push(Shape {
            name: format!("Random{index}"),
            leaves,
        });
    }
    let path = std::path::Path::new(&std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"))
        .join("layouts.rs");
    std::fs::write(path, out + "}\n").expect("OUT_DIR is writable");
}
