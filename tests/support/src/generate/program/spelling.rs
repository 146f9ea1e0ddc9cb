//! Turns the generator's text into source. That text has marks for address spaces, each followed by a space's letter:
//!
//! | Mark | With inference | Without |
//! |---|---|---|
//! | `@g` | `global` | `global` |
//! | `$g` | nothing | `global` |
//! | A backquote and `g`, after a name | nothing | `_global` |
//!
//! A digit stands for a space that the caller gives. Without inference, such a helper has a copy for each choice.

use super::Program;
use super::call::Function;

const SPACES: [(char, &str); 4] = [
    ('p', "private"),
    ('l', "local"),
    ('g', "global"),
    ('c', "constant"),
];

/// What plain C spells in another way.
const MACROS: &str = "#define SHARED local
#define UINT4(a, b, c, d) (uint4)(a, b, c, d)
#define LANE1 s1
#define LANE2 hi.x
#define LANE3 wzyx.x
#define SWAP_LANES(v) (v.xy = v.yx)
#define LOAD2(p) vload2(0, p).y
#define STORE2(a, b, p) vstore2((uint2)(a, b), 0, p)
";

/// The programs as one source, for a library that has the Rust symbols of `globals.rs`.
pub fn opencl(programs: &[Program]) -> String {
    MACROS.to_owned() + &shared(programs)
}

/// The text that OpenCL C and plain C have in common.
pub(super) fn shared(programs: &[Program]) -> String {
    let mut text = "#define ME ((uint)get_global_id(0))
#define MIX(value) acc = acc * 31u + (uint)(value)
typedef uint *Writer;
typedef const uint *Reader;
"
    .to_owned();
    for (_, space) in SPACES {
        text += &format!(
            "typedef {space} uint *Writer_{space}; typedef {space} const uint *Reader_{space};\n"
        );
    }
    text.extend(
        programs
            .iter()
            .map(|program| format!("\n// Seed {}\n{}", program.seed, program.text)),
    );
    text
}

fn spell(text: &str, given: &[char], has_inference: bool) -> String {
    let (mut out, mut characters) = (String::new(), text.chars());
    while let Some(mark) = characters.next() {
        if !"@$`".contains(mark) {
            out.push(mark);
            continue;
        }
        let letter = characters.next().unwrap();
        if mark == '@' || !has_inference {
            let letter = letter
                .to_digit(10)
                .map_or(letter, |index| given[index as usize]);
            let (_, space) = SPACES.iter().find(|(other, _)| *other == letter).unwrap();
            out += &if mark == '`' {
                format!("_{space}")
            } else {
                format!("{space} ")
            };
        }
    }
    out
}

/// Leaves out the helpers that nothing calls, since nothing would give their pointers a space.
pub(super) fn program(declarations: &str, functions: &[Function], has_inference: bool) -> String {
    let mut text = String::new();
    for function in functions.iter().rev() {
        let count = if has_inference {
            0
        } else {
            function.given_spaces as u32
        };
        for choice in 0..SPACES.len().pow(count) {
            let given: Vec<_> = (0..count)
                .map(|at| SPACES[choice / SPACES.len().pow(at) % SPACES.len()].0)
                .collect();
            let name = spell(
                &function.name_with((0..).map(super::types::Space::Given)),
                &given,
                has_inference,
            );
            if function.is_kernel || text.contains(&name) {
                text.insert_str(0, &spell(&function.text, &given, has_inference));
            }
        }
    }
    spell(declarations, &[], has_inference) + &text
}
