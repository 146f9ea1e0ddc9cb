//! Writes declarations of random types with random initialisers, all of which the driver accepts.

mod list;
mod number;
mod types;

use fastrand::Rng;

use self::types::{Byte, Type};

/// What the declarations may name.
pub const PRELUDE: &str = "
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
enum Signed { LOW = -7, NEXT, HIGH = 1 << 20, LETTER = 'x' + NEXT };
enum Unsigned { ZERO, ONE, WIDE = sizeof(int3) };
typedef struct { char tag; float3 position; short counts[3]; } Padded;
";

pub struct Declaration {
    pub text: String,
    layout: Vec<Byte>,
}

impl Declaration {
    /// Zeroes the bytes of the variable that hold no value. Its initialiser may have given an array another length.
    pub fn without_padding(&self, bytes: &[u8]) -> Vec<u8> {
        assert!(!bytes.is_empty(), "{}", self.text);
        bytes
            .iter()
            .zip(self.layout.iter().cycle())
            .map(|(&byte, &role)| if role == Byte::Value { byte } else { 0 })
            .collect()
    }
}

pub struct Generator {
    random: Rng,
    has_doubles: bool,
    zeroes_padding: bool,
    /// The lengths of vector to choose from.
    pub lane_counts: &'static [usize],
    /// Makes members' names unique, as those of anonymous structs must be.
    members: usize,
    /// How many variables have been declared.
    declared: usize,
    /// Whether this declaration has a string with no braces. Clang cannot always compile a designator into one.
    has_bare_string: bool,
}

impl Generator {
    pub fn new(seed: u64, has_doubles: bool, zeroes_padding: bool) -> Self {
        Self {
            random: Rng::with_seed(seed),
            has_doubles,
            zeroes_padding,
            lane_counts: &[2, 2, 3, 4, 4, 8, 16],
            members: 0,
            declared: 0,
            has_bare_string: false,
        }
    }

    /// Declares `v{index}`, with the macro `STORAGE` for its address space.
    pub fn declaration(&mut self, index: usize) -> Declaration {
        (self.declared, self.has_bare_string) = (index, false);
        let ty = self.any_type(3);
        let mut declarator = ty.declare(&format!("v{index}"));
        if let (Type::Array(_, length), true) = (&ty, self.random.bool()) {
            declarator =
                declarator.replace(&format!(" v{index}[{length}]"), &format!(" v{index}[]"));
        }
        let text = format!(
            "{}STORAGE {declarator} = {};",
            self.pick(&["", "", "static "]),
            self.whole(&ty)
        );
        Declaration {
            text,
            layout: ty.layout(self.zeroes_padding).1,
        }
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.random.usize(..count) == 0
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }
}
