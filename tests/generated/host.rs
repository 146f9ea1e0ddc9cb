//! Takes a generated program's steps on a device, and compares what the host reads with what plain C printed.

use bytemuck::{Pod, Zeroable, cast_slice};
use support::generate::program::{self, GROUP_ITEMS, INPUT, OUT_LENGTH, Step, View};
use support::try_launch;
use symbols_runtime::{DeviceType, Grid, Program, Result, Runtime, Symbol, device_symbol};

#[derive(Clone, Copy, DeviceType, Pod, Zeroable)]
#[repr(C)]
struct RustCell {
    m0: [u8; 2],
    m1: u16,
    m2: [u32; 2],
}

#[device_symbol(name = "rust_word")]
static WORD: u32;
#[device_symbol(name = "rust_row")]
static ROW: [u32; 4];
#[device_symbol(name = "rust_slice")]
static SLICE: [u32];
#[device_symbol(name = "rust_cells")]
static CELLS: [RustCell; 2];
#[device_symbol(constant, name = "rust_gain")]
static GAIN: u32;
#[device_symbol(constant, name = "rust_table")]
static TABLE: [u32; 40];
#[device_symbol(name = "rust_parts")]
static PARTS: [u32; OUT_LENGTH];
#[device_symbol(name = "rust_counter")]
static COUNTER: u32;

enum Handle {
    Word(Symbol<u32>),
    Words(Symbol<[u32]>),
    Cells(Symbol<[RustCell]>),
    Bytes(Symbol<[u8]>),
}

impl Handle {
    fn new(built: &Program, symbol: &program::Symbol) -> Result<Self> {
        Ok(match (symbol.name.as_str(), symbol.view) {
            ("rust_word", _) => Self::Word(WORD.clone()),
            ("rust_gain", _) => Self::Word(GAIN.clone()),
            ("rust_counter", _) => Self::Word(COUNTER.clone()),
            ("rust_row", _) => Self::Words(ROW.slice(..)?),
            ("rust_slice", _) => Self::Words(SLICE.clone()),
            ("rust_table", _) => Self::Words(TABLE.slice(..)?),
            ("rust_parts", _) => Self::Words(PARTS.slice(..)?),
            ("rust_cells", _) => Self::Cells(CELLS.slice(..)?),
            (name, View::Word) => Self::Word(built.symbol(name)?),
            (name, View::Words) => Self::Words(built.symbol(name)?),
            (name, View::Bytes) => Self::Bytes(built.symbol(name)?),
        })
    }

    fn read(&self, rt: &Runtime) -> Result<Vec<u8>> {
        Ok(match self {
            Self::Word(symbol) => rt.memcpy_from_symbol(symbol)?.to_ne_bytes().into(),
            Self::Words(symbol) => cast_slice(&rt.memcpy_from_symbol(symbol)?).into(),
            Self::Cells(symbol) => cast_slice(&rt.memcpy_from_symbol(symbol)?).into(),
            Self::Bytes(symbol) => rt.memcpy_from_symbol(symbol)?,
        })
    }

    fn write(&self, rt: &Runtime, words: &[u32]) -> Result<()> {
        match self {
            Self::Word(symbol) => rt.memcpy_to_symbol(symbol, &words[0]),
            Self::Words(symbol) => rt.memcpy_to_symbol(symbol, words),
            Self::Cells(symbol) => rt.memcpy_to_symbol(symbol, cast_slice(words)),
            Self::Bytes(symbol) => rt.memcpy_to_symbol(symbol, cast_slice(words)),
        }
    }
}

/// In the form of `expected`, which says where the padding is.
fn hexadecimal(bytes: &[u8], expected: &str) -> String {
    let is_padding = |index: usize| expected.as_bytes().get(2 * index) == Some(&b'.');
    (0..)
        .zip(bytes)
        .map(|(index, byte)| {
            if is_padding(index) {
                "..".into()
            } else {
                format!("{byte:02x}")
            }
        })
        .collect()
}

/// Describes the first difference from `printed`, if there is one.
pub fn difference(
    rt: &Runtime,
    built: &Program,
    program: &program::Program,
    printed: &str,
) -> Result<Option<String>> {
    let (out, input, mut lines) = (
        rt.zeros::<u32>(OUT_LENGTH)?,
        rt.upload(&INPUT)?,
        printed.lines(),
    );
    for (step, number) in program.steps.iter().zip(1..) {
        let (kernel, items, argument) = match step {
            Step::Launch {
                kernel,
                items,
                argument,
            } => (kernel, *items, *argument),
            Step::Write { symbol, words } => {
                Handle::new(built, symbol)?.write(rt, words)?;
                continue;
            }
        };
        try_launch(
            built,
            kernel,
            Grid::new(items).local(items.min(GROUP_ITEMS)),
            (&out, &input, argument),
        )?;
        let uses = built.kernel(kernel)?;
        if let Some(used) = uses
            .symbol_uses()
            .iter()
            .find(|used| used.to_string().contains("the driver cannot build"))
        {
            return Ok(Some(used.to_string()));
        }
        let mut values = vec![("out", cast_slice(&rt.download(&out)?).to_vec())];
        for symbol in &program.symbols {
            values.push((&symbol.name, Handle::new(built, symbol)?.read(rt)?));
        }
        for (name, bytes) in values {
            let expected = lines.next().expect("C prints a line for each symbol");
            let actual = hexadecimal(&bytes, expected);
            if actual != expected {
                return Ok(Some(format!(
                    "`{name}` after step {number}, `{kernel}`\n   C: {expected}\nours: {actual}"
                )));
            }
        }
    }
    assert_eq!(lines.next(), None);
    Ok(None)
}
