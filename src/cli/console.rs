//! Standard output and standard error.

use std::io::{self, Write};
use std::sync::OnceLock;

static FIRST_FAILURE: OnceLock<String> = OnceLock::new();

/// Standard output. A write never fails, so that a command still writes its files; [`finish`] tells
/// of the failure.
pub struct Console;

/// A reader that has gone away, as `head` does, is no error.
pub fn note_failure<T>(outcome: io::Result<T>) {
    if let Err(error) = outcome
        && error.kind() != io::ErrorKind::BrokenPipe
    {
        FIRST_FAILURE.get_or_init(|| format!("the output cannot be written: {error}"));
    }
}

impl Write for Console {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        note_failure(io::stdout().write_all(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        note_failure(io::stdout().flush());
        Ok(())
    }
}

pub fn say(line: impl std::fmt::Display) {
    note_failure(writeln!(io::stdout(), "{line}"));
}

pub fn warn(line: impl std::fmt::Display) {
    note_failure(writeln!(io::stderr(), "{line}"));
}

/// An error if anything that was printed has been lost.
pub fn finish() -> Result<(), &'static str> {
    note_failure(io::stdout().flush());
    FIRST_FAILURE.get().map_or(Ok(()), |cause| Err(cause))
}
