//! What the structs that `kernels!` generates are made of.

use std::fmt;
use std::sync::Arc;

use symbols_source::ahead::{Embedded, signatures_agree, spell_signature};

use super::{Program, ProgramBuilder};
use crate::launch::Erased;
use crate::{Arg, Args, Error, ErrorKind, Event, Grid, Kernel, Result, Runtime, Stream};

/// A program whose kernels have the signatures that rustc checked.
#[derive(Clone)]
pub struct TypedProgram {
    program: Program,
    kernels: Arc<[Kernel]>,
}

impl TypedProgram {
    /// Starts the build, for a `kernels!` in the crate `home`.
    pub fn builder<'a>(
        runtime: &'a Runtime,
        embedded: &Embedded,
        home: &str,
    ) -> ProgramBuilder<'a> {
        ProgramBuilder::from_embedded(runtime, embedded, home)
    }

    /// Builds the program. `expected` holds each kernel's name and signature.
    pub fn new(
        builder: ProgramBuilder<'_>,
        embedded: &Embedded,
        expected: &[(&str, &str)],
    ) -> Result<Self> {
        let program = builder.build()?;
        let differences: String = expected
            .iter()
            .filter_map(|(name, signature)| difference(&program, name, signature))
            .collect();
        if !differences.is_empty() {
            let message = format!(
                "the kernels of `{}` are not those that Rust was compiled against{differences}\n\
                 `kernels!` assumes an OpenCL 1.2 device with doubles, and sees only its own `options`; make the \
                 signatures depend on those options alone",
                embedded.sources().0.name()
            );
            return Err(Error::new(ErrorKind::Build, message));
        }
        let kernels = expected
            .iter()
            .map(|(name, _)| program.kernel(name))
            .collect::<Result<_>>()?;
        Ok(Self { program, kernels })
    }

    /// The program itself.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The runtime's own stream.
    pub fn stream(&self) -> &Stream {
        &self.program.0.runtime
    }

    /// Launches the kernel that was at `index` in `expected`.
    ///
    /// # Safety
    ///
    /// As for [`Kernel::launch`].
    pub unsafe fn launch(
        &self,
        index: usize,
        stream: &Stream,
        grid: impl Into<Grid>,
        args: &[&dyn Arg],
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.kernels[index].launch_on(stream, grid, Borrowed(args)) }
    }

    /// The same, as [`Kernel::launch_after`] does it.
    ///
    /// # Safety
    ///
    /// As for [`Kernel::launch`].
    pub unsafe fn launch_after(
        &self,
        index: usize,
        stream: &Stream,
        events: &[&Event],
        grid: impl Into<Grid>,
        args: &[&dyn Arg],
    ) -> Result<Event> {
        // SAFETY: the caller's promise.
        unsafe { self.kernels[index].launch_after(stream, events, grid, Borrowed(args)) }
    }
}

fn difference(program: &Program, name: &str, expected: &str) -> Option<String> {
    let plan = program
        .0
        .kernels
        .iter()
        .find(|it| it.title == name)
        .map(|it| &it.plan);
    let built = match plan.map(|plan| spell_signature(name, &plan.parameters)) {
        Some(built) if signatures_agree(&built, expected) => return None,
        Some(built) => built,
        None => "no such kernel".to_owned(),
    };
    Some(format!(
        "\n  at compile time: {expected}\n  in this build:   {built}"
    ))
}

impl fmt::Debug for TypedProgram {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.program.fmt(f)
    }
}

/// Any number of arguments, on the stack.
struct Borrowed<'a>(&'a [&'a dyn Arg]);

impl Args for Borrowed<'_> {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn get(&self, index: usize) -> Erased<'_> {
        self.0[index].erase()
    }
}
