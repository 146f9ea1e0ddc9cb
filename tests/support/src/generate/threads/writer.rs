//! The text so far, and the expressions that need no other thread.

use fastrand::Rng;

/// Which threads are sure to be at a statement together, not counting those that have ended. Each allows more than the last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// Those of the mask.
    Lanes,
    /// All of a warp.
    Warp,
    Block,
}

/// Where a statement stands.
#[derive(Clone)]
pub struct Place {
    pub level: Level,
    /// The variable that has the lanes which are here.
    pub mask: String,
    pub depth: usize,
    pub is_in_kernel: bool,
}

impl Place {
    /// The place inside a statement that keeps at most this level together.
    pub fn inside(&self, level: Level, mask: &str) -> Self {
        Self {
            level: self.level.min(level),
            mask: mask.into(),
            depth: self.depth + 1,
            ..*self
        }
    }
}

pub struct Writer {
    pub random: Rng,
    pub text: String,
    /// Each helper so far, with the level that it needs.
    pub helpers: Vec<(String, Level)>,
    /// Whether all threads of a block take the same branches, so that the kernel can keep its text.
    pub is_uniform: bool,
    seed: u64,
    name_count: usize,
}

impl Writer {
    pub fn new(seed: u64) -> Self {
        Self {
            random: Rng::with_seed(seed),
            text: String::new(),
            helpers: Vec::new(),
            is_uniform: seed % 8 == 7,
            seed,
            name_count: 0,
        }
    }

    pub fn line(&mut self, text: &str) {
        self.text += text;
        self.text.push('\n');
    }

    pub fn name(&mut self, stem: &str) -> String {
        self.name_count += 1;
        format!("{stem}{}_{}", self.seed, self.name_count)
    }

    pub fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.random.usize(..choices.len())]
    }

    pub fn variable(&mut self) -> &'static str {
        self.pick(&["a", "b", "c"])
    }

    pub fn level(&mut self) -> Level {
        if self.is_uniform {
            return Level::Block;
        }
        [Level::Lanes, Level::Warp, Level::Block][self.random.usize(..3)]
    }

    pub fn value(&mut self) -> String {
        let first = self.variable();
        let operator = self.pick(&["+", "^", "* 3 +", "* 77 -"]);
        let second = self.pick(&["a", "b", "c", "T", "u", "(a >> 9)", "12345"]);
        format!("({first} {operator} {second})")
    }

    /// A number that all threads of the level agree on. Some of those for a block cannot be proved to be so.
    pub fn shared_by(&mut self, level: Level) -> String {
        let number = self.random.u32(1..9);
        match level {
            Level::Block => {
                let bases = [
                    "(T + blockIdx.x - T)",
                    "u",
                    "blockIdx.x",
                    "blockDim.x",
                    "(u * blockIdx.x)",
                    "0",
                ];
                let base = self.pick(&bases[usize::from(self.is_uniform)..]);
                format!("({base} + {number})")
            }
            Level::Warp => format!("(WARP + blockIdx.x * {number})"),
            // `c` often holds the same in all threads, and is then a trap for the analysis.
            Level::Lanes => format!(
                "({} + {number})",
                self.pick(&["(a >> 11)", "T", "(T / 5)", "(b >> 3)", "c"])
            ),
        }
    }

    pub fn condition(&mut self, level: Level) -> String {
        let number = self.shared_by(level);
        format!("{number} % {}", self.pick(&["2", "3 == 0", "3", "4 > 0"]))
    }
}
