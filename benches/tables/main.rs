//! A million lines of constant tables, from source to first result, against the bare driver and at ten times the size.
//! Also a handle for each of ten thousand symbols, against a tenth of them.
//!
//! Each measurement of tables is a process of its own with empty caches, so that its memory and CPU time are too.
//!
//! Usage: `cargo bench --bench tables [-- --no-bare]`. The bare driver takes most of a minute and about 3 GB.
//! With `-- --starts` it measures only the cache of builds.
//! With `-- --xraylib "$(scripts/fetch-libraries)"` it measures that library in their place, against `cc -O0`.

mod starts;

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use opencl3::kernel::ExecuteKernel;
use opencl3::types::CL_BLOCKING;
use support::bare::Bare;
use support::bench::{LINEAR_AT_TEN_TIMES, Result, Table, check, medians};
use support::generate::growth::many_symbols;
use support::generate::table_file::TableFile;
use support::libraries::{INPUTS, Library};
use symbols_runtime::Runtime;

const LINES: usize = 1_000_000;
const SYMBOLS: usize = 10_000;
const MOST_PEAK_BYTES: usize = 700_000_000;
const MOST_PEAK_WITH_EXPRESSIONS_BYTES: usize = 600_000_000;
/// The contender that is the library, with entries such as `(1 << 3) + 7`.
const EXPRESSIONS: &str = "expressions";
const ROUNDS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    elapsed: Duration,
    cpu: Duration,
    peak_bytes: usize,
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--child", "xraylib", root] => return xraylib_child(Path::new(root)),
        ["--child", contender, lines, path] => {
            return child(
                contender,
                TableFile {
                    lines: lines.parse()?,
                    has_expressions: contender == EXPRESSIONS,
                },
                Path::new(path),
            );
        }
        ["--xraylib", root, ..] => return compare_xraylib(Path::new(root)),
        _ => {}
    }
    let table = Table::new(Runtime::new()?.device());
    with_tables("library", LINES, |arguments| {
        starts::compare(&table, "A million lines", arguments)
    })?;
    if arguments.iter().any(|argument| argument == "--starts") {
        return Ok(());
    }
    compare_handles(&table)?;
    let ours = measure("library", LINES, ROUNDS)?;
    table.bytes(
        "Peak memory",
        "the limit",
        [ours.peak_bytes, MOST_PEAK_BYTES],
        Some(1.0),
    );
    let with_expressions = measure(EXPRESSIONS, LINES, 1)?;
    table.bytes(
        "Peak memory, with small expressions as entries",
        "the limit",
        [
            with_expressions.peak_bytes,
            MOST_PEAK_WITH_EXPRESSIONS_BYTES,
        ],
        Some(1.0),
    );
    if !arguments.iter().any(|argument| argument == "--no-bare") {
        let bare = measure("bare", LINES, 1)?;
        table.times(
            "Source to first result",
            "bare driver",
            [ours.elapsed, bare.elapsed],
            Some(1.0 / 15.0),
        );
        table.times(
            "CPU time",
            "bare driver",
            [ours.cpu, bare.cpu],
            Some(1.0 / 15.0),
        );
        table.bytes(
            "Peak memory",
            "bare driver",
            [ours.peak_bytes, bare.peak_bytes],
            None,
        );
    }
    for factor in [3, 10] {
        let (larger, most) = (measure("library", factor * LINES, 1)?, Some(factor as f64));
        let work = |what| format!("{what}, {factor} million lines");
        table.times(
            &work("Source to first result"),
            "1 million",
            [larger.elapsed, ours.elapsed],
            most,
        );
        table.times(&work("CPU time"), "1 million", [larger.cpu, ours.cpu], most);
        table.bytes(
            &work("Peak memory"),
            "1 million",
            [larger.peak_bytes, ours.peak_bytes],
            most,
        );
    }
    Ok(())
}

fn compare_handles(table: &Table) -> Result<()> {
    let rt = Runtime::new()?;
    let handles = |count: usize| -> Result<Duration> {
        // A new program each time, in case it indexes its symbols on first use.
        let program = rt.build(&many_symbols(count))?;
        let names: Vec<_> = (0..count).map(|index| format!("s{index}")).collect();
        let start = Instant::now();
        let handles = names
            .iter()
            .map(|name| program.symbol::<i32>(name))
            .collect::<symbols_runtime::Result<Vec<_>>>()?;
        let elapsed = start.elapsed();
        let values = handles
            .iter()
            .map(|handle| rt.memcpy_from_symbol(handle))
            .collect::<symbols_runtime::Result<Vec<_>>>()?;
        check(
            "the symbols",
            &values,
            &(0..count as i32).collect::<Vec<_>>(),
        )?;
        Ok(elapsed)
    };
    let times = medians(
        ROUNDS,
        [&mut || handles(SYMBOLS), &mut || handles(SYMBOLS / 10)],
    )?;
    table.times(
        "A handle for each of 10,000 symbols",
        "1,000",
        times,
        Some(LINEAR_AT_TEN_TIMES),
    );
    Ok(())
}

fn compare_xraylib(root: &Path) -> Result<()> {
    let (table, library, dir) = (
        Table::new(Runtime::new()?.device()),
        Library::xraylib(root),
        tempfile::tempdir()?,
    );
    let arguments = ["xraylib".as_ref(), root.as_os_str()];
    starts::compare(&table, "xraylib", &arguments)?;
    let ours = in_children(&arguments, ROUNDS)?;
    let start = Instant::now();
    if !library
        .cc()
        .arg("-c")
        .arg(&library.units[0])
        .arg("-o")
        .arg(dir.path().join("tables.o"))
        .status()?
        .success()
    {
        return Err("cc cannot compile the tables".into());
    }
    let times = [ours.elapsed, start.elapsed()];
    table.times(
        "xraylib, source to first result",
        "`cc -O0` on its tables",
        times,
        Some(1.0 / 3.0),
    );
    table.bytes(
        "Peak memory",
        "the limit",
        [ours.peak_bytes, MOST_PEAK_BYTES],
        Some(1.0),
    );
    Ok(())
}

fn measure(contender: &str, lines: usize, rounds: usize) -> Result<Cost> {
    with_tables(contender, lines, |arguments| in_children(arguments, rounds))
}

/// Writes a file of tables, and gives `work` the arguments of a child that builds it.
fn with_tables<T>(
    contender: &str,
    lines: usize,
    work: impl FnOnce(&[&OsStr]) -> Result<T>,
) -> Result<T> {
    let dir = tempfile::tempdir()?;
    let path = dir.path().join("tables.cl");
    TableFile {
        lines,
        has_expressions: contender == EXPRESSIONS,
    }
    .write(&path)?;
    let lines = lines.to_string();
    work(&[contender.as_ref(), lines.as_ref(), path.as_os_str()])
}

/// The round with the median elapsed time.
fn in_children(arguments: &[&OsStr], rounds: usize) -> Result<Cost> {
    let mut costs = Vec::new();
    for _ in 0..rounds {
        let cache = tempfile::tempdir()?;
        let mut child = child_command(arguments)?;
        child.envs(["POCL_CACHE_DIR", "SYMBOLS_CACHE_DIR"].map(|name| (name, cache.path())));
        child.env("CUDA_CACHE_DISABLE", "1");
        child.env("MESA_SHADER_CACHE_DISABLE", "1");
        costs.push(cost_of(child)?);
    }
    costs.sort();
    Ok(costs[rounds / 2])
}

fn child_command(arguments: &[&OsStr]) -> Result<Command> {
    let mut child = support::command(std::env::current_exe()?);
    child
        .arg("--child")
        .args(arguments)
        .stderr(Stdio::inherit());
    Ok(child)
}

/// Runs a child, and reads what [`report`] has printed there.
fn cost_of(mut child: Command) -> Result<Cost> {
    let output = child.output()?;
    let numbers: Vec<u64> = String::from_utf8(output.stdout)?
        .split_whitespace()
        .flat_map(str::parse)
        .collect();
    let (true, &[elapsed, cpu, peak_bytes]) = (output.status.success(), &numbers[..]) else {
        return Err(format!("{child:?} failed: {}", output.status).into());
    };
    Ok(Cost {
        elapsed: Duration::from_micros(elapsed),
        cpu: Duration::from_micros(cpu),
        peak_bytes: peak_bytes as usize,
    })
}

/// Prints the work's elapsed and CPU microseconds, and the process's peak bytes.
fn report<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let (start, cpu_before) = (Instant::now(), usage()?.0);
    let result = work()?;
    let (elapsed, (cpu, peak_bytes)) = (start.elapsed(), usage()?);
    println!(
        "{} {} {peak_bytes}",
        elapsed.as_micros(),
        (cpu - cpu_before).as_micros()
    );
    Ok(result)
}

fn child(contender: &str, tables: TableFile, path: &Path) -> Result<()> {
    let (rt, queries) = (Runtime::new()?, tables.queries());
    let look_up = if contender == "bare" {
        with_bare_driver
    } else {
        with_library
    };
    let got = report(|| look_up(&rt, path, &queries))?;
    check(
        contender,
        &got,
        &queries
            .iter()
            .map(|&query| tables.answer(query))
            .collect::<Vec<_>>(),
    )
}

/// `scripts/corpus` checks all the results.
fn xraylib_child(root: &Path) -> Result<()> {
    const HYDROGEN_WEIGHT: f64 = 1.01;
    let (rt, library) = (Runtime::new()?, Library::xraylib(root));
    let got = report(|| Ok(library.on_the_device(&rt)?))?;
    check(
        "xraylib",
        &got[got.len() - INPUTS..][..1],
        &[HYDROGEN_WEIGHT],
    )
}

fn with_library(rt: &Runtime, path: &Path, queries: &[[u32; 2]]) -> Result<Vec<f32>> {
    let program = rt.build_file(path, "")?;
    let (input, out) = (
        rt.upload(queries.as_flattened())?,
        rt.zeros::<f32>(queries.len())?,
    );
    // SAFETY: there is a query and an output for each work-item, and each query names a row that exists.
    unsafe {
        program
            .kernel("look_up")?
            .launch(queries.len(), (&input, &out))?
    };
    Ok(rt.download(&out)?)
}

fn with_bare_driver(rt: &Runtime, path: &Path, queries: &[[u32; 2]]) -> Result<Vec<f32>> {
    let bare = Bare::on(rt.device())?;
    let kernel = bare.kernel(&std::fs::read_to_string(path)?, "look_up")?;
    let (mut input, out) = (
        bare.buffer::<[u32; 2]>(queries.len())?,
        bare.buffer::<f32>(queries.len())?,
    );
    let mut got = vec![0.0; queries.len()];
    // SAFETY: the copies block and fit their buffers, and the launch is as in `with_library`.
    unsafe {
        bare.queue
            .enqueue_write_buffer(&mut input, CL_BLOCKING, 0, queries, &[])?;
        let mut launch = ExecuteKernel::new(&kernel);
        launch
            .set_arg(&input)
            .set_arg(&out)
            .set_global_work_size(queries.len())
            .enqueue_nd_range(&bare.queue)?;
        bare.queue
            .enqueue_read_buffer(&out, CL_BLOCKING, 0, &mut got, &[])?;
    }
    Ok(got)
}

/// This process's CPU time, with that of the linker that the driver runs, and its peak resident bytes.
#[cfg(unix)]
fn usage() -> Result<(Duration, usize)> {
    use nix::sys::resource::{UsageWho, getrusage};
    use nix::sys::time::TimeValLike;

    let (own, children) = (
        getrusage(UsageWho::RUSAGE_SELF)?,
        getrusage(UsageWho::RUSAGE_CHILDREN)?,
    );
    let cpu = own.user_time() + own.system_time() + children.user_time() + children.system_time();
    let unit_bytes = if cfg!(target_vendor = "apple") {
        1
    } else {
        1024
    };
    Ok((
        Duration::from_micros(cpu.num_microseconds() as u64),
        own.max_rss() as usize * unit_bytes,
    ))
}

#[cfg(not(unix))]
fn usage() -> Result<(Duration, usize)> {
    Err("this benchmark needs `getrusage`, which only Unix has".into())
}
