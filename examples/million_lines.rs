//! Generates a million lines of `__constant` tables, builds them unchanged, and checks look-ups against the CPU.

mod common;
#[path = "common/table_file.rs"]
mod table_file;

use std::process::ExitCode;
use std::time::Instant;

use common::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use symbols_runtime::Runtime;
use table_file::TableFile;

const USAGE: &str = "usage: million_lines [LINES], from 1 to 10000000; the default is 1000000";

fn main() -> ExitCode {
    common::main(run)
}

fn run() -> Result<()> {
    let lines = match &std::env::args_os().skip(1).collect::<Vec<_>>()[..] {
        [] => Some(1_000_000),
        [help] if help == "--help" || help == "-h" => {
            println!("{USAGE}");
            return Ok(());
        }
        [lines] => lines.to_str().and_then(|lines| lines.parse().ok()),
        _ => None,
    };
    let tables = TableFile {
        has_expressions: false,
        lines: lines
            .filter(|lines| (1..=10_000_000).contains(lines))
            .ok_or(USAGE)?,
    };
    let rt = Runtime::new()?;
    println!("Device: {}", rt.device());

    let dir = tempfile::tempdir()?;
    let path = dir.path().join("tables.cl");
    tables.write(&path)?;
    let megabytes = path.metadata()?.len() as f64 / 1e6;
    println!(
        "Generated {} lines in {} rows: {megabytes:.1} MB of source.",
        tables.lines,
        tables.rows()
    );

    let start = Instant::now();
    let style = ProgressStyle::with_template("{msg:13} {bar:40} {percent:>3}%")?;
    let bar = ProgressBar::new(1000)
        .with_style(style)
        .with_finish(ProgressFinish::AndClear);
    let program = rt
        .program_file(&path)
        .progress(move |progress| {
            bar.set_message(format!("{:?}", progress.stage));
            bar.set_position((progress.fraction * 1000.0) as u64);
        })
        .build()?;
    println!(
        "Built in {:.2?}; the driver was given {} bytes.",
        start.elapsed(),
        program.expanded_source().len()
    );

    let queries = tables.queries();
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
    for (&query, got) in queries.iter().zip(rt.download(&out)?) {
        let want = tables.answer(query);
        if got != want {
            return Err(
                format!("{query:?} gives {got} on the device and {want} on the CPU").into(),
            );
        }
    }
    println!("All {} look-ups match the CPU's.", queries.len());
    Ok(())
}
