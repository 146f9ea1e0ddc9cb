//! Builds the file that a command is about, and prints what the build has to say.

use std::path::PathBuf;

use symbols_runtime::{__command, Diagnostic, Kernel, Program, Result, Runtime};
use symbols_source::Options;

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
    file: PathBuf,
    /// Build options, such as -I dir -D N=4. They come last.
    #[arg(
        trailing_var_arg = true,
        allow_hyphen_values = true,
        value_name = "BUILD OPTIONS"
    )]
    options: Vec<String>,
}

pub struct Built {
    pub program: Program,
    /// Each with the name that it was asked for by.
    pub kernels: Vec<(String, Kernel)>,
}

impl Build {
    /// Builds every kernel, the instances that host code launches, and these further `instances`.
    pub fn run(self, instances: &[String]) -> Result<Built> {
        self.check_options();
        let runtime = match &self.device {
            Some(text) => Runtime::on(text)?,
            None => Runtime::new()?,
        };
        let mut builder = runtime.program_file(&self.file).options(Options::LAUNCHED);
        match self.file.extension().and_then(|it| it.to_str()) {
            Some("c") => builder = builder.options("-x c"),
            Some("cuh") => builder = builder.options("-x cuda"),
            _ => {}
        }
        for file in &self.link {
            builder = builder.link_file(file);
        }
        let program = __command::with_words(builder, self.options).build()?;

        let names = program.kernel_names().map(str::to_owned);
        let names: Vec<_> = names.chain(instances.iter().cloned()).collect();
        let kernels = program.kernels(&names);
        print(program.warnings());
        let kernels = kernels?;
        let file = self.file.display();
        for template in program.template_names() {
            let start = format!("{template}<");
            if !kernels.iter().any(|it| it.name().starts_with(&start)) {
                eprintln!(
                    "{file}: warning: the kernel template `{template}` was not tried, since no instance of it is known; \
                     name an instance with `--instance \"{template}<...>\"`"
                );
            }
        }
        if kernels.is_empty() && program.template_names().next().is_none() {
            eprintln!(
                "{file}: warning: there is no kernel, so the code that only a kernel would reach was not tried"
            );
        }
        let kernels = names.into_iter().zip(kernels).collect();
        Ok(Built { program, kernels })
    }

    /// Ends the process if the command's arguments and the build options are not each in their place.
    fn check_options(&self) {
        let file = self.file.to_string_lossy();
        if file.starts_with('-') {
            refuse(&format!(
                "`{file}` is not an option of the command; build options come after the file"
            ));
        }
        let mut before = "";
        for word in &self.options {
            let name = word.split('=').next().unwrap_or_default();
            let is_file = [".cl", ".c", ".cu"].iter().any(|it| word.ends_with(it));
            let is_value = ["-D", "-I", "-include"].contains(&before);
            if ["--device", "--link", "--instance"].contains(&name) {
                refuse(&format!("`{name}` must come before the build options"));
            }
            if is_file && !is_value && !word.starts_with('-') {
                refuse(&format!(
                    "a build has one main file; write `--link {word}` before the build options"
                ));
            }
            before = word;
        }
    }
}

fn refuse(message: &str) -> ! {
    let kind = clap::error::ErrorKind::UnknownArgument;
    clap::Error::raw(kind, format!("{message}\n")).exit()
}

pub fn print(diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        eprintln!("{diagnostic}");
    }
}
