//! The crate's one error type.

use std::fmt;

use symbols_source::Diagnostic;

/// The result of every call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The kind of an [`Error`], for programs that handle some themselves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// No OpenCL driver is installed.
    NoDriver,
    /// No device matches.
    NoDevice,
    /// The source or the build options are wrong. See [`Error::diagnostics`].
    Build,
    /// A file cannot be read or written.
    Io,
    /// There is no kernel or symbol of that name.
    NotFound,
    /// An index, a length or a size does not fit the symbol, buffer or image.
    OutOfBounds,
    /// A value is of the wrong type, kind or runtime, or there are too few or too many.
    InvalidArgument,
    /// A kernel uses a symbol to which nothing is bound, or an array that has not been given a length.
    Unbound,
    /// The device cannot do this, or not at this size.
    DeviceLimit,
    /// What the device holds is no value of its type, or a file is not a sound snapshot.
    InvalidData,
    /// A call to the driver failed. See [`Error::driver_code`].
    Driver,
    /// A kernel has failed an `assert`, or called `abort` or `__trap`. The next wait for that launch reports it, once.
    KernelFault,
}

/// What went wrong. `Debug` prints the same message as `Display`, so `?` out of `main` is readable.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    driver_code: Option<i32>,
    diagnostics: Vec<Diagnostic>,
}

impl Error {
    /// The kind of error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// OpenCL's error code, if the driver gave one.
    pub fn driver_code(&self) -> Option<i32> {
        self.0.driver_code
    }

    /// The messages of a failed build, each with its place in the source. The error's own text includes them.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0.diagnostics
    }

    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.into(),
            driver_code: None,
            diagnostics: Vec::new(),
        }))
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidArgument, message)
    }

    pub(crate) fn out_of_bounds(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::OutOfBounds, message)
    }

    pub(crate) fn limit(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::DeviceLimit, message)
    }

    pub(crate) fn foreign_stream() -> Self {
        Self::invalid("the stream belongs to another runtime")
    }

    pub(crate) fn build(diagnostics: Vec<Diagnostic>) -> Self {
        let lines: String = diagnostics
            .iter()
            .map(|diagnostic| format!("\n{diagnostic}"))
            .collect();
        let mut error = Self::new(
            ErrorKind::Build,
            format!("the OpenCL program does not build{lines}"),
        );
        error.0.diagnostics = diagnostics;
        error
    }

    pub(crate) fn with_code(mut self, code: i32) -> Self {
        self.0.driver_code = Some(code);
        self
    }

    /// Puts what was being done in front of the message.
    #[cold]
    pub(crate) fn context(mut self, action: impl fmt::Display) -> Self {
        self.0.message = format!("{action}: {}", self.0.message);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// The error for a name that is not among `known`.
pub(crate) fn not_found<'a>(
    what: &str,
    name: &str,
    known: impl Iterator<Item = &'a str> + Clone,
) -> Error {
    const MOST_LISTED: usize = 12;
    let listed: Vec<_> = known.clone().take(MOST_LISTED).collect();
    let hint = match symbols_source::nearest(name, known.clone()) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None if listed.is_empty() => "it has none".to_owned(),
        None if known.count() > MOST_LISTED => format!("it has `{}` and more", listed.join("`, `")),
        None => format!("it has `{}`", listed.join("`, `")),
    };
    Error::new(
        ErrorKind::NotFound,
        format!("the program has no {what} `{name}`; {hint}"),
    )
}
