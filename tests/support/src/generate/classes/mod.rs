//! Writes programs that are both CUDA and C++, with bases, bit-fields, lambdas, packs, destructors and structured bindings.
//!
//! Each function of a program gives one number, and stands on a line of its own, so that a failure can show it.

mod layouts;
mod scopes;

use fastrand::Rng;

const PRELUDE: &str = include_str!("prelude.cu");

pub struct Program {
    /// The kernel `k` writes the number of each function to its buffer, whose first number must be 0 at the start.
    pub source: String,
    pub functions: Vec<String>,
}

pub fn generate(seed: u64) -> Program {
    let random = &mut Rng::with_seed(seed);
    let (classes, mut bodies) = layouts::classes(random, 24);
    bodies.extend((0..16).map(|_| scopes::body(random)));
    let define = |(index, body)| format!("__device__ unsigned f{index}(int zero) {{ {body} }}");
    let functions: Vec<_> = bodies.iter().enumerate().map(define).collect();
    let calls: String = (0..functions.len())
        .map(|index| format!("out[{index}] = f{index}(zero); "))
        .collect();
    let kernel = format!("__global__ void k(int *out) {{ int zero = *out; {calls}}}");
    Program {
        source: format!("{PRELUDE}{classes}{}\n{kernel}\n", functions.join("\n")),
        functions,
    }
}

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}
