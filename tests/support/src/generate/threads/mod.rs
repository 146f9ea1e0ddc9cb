//! Writes CUDA kernels that mix divergent control flow, barriers, warp functions and shared memory, and have no race.
//!
//! Each thread keeps three numbers, and ends by writing their hash. A kernel is also C++ for `oracle.h`, which runs the
//! threads one at a time by CUDA's rules, so the same source has a meaning on the host, with nvcc and with the library.

mod collectives;
mod control;
mod writer;

use std::fmt::Write;

use self::writer::{Level, Place, Writer};

pub const ORACLE: &str = include_str!("oracle.h");

/// The blocks of each launch.
pub const BLOCKS: usize = 3;

/// What every kernel gets as its argument `u`.
pub const ARGUMENT: u32 = 5;

const PRELUDE: &str = include_str!("prelude.cu");

pub struct Kernel {
    pub seed: u64,
    pub block: [usize; 3],
    source: String,
}

impl Kernel {
    pub fn name(&self) -> String {
        format!("k{}", self.seed)
    }

    /// It writes a number for each thread, after one that all add to.
    pub fn output_length(&self) -> usize {
        1 + BLOCKS * self.block.iter().product::<usize>()
    }
}

pub fn generate(seed: u64) -> Kernel {
    let mut writer = Writer::new(seed);
    let shapes = [
        [64, 1, 1],
        [128, 1, 1],
        [40, 1, 1],
        [7, 1, 1],
        [8, 8, 2],
        [5, 7, 3],
        [48, 2, 1],
        [33, 1, 2],
        [256, 1, 1],
    ];
    let block = shapes[writer.random.usize(..shapes.len())];
    for _ in 0..writer.random.usize(..4) {
        control::helper(&mut writer);
    }
    writer.line(&format!(
        "__global__ void k{seed}(unsigned *out, unsigned u) {{"
    ));
    writer.line("START;");
    let place = Place {
        level: Level::Block,
        mask: "m".into(),
        depth: 0,
        is_in_kernel: true,
    };
    for _ in 0..writer.random.usize(2..6) {
        control::statement(&mut writer, &place);
    }
    control::last_statement(&mut writer, &place);
    writer.line("FINISH;");
    writer.line("}");
    Kernel {
        seed,
        block,
        source: writer.text,
    }
}

/// The device code of some kernels.
pub fn device_source(kernels: &[Kernel]) -> String {
    kernels
        .iter()
        .fold(PRELUDE.to_owned(), |text, kernel| text + &kernel.source)
}

/// A program for nvcc or the host's compiler, which prints each kernel's output on a line.
pub fn whole_program(kernels: &[Kernel]) -> String {
    let mut text = format!(
        "#include \"oracle.h\"\n{}\nint main() {{\n",
        device_source(kernels)
    );
    for kernel in kernels {
        let [x, y, z] = kernel.block;
        let (name, length) = (kernel.name(), kernel.output_length());
        writeln!(
            text,
            "print_output({name}, {BLOCKS}, dim3({x}, {y}, {z}), {ARGUMENT}, {length});"
        )
        .unwrap();
    }
    text + "}\n"
}
