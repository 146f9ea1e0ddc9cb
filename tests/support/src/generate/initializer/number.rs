//! Random constant expressions.

use super::Generator;
use super::types::INTEGERS;

const NAMED_INTEGERS: &str = "LOW NEXT HIGH LETTER WIDE INT_MAX INT_MIN UINT_MAX CHAR_MIN USHRT_MAX true false \
    'a' '\\n' '\\377' '\\x80' 'ab' sizeof(Padded) sizeof(short3[2]) sizeof\"text\" sizeof(size_t)";
/// The host leaves these to the device.
const DEVICE_INTEGERS: &str =
    "CLK_GLOBAL_MEM_FENCE LONG_MAX ULONG_MAX FLT_MANT_DIG vec_step(int3) __alignof__(Padded)";
const NAMED_REALS: &str = "FLT_MAX FLT_MIN FLT_EPSILON INFINITY M_PI_F M_E_F M_SQRT2_F M_LN2_F MAXFLOAT 0.0f -0.0f \
    1e-46f 3.4028235677973366e38f 7.006492321624085e-46f 7.006492321624086e-46f 16777217 9007199254740993 \
    0xffffff7fffffffff 1152921573326323713 4.9e-324 2.2250738585072011e-308";

impl Generator {
    /// An expression whose value converts to the type `name`.
    pub(super) fn number(&mut self, name: &str) -> String {
        match name {
            "float" | "double" if self.one_in(6) => self.integer(2),
            "float" | "double" => self.real(2),
            _ if self.one_in(12) => format!("{}.{}f", self.random.u8(..100), self.random.u8(..)),
            // Drivers disagree on the width of `long long`, which shows in arithmetic but not in a plain number.
            _ if self.one_in(12) => {
                format!("{}{:#x}ULL", self.pick(&["", "-"]), self.random.u64(..))
            }
            _ => self.integer(3),
        }
    }

    fn word(&mut self, words: &str) -> String {
        self.pick(&words.split_whitespace().collect::<Vec<_>>())
            .to_owned()
    }

    /// Operands go without parentheses where any grouping is valid, so that precedence is tested too.
    fn integer(&mut self, depth: usize) -> String {
        let below = depth.saturating_sub(1);
        match self.random.usize(..if depth == 0 { 8 } else { 18 }) {
            0..5 => self.integer_literal(),
            5 if self.one_in(3) => self.word(DEVICE_INTEGERS),
            5 if self.declared > 0 => format!("sizeof v{}", self.random.usize(..self.declared)),
            5..8 => self.word(NAMED_INTEGERS),
            8 | 9 => format!("{} {}", self.word("- ~ ! +"), self.integer(below)),
            10 => format!("({})({})", self.pick(&INTEGERS), self.integer(below)),
            11 => format!(
                "(({}) {} {})",
                self.integer(below),
                self.word("<< >>"),
                self.random.u8(..70)
            ),
            12 => {
                format!(
                    "{} {} {}{}",
                    self.integer(below),
                    self.word("/ %"),
                    self.random.u8(2..),
                    self.pick(&["", "u"])
                )
            }
            13 => format!(
                "({} ? {} : {})",
                self.integer(below),
                self.integer(below),
                self.integer(below)
            ),
            14 => format!(
                "(({}) {} ({}))",
                self.real(0),
                self.word("< >= == !="),
                self.real(0)
            ),
            _ => {
                let operator = self.word("+ - * & | ^ < > <= >= == != && ||");
                let text = format!("{} {operator} {}", self.integer(below), self.integer(below));
                // Recent compilers refuse `a < b < c`.
                if operator.starts_with(['<', '>']) {
                    format!("({text})")
                } else {
                    text
                }
            }
        }
    }

    /// Often next to a power of two, where a literal's type changes.
    fn integer_literal(&mut self) -> String {
        let value = match self.random.u8(..3) {
            0 => (1_u64 << self.pick(&[7, 8, 15, 16, 31, 32, 63])) - self.random.u64(..2),
            1 => self.random.u64(..) >> self.random.u8(..64),
            _ => self.random.u64(..20),
        };
        let suffix = self.pick(&["", "", "", "u", "U", "l", "L", "ul", "LU"]);
        match self.random.u8(..4) {
            0 if value <= i64::MAX as u64 => format!("0{value:o}{suffix}"),
            1 | 2 if value <= i64::MAX as u64 => format!("{value}{suffix}"),
            _ => format!("{value:#x}{suffix}"),
        }
    }

    /// Never a NaN, whose bits are up to the compiler.
    fn real(&mut self, depth: usize) -> String {
        let below = depth.saturating_sub(1);
        match self.random.usize(..if depth == 0 { 8 } else { 13 }) {
            0 => self.word(NAMED_REALS),
            1 => self.ordinary_real(),
            2..5 => self.decimal_near_tie(),
            5..8 => self.hex_near_tie(),
            8 => format!("- {}", self.real(below)),
            9 => format!("({})({})", self.real_type(), self.real(below)),
            _ => format!(
                "({}) {} {}",
                self.real(below),
                self.word("+ - * /"),
                self.ordinary_real()
            ),
        }
    }

    fn ordinary_real(&mut self) -> String {
        let (digits, suffix) = (self.random.u32(1..), self.pick(&["", "f", "F"]));
        match self.random.u8(..3) {
            0 => format!(".{digits}{suffix}"),
            1 => format!("{digits}.{suffix}"),
            _ => format!(
                "{digits}{}{}{suffix}",
                self.word("e E e- e+"),
                self.random.u8(..20)
            ),
        }
    }

    /// Halfway between two floats, or so near that rounding to a double first would land there.
    fn decimal_near_tie(&mut self) -> String {
        let bits = self.random.u32(..f32::MAX.to_bits()) >> self.pick(&[0, 0, 0, 8, 28]);
        let tie = f64::from(f32::from_bits(bits)).midpoint(f32::from_bits(bits + 1).into());
        let exact = format!("{tie:.120e}");
        let (digits, exponent) = exact.split_once('e').unwrap();
        let digits = match self.random.u8(..3) {
            0 => digits.trim_end_matches('0').to_owned(),
            1 => format!("{digits}1"),
            _ => digits[..self.random.usize(8..40)].to_owned(),
        };
        format!("{digits}e{exponent}{}", self.pick(&["", "f"]))
    }

    fn hex_near_tie(&mut self) -> String {
        let kept = match self.random.u8(..3) {
            0 => format!("{:06x}", self.random.u32(..1 << 24) | 1),
            1 => format!("{:013x}8", self.random.u64(..1 << 52)),
            _ => self.pick(&["", "8", "ffffff", "fffffffffffff8"]).to_owned(),
        };
        let tail = self.pick(&["", "", "000000001", "0000000000000000000000000000000001"]);
        let exponent =
            self.pick(&[0, 0, -126, -148, 126, -1022, -1073, 1022]) + self.random.i32(-3..=3);
        format!(
            "0x{}.{kept}{tail}p{exponent}{}",
            self.pick(&["1", "1", "0", "01F"]),
            self.pick(&["", "f"])
        )
    }
}
