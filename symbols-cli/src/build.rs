//! Builds the file that a command is about, and prints what the build has to say.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use symbols_runtime::{__command, Diagnostic, Kernel, Program, Result, Runtime};
use symbols_source::Options;

use crate::words::Words;

#[derive(clap::Args)]
pub struct Build {
    /// Use the device whose name or platform has this text
    #[arg(long, value_name = "TEXT")]
    device: Option<String>,
    /// Link another .cl, .c or .cu file
    #[arg(long, value_name = "FILE")]
    link: Vec<PathBuf>,
    /// CUDA if it ends with .cu or .cuh, C if with .c, and otherwise OpenCL C
    #[arg(allow_hyphen_values = true)]
    file: OsString,
    /// Build options, such as -I dir -D N=4, and -o FILE for the output. They may also come before the file.
    #[arg(
        trailing_var_arg = true,
        allow_hyphen_values = true,
        value_name = "BUILD OPTIONS"
    )]
    options: Vec<OsString>,
}

pub struct Built {
    pub program: Program,
    /// Each kernel, with the name by which it was asked for.
    pub kernels: Vec<(String, Kernel)>,
    /// The file that `-o` names.
    pub output: Option<PathBuf>,
}

impl Build {
    /// Builds every kernel, the instantiations that host code launches, and these further `instantiations`. If there are none, it builds
    /// every function.
    pub fn run(self, instantiations: &[String]) -> Result<Built> {
        let words = [vec![self.file], self.options].concat();
        let Words {
            file,
            output,
            options,
        } = Words::sort(words).unwrap_or_else(|message| refuse(&message));
        if let Some(output) = &output {
            check_output(output, self.link.iter().chain([&file]));
        }
        let runtime = match &self.device {
            Some(text) => Runtime::on(text)?,
            None => Runtime::new()?,
        };
        let build = |more: &str| {
            let mut builder = runtime.program_file(&file).options(Options::LAUNCHED);
            match file.extension().and_then(|it| it.to_str()) {
                Some("c") => builder = builder.options("-x c"),
                Some("cuh") => builder = builder.options("-x cuda"),
                _ => {}
            }
            for file in &self.link {
                builder = builder.link_file(file);
            }
            __command::with_words(builder.options(more), options.clone()).build()
        };
        let mut program = build("")?;
        if program.kernel_names().next().is_none() && instantiations.is_empty() {
            program = build(Options::ALL_FUNCTIONS)?;
        }

        let names = program.kernel_names().map(str::to_owned);
        let names: Vec<_> = names.chain(instantiations.iter().cloned()).collect();
        let kernels = program.kernels(&names);
        print(program.warnings());
        let kernels = kernels?;
        warn_of_untried_templates(&file, &program, &kernels);
        let kernels = names.into_iter().zip(kernels).collect();
        Ok(Built {
            program,
            kernels,
            output,
        })
    }
}

/// A template is checked only through its instantiations, so one that has none may still have errors.
fn warn_of_untried_templates(file: &Path, program: &Program, kernels: &[Kernel]) {
    let file = file.display();
    for template in program.template_names() {
        let start = format!("{template}<");
        if !kernels.iter().any(|it| it.name().starts_with(&start)) {
            eprintln!(
                "{file}: warning: the kernel template `{template}` was not tried, since no instantiation of it is known; \
                 name an instantiation with `--instantiate \"{template}<...>\"`"
            );
        }
    }
}

/// Refuses an output that is one of the sources, which writing it would destroy.
fn check_output<'a>(output: &Path, mut sources: impl Iterator<Item = &'a PathBuf>) {
    let Ok(place) = output.canonicalize() else {
        return;
    };
    if sources.any(|source| source.canonicalize().is_ok_and(|it| it == place)) {
        refuse(&format!("the output `{}` is a source", output.display()));
    }
}

/// Exits as for any other wrong argument.
fn refuse(message: &str) -> ! {
    let kind = clap::error::ErrorKind::UnknownArgument;
    clap::Error::raw(kind, format!("{message}\n")).exit()
}

pub fn print(diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        eprintln!("{diagnostic}");
    }
}
