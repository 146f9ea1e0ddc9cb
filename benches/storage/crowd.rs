//! A launch with 1,000 other symbols declared, against one without.
//!
//! Symbols belong to the executable, and hiding them from a program would leave them in the runtime. So each contender
//! is a process of its own that runs this executable, and the 1,000 have a type that takes storage only in one of the
//! two. In the other they have no slot and no place in the symbol struct: only their names remain, for builds to see.

use std::io::{BufRead, BufReader, Write};
use std::marker::PhantomData;
use std::process::{Child, Stdio};
use std::time::Duration;

use symbols_runtime::__private::{Part, Place, Type};
use symbols_runtime::{
    Buffer, Float4, Image2d, PerItem, Ragged, Runtime, SymbolType, device_symbol,
};

use support::bench::{Result, Table, check, median, medians, time};

/// In a worker, `crowded` or `alone`.
const ROLE: &str = "SYMBOLS_BENCH_ROLE";
/// A process keeps the luck of its addresses and cores for life, so one pair is not enough.
const PAIRS: usize = 7;
const ROUNDS: usize = 21;
const LAUNCHES: u32 = 1000;

#[device_symbol]
static LAUNCHED: u32;

/// A `T` in a crowded worker, and nothing anywhere else.
struct IfCrowded<T: ?Sized>(PhantomData<T>);

impl<T: SymbolType + ?Sized> SymbolType for IfCrowded<T> {
    type Fields = ();

    fn fields(_: &Place) {}

    fn device_type() -> Type {
        T::device_type()
    }

    fn parts() -> Vec<Part> {
        if is_crowded() { T::parts() } else { Vec::new() }
    }
}

// Spelled out inside another type, these would be refused by `#[device_symbol]`.
type Slice = [i32];
type Rows = Ragged<i32>;
type Bound = Buffer<f32>;
type Picture = Image2d<Float4>;
type Scratch = PerItem<i32>;

macro_rules! ten_times {
    (@each [$($copy:ident)*] $items:tt) => { $(mod $copy $items)* };
    ($($item:item)*) => { ten_times!(@each [a b c d e f g h i j] { use super::*; $($item)* }); };
}

ten_times! {
    ten_times! {
        #[device_symbol] static OTHER_INT: IfCrowded<i32>;
        #[device_symbol] static OTHER_VECTOR: IfCrowded<Float4>;
        #[device_symbol] static OTHER_ARRAY: IfCrowded<[f32; 64]>;
        #[device_symbol(constant)] static OTHER_CONSTANT: IfCrowded<f32>;
        #[device_symbol] static OTHER_LARGE: IfCrowded<[u32; 1 << 20]>;
        #[device_symbol] static OTHER_SLICE: IfCrowded<Slice>;
        #[device_symbol] static OTHER_ROWS: IfCrowded<Rows>;
        #[device_symbol] static OTHER_BUFFER: IfCrowded<Bound>;
        #[device_symbol] static OTHER_IMAGE: IfCrowded<Picture>;
        #[device_symbol(scratch)] static OTHER_SCRATCH: IfCrowded<Scratch>;
    }
}

pub fn is_worker() -> bool {
    std::env::var_os(ROLE).is_some()
}

fn is_crowded() -> bool {
    std::env::var_os(ROLE).is_some_and(|role| role == "crowded")
}

/// Answers each line of input with the time of a launch, in nanoseconds.
pub fn serve(rt: &Runtime) -> Result<()> {
    let declared = symbols_runtime::__private::DEVICE_SYMBOLS
        .iter()
        .filter(|symbol| symbol.name.starts_with("OTHER_"));
    let stored = declared
        .filter(|symbol| !(symbol.parts)().is_empty())
        .count();
    check(
        "the other symbols",
        &[stored],
        &[if is_crowded() { 1000 } else { 0 }],
    )?;

    let kernel = rt
        .build("kernel void count() { LAUNCHED++; }")?
        .kernel("count")?;
    for request in std::io::stdin().lines() {
        request?;
        rt.memcpy_to_symbol(&LAUNCHED, &0)?;
        // SAFETY: one work-item touches only LAUNCHED.
        let each = time(
            LAUNCHES,
            || unsafe { kernel.launch(1, ()) },
            || rt.synchronize(),
        )?;
        check(
            "the launches",
            &[rt.memcpy_from_symbol(&LAUNCHED)?],
            &[LAUNCHES],
        )?;
        println!("{}", each.as_nanos());
    }
    Ok(())
}

struct Worker(Child);

impl Worker {
    fn start(role: &str) -> Result<Self> {
        let mut command = support::command(std::env::current_exe()?);
        Ok(Self(
            command
                .env(ROLE, role)
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()?,
        ))
    }

    fn measure(&mut self) -> Result<Duration> {
        let (requests, answers) = self
            .0
            .stdin
            .as_mut()
            .zip(self.0.stdout.as_mut())
            .ok_or("a worker has no pipes")?;
        writeln!(requests)?;
        let answer = BufReader::new(answers)
            .lines()
            .next()
            .ok_or("a worker has failed")??;
        Ok(Duration::from_nanos(answer.parse()?))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // This closes its input, which ends it.
        let _ = self.0.wait();
    }
}

pub fn compare(report: &Table) -> Result<()> {
    let mut pairs = Vec::new();
    for _ in 0..PAIRS {
        let (mut crowded, mut alone) = (Worker::start("crowded")?, Worker::start("alone")?);
        pairs.push(medians(
            ROUNDS,
            [&mut || crowded.measure(), &mut || alone.measure()],
        )?);
    }
    let times =
        [0, 1].map(|side| median(&mut pairs.iter().map(|pair| pair[side]).collect::<Vec<_>>()));
    report.times("Launch with 1,000 other symbols", "none", times, Some(1.05));
    Ok(())
}
