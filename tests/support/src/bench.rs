//! What the benchmarks share: contenders take turns, their medians are compared, and the ratios are printed as a
//! Markdown table.

use std::fmt::{Debug, Display};
use std::process::Command;
use std::time::{Duration, Instant};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Does its work once, and says how long the part that counts took.
pub type Contender<'a> = &'a mut dyn FnMut() -> Result<Duration>;

/// The most that ten times the work may cost and count as linear. A vector's capacity is anything up to twice its
/// length, and the larger input does not fit in the caches.
pub const LINEAR_AT_TEN_TIMES: f64 = 15.0;

/// Rounds that are not counted, in which drivers compile and allocate.
const WARM_UP_ROUNDS: usize = 2;

/// The mean time of `repeats` calls of `work`, followed by one of `finish`, which waits for the device.
pub fn time<E: Into<Box<dyn std::error::Error>>>(
    repeats: u32,
    mut work: impl FnMut() -> std::result::Result<(), E>,
    finish: impl FnOnce() -> std::result::Result<(), E>,
) -> Result<Duration> {
    let start = Instant::now();
    (0..repeats)
        .try_for_each(|_| work())
        .and_then(|()| finish())
        .map_err(Into::into)?;
    Ok(start.elapsed() / repeats)
}

/// Each contender's median time.
pub fn medians<const N: usize>(
    rounds: usize,
    contenders: [Contender<'_>; N],
) -> Result<[Duration; N]> {
    Ok(take_turns(rounds, contenders)?.map(|mut samples| median(&mut samples)))
}

/// Each contender's mean time, without its shortest and its longest tenth. Use it where a round has one of two times, as
/// when a driver's threads may or may not share a core: a median would jump from the one to the other.
pub fn trimmed_means<const N: usize>(
    rounds: usize,
    contenders: [Contender<'_>; N],
) -> Result<[Duration; N]> {
    Ok(take_turns(rounds, contenders)?.map(|mut samples| {
        samples.sort();
        let middle = &samples[rounds / 10..rounds - rounds / 10];
        middle.iter().sum::<Duration>() / middle.len() as u32
    }))
}

/// Each contender's times. All run in every round, and a different one starts each, so that drift in the machine's speed
/// favours none.
fn take_turns<const N: usize>(
    rounds: usize,
    contenders: [Contender<'_>; N],
) -> Result<[Vec<Duration>; N]> {
    let mut samples = [const { Vec::new() }; N];
    for round in 0..WARM_UP_ROUNDS + rounds {
        for index in (0..N).map(|turn| (round + turn) % N) {
            samples[index].push(contenders[index]()?);
        }
    }
    Ok(samples.map(|mut samples| samples.split_off(WARM_UP_ROUNDS)))
}

pub fn median(samples: &mut [Duration]) -> Duration {
    samples.sort();
    samples[samples.len() / 2]
}

/// That of each side of these pairs.
pub fn geometric_means(times: &[[Duration; 2]]) -> [Duration; 2] {
    let root = |time: Duration| time.as_secs_f64().powf(1.0 / times.len() as f64);
    [0, 1].map(|side| Duration::from_secs_f64(times.iter().map(|it| root(it[side])).product()))
}

/// What nvcc makes of a text that ends with `kernels/benches/same_text.cu`.
pub struct NvccProgram(tempfile::TempDir);

impl NvccProgram {
    pub fn new(source: &str) -> Result<Self> {
        let dir = tempfile::tempdir()?;
        std::fs::write(dir.path().join("cuda.cu"), source)?;
        let status = Command::new("nvcc")
            .current_dir(&dir)
            .args(["-O3", "-arch=native", "-o", "cuda", "cuda.cu"])
            .status()?;
        status.success().then_some(()).ok_or("nvcc failed")?;
        Ok(Self(dir))
    }

    /// Each kernel's time for a launch over `count` elements, and the sum of its result. `tool` is a program to run it under.
    pub fn run(
        &self,
        tool: Option<&str>,
        count: usize,
        launches: u32,
    ) -> Result<Vec<(Duration, f64)>> {
        let executable = self.0.path().join("cuda");
        let mut command = Command::new(tool.map_or(executable.as_os_str(), AsRef::as_ref));
        command.args(tool.map(|_| &executable));
        let output = command
            .args([count.to_string(), launches.to_string()])
            .output()?;
        let printed = String::from_utf8(output.stdout)?;
        if !output.status.success() {
            return Err(format!("the CUDA program failed: {printed}").into());
        }
        // A tool's own lines hold no such pair.
        let pair = |line: &str| {
            let (nanoseconds, sum) = line.split_once(' ')?;
            let time = Duration::from_nanos(nanoseconds.parse::<f64>().ok()? as u64);
            Some((time, sum.parse().ok()?))
        };
        Ok(printed.lines().filter_map(pair).collect())
    }
}

/// Fails unless a contender computed what it should have.
pub fn check<T: PartialEq + Debug>(what: &str, got: &[T], want: &[T]) -> Result<()> {
    match got.iter().zip(want).position(|(got, want)| got != want) {
        Some(index) => Err(format!(
            "{what}: element {index} is {:?}, not {:?}",
            got[index], want[index]
        )
        .into()),
        None if got.len() != want.len() => {
            Err(format!("{what}: {} elements, not {}", got.len(), want.len()).into())
        }
        None => Ok(()),
    }
}

/// A table that prints each row as it gets it. A missed target is reported, and is not an error.
pub struct Table(());

impl Table {
    pub fn new(device: impl Display) -> Self {
        println!("Device: {device}\n");
        println!("| Work | Measured | Compared with | Baseline | Ratio | Target | Result |");
        println!("|---|--:|---|--:|--:|--:|---|");
        Self(())
    }

    /// `target` is the highest ratio that will do.
    pub fn times(&self, work: &str, against: &str, times: [Duration; 2], target: Option<f64>) {
        self.row(
            work,
            against,
            times.map(|time| (time.as_secs_f64(), format!("{time:.2?}"))),
            target,
        );
    }

    pub fn bytes(&self, work: &str, against: &str, bytes: [usize; 2], target: Option<f64>) {
        self.row(
            work,
            against,
            bytes.map(|bytes| (bytes as f64, format!("{bytes} B"))),
            target,
        );
    }

    fn row(
        &self,
        work: &str,
        against: &str,
        [measured, baseline]: [(f64, String); 2],
        target: Option<f64>,
    ) {
        let ratio = measured.0 / baseline.0;
        let verdict = target.map_or("|".to_owned(), |most| {
            format!(
                "≤ {most:.2} | {}",
                if ratio <= most { "met" } else { "missed" }
            )
        });
        println!(
            "| {work} | {} | {against} | {} | {ratio:.3} | {verdict} |",
            measured.1, baseline.1
        );
    }
}
