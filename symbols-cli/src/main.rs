//! The command `symbols`. docs/command.md is its manual.

mod build;
#[cfg(target_os = "linux")]
mod layer;
mod listing;
mod words;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use self::build::Build;

/// Checks, lists and translates OpenCL C, C and CUDA, and runs programs under the OpenCL layer.
#[derive(Parser)]
#[command(name = "symbols", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Build a file and the templates that it launches, and print the messages
    Check(WithInstantiations),
    /// Show a file's kernels, symbols and layouts, and how each symbol is passed
    List(WithInstantiations),
    /// Print the OpenCL C that the driver is given
    Translate(Build),
    /// Start a program with the layer in front of its OpenCL driver
    Run {
        /// The program and its arguments
        #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
        command: Vec<OsString>,
    },
}

#[derive(clap::Args)]
struct WithInstantiations {
    /// Also build this instantiation of a kernel template, such as "scale<float, 4>"
    #[arg(long = "instantiate", value_name = "NAME")]
    instantiations: Vec<String>,
    #[command(flatten)]
    build: Build,
}

fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        // A check makes no object, so it leaves the file of a compiler's `-o` alone.
        Command::Check(own) => own.build.run(&own.instantiations).map(|_| Ok(())),
        Command::List(own) => {
            let built = own.build.run(&own.instantiations);
            built.map(|it| write(&listing::list(&it), it.output))
        }
        Command::Translate(build) => {
            let built = build.run(&[]);
            built.map(|it| write(it.program.expanded_source(), it.output))
        }
        Command::Run { command } => return run(&command),
    };
    match outcome {
        // A reader such as `head` may stop early.
        Ok(Err(cause)) if cause.kind() != io::ErrorKind::BrokenPipe => {
            eprintln!("error: cannot write the output: {cause}");
        }
        Ok(_) => return ExitCode::SUCCESS,
        Err(error) if error.diagnostics().is_empty() => eprintln!("error: {error}"),
        Err(error) => build::print(error.diagnostics()),
    }
    ExitCode::FAILURE
}

fn write(text: &str, output: Option<PathBuf>) -> io::Result<()> {
    match output {
        Some(path) => std::fs::write(path, text),
        None => io::stdout().write_all(text.as_bytes()),
    }
}

/// Returns only if the program cannot be started, with the status that a shell gives then.
fn run(command: &[OsString]) -> ExitCode {
    #[cfg(target_os = "linux")]
    let cause = layer::exec(command);
    #[cfg(not(target_os = "linux"))]
    let cause = io::Error::other("the layer is only for Linux");
    eprintln!("error: cannot run `{}`: {cause}", command[0].display());
    let is_missing = cause.kind() == io::ErrorKind::NotFound;
    ExitCode::from(if is_missing { 127 } else { 126 })
}
