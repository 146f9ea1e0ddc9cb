//! What the structs that `kernels!` generates are made of.

use std::fmt;
use std::sync::{Arc, OnceLock};

use symbols_source::ahead::{Embedded, signatures_agree, spell_signature};

use super::{Program, ProgramBuilder};
use crate::launch::Erased;
use crate::place::Place;
use crate::{
    Arg, Args, Error, ErrorKind, Event, Grid, Kernel, Result, Runtime, Stream, Symbol, SymbolType,
};

/// A program whose kernels have the signatures that rustc checked.
#[derive(Clone)]
pub struct TypedProgram {
    program: Program,
    /// The path of its main file.
    file: &'static str,
    expected: &'static [Expected],
    kernels: Arc<[OnceLock<Kernel>]>,
}

/// A kernel as `kernels!` saw it.
pub struct Expected {
    /// What the source calls it.
    pub name: &'static str,
    /// Its signature, as `spell_signature` gives it.
    pub signature: &'static str,
    /// Whether it is an instantiation of a template that only host code names. It is built at its first launch.
    pub is_only_launched: bool,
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

    /// Builds the program.
    pub fn new(
        builder: ProgramBuilder<'_>,
        embedded: &'static Embedded,
        expected: &'static [Expected],
    ) -> Result<Self> {
        let typed = Self {
            program: builder.build()?,
            file: embedded.files[0].0,
            expected,
            kernels: expected.iter().map(|_| OnceLock::new()).collect(),
        };
        let built = || (0..expected.len()).filter(|&index| !expected[index].is_only_launched);
        typed.check(built())?;
        for index in built() {
            typed.kernel(index)?;
        }
        Ok(typed)
    }

    /// Compares the signatures of these kernels with those that rustc saw.
    fn check(&self, indices: impl Iterator<Item = usize>) -> Result<()> {
        let differences: String = indices
            .filter_map(|index| difference(&self.program, &self.expected[index]))
            .collect();
        if differences.is_empty() {
            return Ok(());
        }
        let message = format!(
            "the kernels of `{}` are not those that Rust was compiled against{differences}\n\
             `kernels!` assumes an OpenCL 1.2 device with doubles, and sees only its own `options`; make the \
             signatures depend on those options alone",
            self.file
        );
        Err(Error::new(ErrorKind::Build, message))
    }

    fn kernel(&self, index: usize) -> Result<&Kernel> {
        if let Some(kernel) = self.kernels[index].get() {
            return Ok(kernel);
        }
        let kernel = self.program.kernel(self.expected[index].name)?;
        self.check([index].into_iter())?;
        Ok(self.kernels[index].get_or_init(|| kernel))
    }

    /// The handle of a symbol that `kernels!` saw. A build can lack one, such as a variable that no kernel reaches in a C
    /// library, and then only its uses fail.
    pub fn symbol<T: SymbolType + ?Sized>(&self, name: &str) -> Result<Symbol<T>> {
        match self.program.find_slot(name) {
            Ok((index, symbol)) if symbol == name => self.program.handle(index, symbol, name),
            Ok(_) => Ok(Symbol::new(Place::missing(
                name,
                Error::new(ErrorKind::NotFound, format!("no kernel uses `{name}`")),
            ))),
            Err(cause) => Ok(Symbol::new(Place::missing(name, cause))),
        }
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
        unsafe { self.kernel(index)?.launch_on(stream, grid, Borrowed(args)) }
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
        unsafe {
            self.kernel(index)?
                .launch_after(stream, events, grid, Borrowed(args))
        }
    }
}

/// The lines of a message that show how a kernel differs from what rustc saw, if it does.
fn difference(program: &Program, expected: &Expected) -> Option<String> {
    let Expected {
        name, signature, ..
    } = expected;
    let built = match program.parameters(name) {
        Some(parameters) => {
            let built = spell_signature(name, &*parameters);
            if signatures_agree(&built, signature) {
                return None;
            }
            built
        }
        None => "no such kernel".to_owned(),
    };
    Some(format!(
        "\n  at compile time: {signature}\n  in this build:   {built}"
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
