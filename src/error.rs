//! The one error type of the library.

use std::fmt;
use std::path::{Path, PathBuf};

/// The result of a fallible relgraph call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of thing went wrong. The message has the details.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An option or argument that cannot work.
    Argument,
    /// A document, graph or corpus file that cannot be read or used.
    Input,
    /// Input past one of the stated limits.
    Limit,
    /// A model or encoder folder that is damaged or unsupported.
    Model,
    /// The requested device cannot be used.
    Device,
    /// The operating system refused a read or a write.
    Io,
    /// The caller asked for the work to stop.
    Cancelled,
    /// A fault in relgraph itself.
    Internal,
}

/// A failure, with its cause and, where known, the file and line it came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    cause: String,
    file: Option<PathBuf>,
    line: Option<usize>,
}

impl Error {
    pub fn new(kind: ErrorKind, cause: impl fmt::Display) -> Self {
        let cause = cause.to_string();
        Self(Box::new(Details { kind, cause, file: None, line: None }))
    }

    pub(crate) fn argument(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Argument, cause)
    }

    pub(crate) fn input(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Input, cause)
    }

    pub(crate) fn limit(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Limit, cause)
    }

    pub(crate) fn model(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Model, cause)
    }

    pub(crate) fn io(file: &Path, cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Io, cause).in_file(file)
    }

    /// Names the file at fault, unless one is named already.
    pub fn in_file(mut self, file: impl AsRef<Path>) -> Self {
        self.0.file.get_or_insert_with(|| file.as_ref().to_owned());
        self
    }

    /// Names the line at fault, counted from 1, unless one is named already.
    pub fn at_line(mut self, line: usize) -> Self {
        self.0.line.get_or_insert(line);
        self
    }

    /// Moves the place into the cause as `outer, line N: cause`, for a text nested in another,
    /// such as a graph in a document. The outer file and line can then be named.
    pub fn within(self, outer: impl fmt::Display) -> Self {
        let separator = if self.0.file.is_some() || self.0.line.is_some() { "," } else { ":" };
        Self::new(self.0.kind, format_args!("{outer}{separator} {self}"))
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The message without its file and line.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }

    pub fn line(&self) -> Option<usize> {
        self.0.line
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.0.file, self.0.line) {
            (Some(file), Some(line)) => write!(f, "{}, line {line}: ", file.display())?,
            (Some(file), None) => write!(f, "{}: ", file.display())?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.0.cause)
    }
}

impl std::error::Error for Error {}
