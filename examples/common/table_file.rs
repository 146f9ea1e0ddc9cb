//! Writes a C library's worth of constant tables, and knows what looking them up must give.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

const LINES_PER_ROW: usize = 500;
const NUMBERS_PER_LINE: usize = 5;

/// A file of about this many lines, in rows that are arrays of 500 arrays of 5 floats. The last row may be shorter.
#[derive(Clone, Copy)]
pub struct TableFile {
    pub lines: usize,
    /// Whether the entries are `-3`, `(1 << 3) + 7`, `'a'` and the like, and not plain fractions.
    pub has_expressions: bool,
}

impl TableFile {
    pub fn rows(self) -> usize {
        self.lines.div_ceil(LINES_PER_ROW)
    }

    fn row_length(self, row: usize) -> usize {
        (self.lines - row * LINES_PER_ROW).min(LINES_PER_ROW) * NUMBERS_PER_LINE
    }

    pub fn write(self, path: &Path) -> io::Result<()> {
        let mut file = BufWriter::new(File::create(path)?);
        for row in 0..self.rows() {
            write!(
                file,
                "__constant float row{row}[][{NUMBERS_PER_LINE}] = {{ "
            )?;
            for column in 0..self.row_length(row) {
                let before = match column % NUMBERS_PER_LINE {
                    _ if column == 0 => "{",
                    0 => "},\n{",
                    _ => ",",
                };
                let units = hundred_thousandths(row, column);
                if self.has_expressions {
                    write!(file, "{before}{}", expression(units).0)?;
                    continue;
                }
                write!(
                    file,
                    "{before}{}0.{:05}f",
                    if units < 0 { "-" } else { "" },
                    units.abs()
                )?;
            }
            writeln!(file, "}} }};")?;
        }
        let list = |item: &dyn Fn(usize) -> String| {
            (0..self.rows()).map(item).collect::<Vec<_>>().join(", ")
        };
        writeln!(
            file,
            "__constant float *__constant rows[] = {{ {} }};",
            list(&|row| format!("row{row}[0]"))
        )?;
        let length = |row| format!("sizeof row{row} / sizeof(float)");
        writeln!(file, "__constant int lengths[] = {{ {} }};", list(&length))?;
        file.write_all(include_bytes!("../../kernels/examples/million_lines.cl"))?;
        file.flush()
    }

    /// Pairs of a row and a column, for the kernel `look_up`. They visit every row, and the end of each.
    pub fn queries(self) -> Vec<[u32; 2]> {
        let mut random = fastrand::Rng::with_seed(1);
        let mut of_row = |row| {
            let length = self.row_length(row);
            [random.usize(..length), length - 1].map(|column| [row as u32, column as u32])
        };
        (0..self.rows()).flat_map(&mut of_row).collect()
    }

    /// What `look_up` must give.
    pub fn answer(self, [row, column]: [u32; 2]) -> f32 {
        let (row, column) = (row as usize, column as usize);
        self.number(row, column) - self.number(row, (column + 1) % self.row_length(row))
    }

    /// The float nearest to what the file says, since the division is of exact numbers and rounds once.
    fn number(self, row: usize, column: usize) -> f32 {
        let units = hundred_thousandths(row, column);
        if self.has_expressions {
            expression(units).1 as f32
        } else {
            units as f32 / 1e5
        }
    }
}

/// An entry that `seed` picks, and its value.
fn expression(seed: i32) -> (String, i32) {
    let digit = seed.rem_euclid(10);
    match seed.rem_euclid(3) {
        0 => (format!("-{digit}"), -digit),
        1 => (format!("(1 << {digit}) + 7"), (1 << digit) + 7),
        _ => (
            format!("'{}'", char::from(b'a' + digit as u8)),
            i32::from(b'a') + digit,
        ),
    }
}

fn hundred_thousandths(row: usize, column: usize) -> i32 {
    fastrand::Rng::with_seed((row as u64) << 32 | column as u64).i32(-99_999..=99_999)
}
