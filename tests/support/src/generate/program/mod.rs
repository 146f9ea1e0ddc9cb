//! Writes random programs about memory: structs, tables of pointers, casts, lvalues, address spaces and work-items.
//!
//! Each is both our OpenCL C and, after [`plain_c`]'s definitions, GNU C. What it computes is for a C compiler to say.
//! The generator knows only what keeps a program free of undefined behaviour:
//!
//! - A pointer's type has its address space and how many elements it reaches. Every index is reduced to those.
//! - Variables live as long as their function, and no signature lets a pointer to one outlive it.
//! - Expressions have no side effects. Stores and the calls that make them are statements.
//! - All arithmetic is unsigned.
//! - Where many work-items run, each writes only its own part of an array, or adds to a counter atomically. It reads
//!   another's part only between two barriers.

mod call;
mod expression;
mod globals;
mod initializer;
mod kernel;
mod oracle;
mod place;
mod pointer;
mod spelling;
mod statement;
mod types;

use self::call::{Body, Function};
use self::globals::Global;
pub use self::kernel::{GROUP_ITEMS, INPUT, ITEMS, OUT_LENGTH};
pub use self::oracle::plain_c;
pub use self::spelling::opencl;
use self::types::Record;

/// What programs may use. Leaving one out helps to find which a failure needs.
#[derive(Clone, Copy)]
pub struct Features {
    /// Without it, every pointer has its address space written, and a helper has a copy for each.
    pub inference: bool,
    pub stored_pointers: bool,
    pub helpers_call_kernels: bool,
    /// Such as `__real x` and `_Generic(0, int: x)`.
    pub rare_lvalues: bool,
    /// Casts from a pointer to bytes to a pointer to a struct.
    pub structs_from_bytes: bool,
    /// Without it, the host reads only the symbols that are made of `uint`s.
    pub byte_copies: bool,
    pub packed_structs: bool,
}

impl Features {
    /// All but those in a list of the fields' names, with commas between them.
    pub fn without(list: &str) -> Self {
        let mut left_out: Vec<_> = list.split(',').filter(|name| !name.is_empty()).collect();
        let mut has = |name| left_out.extract_if(.., |other| *other == name).count() == 0;
        let features = Self {
            inference: has("inference"),
            stored_pointers: has("stored_pointers"),
            helpers_call_kernels: has("helpers_call_kernels"),
            rare_lvalues: has("rare_lvalues"),
            structs_from_bytes: has("structs_from_bytes"),
            byte_copies: has("byte_copies"),
            packed_structs: has("packed_structs"),
        };
        assert!(left_out.is_empty(), "there are no features {left_out:?}");
        features
    }
}

/// Its names have its seed in them, so several can be built as one source.
pub struct Program {
    pub seed: u64,
    text: String,
    /// The host reads all of these after each launch.
    pub symbols: Vec<Symbol>,
    pub steps: Vec<Step>,
}

#[derive(Clone)]
pub struct Symbol {
    pub name: String,
    pub view: View,
    /// Its parts that are not padding, as expressions.
    parts: Vec<String>,
}

/// The type by which the host copies a symbol.
#[derive(Clone, Copy, PartialEq)]
pub enum View {
    Word,
    Words,
    Bytes,
}

pub enum Step {
    /// The host sets a whole symbol.
    Write { symbol: Symbol, words: Vec<u32> },
    /// A kernel gets a buffer of [`OUT_LENGTH`] that starts as zeros, a buffer with [`INPUT`], and `argument`.
    Launch {
        kernel: String,
        items: usize,
        argument: u32,
    },
}

struct Generator {
    rng: fastrand::Rng,
    features: Features,
    prefix: String,
    names: usize,
    /// One use in this many is disguised. A symbol that is only used plainly gets the translator's boldest choices.
    plainness: usize,
    /// Whether `constant` is always written, and without `const`. To the driver that is another type.
    has_opencl_tables: bool,
    records: Vec<Record>,
    globals: Vec<Global>,
    /// Each stored pointer that is not null, and what it was initialised with.
    stored: Vec<[String; 2]>,
    /// Each calls only earlier ones.
    functions: Vec<Function>,
    /// The function that is being written.
    body: Body,
}

pub fn generate(seed: u64, features: Features) -> Program {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut generator = Generator {
        plainness: [2, 3, 5, 12][rng.usize(..4)],
        has_opencl_tables: rng.u8(..3) == 0,
        rng,
        features,
        prefix: format!("p{seed}_"),
        names: 0,
        records: Vec::new(),
        globals: Vec::new(),
        stored: Vec::new(),
        functions: Vec::new(),
        body: Body::default(),
    };
    let declarations = generator.declare_globals();
    let steps = generator.kernels_and_steps();
    let text = spelling::program(&declarations, &generator.functions, features.inference);
    Program {
        seed,
        text,
        symbols: generator.host_symbols(),
        steps,
    }
}

impl Generator {
    fn one_in(&mut self, count: usize) -> bool {
        self.rng.usize(..count) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn local_name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    /// The last character keeps one name from being the start of another.
    fn global_name(&mut self, stem: &str) -> String {
        format!("{}{}_", self.prefix.clone(), self.local_name(stem))
    }
}
