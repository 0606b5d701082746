//! What every format of a dataset can do.

use std::io;

/// Writes repositories into one file, one after the other.
pub trait Writer<T> {
    /// Adds a repository's data under a name.
    fn add(&mut self, repo: &str, data: &T) -> io::Result<()>;

    /// Ends the file.
    fn finish(self: Box<Self>) -> io::Result<()>;
}
