//! The envelope that every `--format json` result shares.

use std::io::{self, Write};

use serde::Serialize;

/// Rises when a field is removed or changes its meaning.
pub const SCHEMA: u32 = 1;

/// Prints `body`'s fields as one object, after `schema`.
pub fn write(out: &mut dyn Write, body: &impl Serialize) -> io::Result<()> {
    #[derive(Serialize)]
    struct Envelope<T> {
        schema: u32,
        #[serde(flatten)]
        body: T,
    }
    serde_json::to_writer_pretty(&mut *out, &Envelope { schema: SCHEMA, body })?;
    writeln!(out)
}
