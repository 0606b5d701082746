//! Parts: one repository's [`ExportResult`] as a file. A merge hands it to the same writers as a direct
//! export does, so both give the same bytes.

use std::io::{self, Read, Write};
use std::path::Path;

use super::{ExportResult, ExportTable};
use crate::model::Digest;

/// A part is these two, a checksum, and the outcome in postcard's encoding.
const MAGIC: &[u8] = b"clonefate part ";
const BUILD: &[u8] = concat!(env!("CLONEFATE_RESULTS"), "\n").as_bytes();

/// Why a part cannot be merged.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The file system refused.
    #[error("cannot read the part: {0}")]
    Io(io::Error),
    /// It is some other file.
    #[error("this is not a part; `clonefate export REPO -o NAME.part` writes one")]
    Foreign,
    /// Its rows may have another meaning.
    #[error("another build of clonefate wrote this part; export it again with this one")]
    OtherBuild,
    /// Its checksum does not match.
    #[error("this part is damaged or cut short; export it again")]
    Damaged,
}

fn checksum(body: &[u8]) -> [u8; 8] {
    Digest::default().bytes(body).finish().to_le_bytes()
}

/// Writes a part.
pub fn write(out: &mut dyn Write, outcome: &ExportResult<ExportTable>) -> io::Result<()> {
    let body = postcard::to_stdvec(outcome).map_err(io::Error::other)?;
    [MAGIC, BUILD, &checksum(&body), &body].iter().try_for_each(|bytes| out.write_all(bytes))
}

/// Reads a part that this build wrote.
pub fn read(path: &Path) -> Result<ExportResult<ExportTable>, Error> {
    let mut file = std::fs::File::open(path).map_err(Error::Io)?;
    let mut bytes = Vec::new();
    (&mut file).take(MAGIC.len() as u64).read_to_end(&mut bytes).map_err(Error::Io)?;
    if bytes != MAGIC {
        return Err(Error::Foreign);
    }
    bytes.clear();
    file.read_to_end(&mut bytes).map_err(Error::Io)?;
    match bytes.strip_prefix(BUILD).ok_or(Error::OtherBuild)?.split_first_chunk() {
        Some((sum, body)) if *sum == checksum(body) => postcard::from_bytes(body).map_err(|_| Error::Damaged),
        _ => Err(Error::Damaged),
    }
}
