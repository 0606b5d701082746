//! Reads the source files of a zip or tar archive into memory, within limits.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use super::listing::MAX_FILE_BYTES;
use super::path::{path_text, split_path};
use super::{Error, attributes};
use crate::{config, language};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ArchiveFormat {
    Zip,
    Tar,
    Gzip,
    Bzip2,
    Xz,
}

const EXTENSIONS: &[(&str, ArchiveFormat)] = &[
    (".zip", ArchiveFormat::Zip),
    (".jar", ArchiveFormat::Zip),
    (".whl", ArchiveFormat::Zip),
    (".tar", ArchiveFormat::Tar),
    (".tar.gz", ArchiveFormat::Gzip),
    (".tgz", ArchiveFormat::Gzip),
    (".crate", ArchiveFormat::Gzip),
    (".tar.bz2", ArchiveFormat::Bzip2),
    (".tbz2", ArchiveFormat::Bzip2),
    (".tar.xz", ArchiveFormat::Xz),
    (".txz", ArchiveFormat::Xz),
];

/// An archive's name without its extension, and its format.
pub(super) fn recognise(name: &str) -> Option<(&str, ArchiveFormat)> {
    EXTENSIONS.iter().find_map(|(extension, format)| {
        let (stem, end) = name.split_at_checked(name.len().checked_sub(extension.len())?)?;
        end.eq_ignore_ascii_case(extension).then_some((stem, *format))
    })
}

/// What one archive may hold.
#[derive(Clone, Copy)]
struct Limits {
    entries: u64,
    /// All entries, unpacked.
    bytes: u64,
    /// The entries that are held in memory.
    source_bytes: u64,
}

const LIMITS: Limits = Limits { entries: 1_000_000, bytes: 8 << 30, source_bytes: 2 << 30 };
/// Room for a tar entry's headers, long names and padding.
const HEADER_BYTES: u64 = 1 << 20;
const XZ_MEMORY_KIB: u32 = 256 << 10;

/// Source, attribute and settings files by path. A file over the size limit has no bytes.
pub(super) type Files = BTreeMap<String, Option<Vec<u8>>>;

/// Reads an archive. A top folder that holds everything is dropped from the paths.
pub(super) fn read(path: &Path, format: ArchiveFormat) -> Result<Files, Error> {
    let file = BufReader::with_capacity(1 << 16, File::open(path).map_err(Error::io(path))?);
    unpack(file, format, LIMITS).map_err(|cause| Error::Archive { path: path.into(), cause })
}

fn unpack(file: impl io::BufRead + io::Seek, format: ArchiveFormat, limits: Limits) -> io::Result<Files> {
    let mut collector = Collector {
        limits,
        used: Limits { entries: 0, bytes: 0, source_bytes: 0 },
        top: TopFolders::Unseen,
        files: Files::new(),
    };
    match format {
        ArchiveFormat::Zip => collector.zip(file),
        ArchiveFormat::Tar => collector.tar(file),
        ArchiveFormat::Gzip => collector.tar(flate2::bufread::MultiGzDecoder::new(file)),
        ArchiveFormat::Bzip2 => collector.tar(bzip2::bufread::MultiBzDecoder::new(file)),
        ArchiveFormat::Xz => collector.tar(lzma_rust2::XzReader::new_mem_limit(file, true, XZ_MEMORY_KIB)),
    }?;
    let strip = if let TopFolders::One(top) = &collector.top { top.len() + 1 } else { 0 };
    Ok(collector.files.into_iter().map(|(path, bytes)| (path[strip..].to_owned(), bytes)).collect())
}

/// The top folders of the files seen so far.
enum TopFolders {
    Unseen,
    One(String),
    Several,
}

struct Collector {
    limits: Limits,
    used: Limits,
    top: TopFolders,
    files: Files,
}

impl Collector {
    fn zip(&mut self, file: impl Read + io::Seek) -> io::Result<()> {
        let mut archive = zip::ZipArchive::new(file)?;
        for position in 0..archive.len() {
            let header = archive.by_index_raw(position)?;
            let (name, size, regular) = (header.name_raw().to_vec(), header.size(), header.is_file());
            drop(header);
            if let Some(path) = self.admit(&name, size, regular)? {
                self.keep(path, size, archive.by_index(position)?)?;
            }
        }
        Ok(())
    }

    fn tar(&mut self, stream: impl Read) -> io::Result<()> {
        let allowance = Cell::new(HEADER_BYTES);
        let mut archive = tar::Archive::new(LimitedReader { stream, allowance: &allowance });
        for entry in archive.entries()? {
            let entry = entry?;
            let size = entry.size();
            allowance.set(size.saturating_add(HEADER_BYTES));
            if let Some(path) =
                self.admit(&entry.path_bytes(), size, entry.header().entry_type().is_file())?
            {
                self.keep(path, size, entry)?;
            }
        }
        // A compressed stream's checksum comes after the last entry.
        let trailer = io::copy(&mut archive.into_inner().stream.take(HEADER_BYTES), &mut io::sink())?;
        // Of the two empty blocks that end an archive, the tar reader has taken only the first.
        if trailer == 0 { Err(io::Error::other("it ends too early")) } else { Ok(()) }
    }

    /// Counts an entry against the limits, and gives its path if its bytes are needed.
    fn admit(&mut self, name: &[u8], size: u64, regular: bool) -> io::Result<Option<String>> {
        let Limits { entries, bytes, .. } = self.limits;
        spend(&mut self.used.entries, 1, entries, || format!("it has over {entries} entries"))?;
        spend(&mut self.used.bytes, size, bytes, || format!("it unpacks to over {} GiB", bytes >> 30))?;
        let Some(path) = inner_path(name).filter(|_| regular) else { return Ok(None) };
        match (&self.top, path.split_once('/')) {
            (TopFolders::Unseen, Some((top, _))) => self.top = TopFolders::One(top.into()),
            (TopFolders::One(known), Some((top, _))) if known == top => {}
            _ => self.top = TopFolders::Several,
        }
        let (folder, name) = split_path(&path);
        let needed = language::for_path(name).is_some()
            || attributes::holds_rules(folder, name, |_| true)
            || name == config::FILE_NAME;
        if needed && size > MAX_FILE_BYTES {
            self.files.insert(path, None);
            return Ok(None);
        }
        Ok(needed.then_some(path))
    }

    fn keep(&mut self, path: String, size: u64, content: impl Read) -> io::Result<()> {
        let limit = self.limits.source_bytes;
        let held = size + path.len() as u64;
        spend(&mut self.used.source_bytes, held, limit, || {
            format!("it holds over {} GiB of source", limit >> 30)
        })?;
        let mut bytes = Vec::with_capacity(size as usize);
        if content.take(size + 1).read_to_end(&mut bytes)? as u64 != size {
            return Err(io::Error::other(format!("{path} does not have the size that its header states")));
        }
        self.files.insert(path, Some(bytes));
        Ok(())
    }
}

fn spend(used: &mut u64, amount: u64, limit: u64, excess: impl Fn() -> String) -> io::Result<()> {
    *used = used.saturating_add(amount);
    if *used > limit { Err(io::Error::other(format!("{}, which is the limit", excess()))) } else { Ok(()) }
}

/// An entry's path from the archive's root. There is none for a name that climbs out, nor for the
/// metadata that macOS adds.
fn inner_path(name: &[u8]) -> Option<String> {
    let name = path_text(name);
    let parts: Vec<_> = name.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
    let unwanted = |part: &&str| matches!(*part, ".." | "__MACOSX" | ".DS_Store") || part.starts_with("._");
    (!parts.is_empty() && !parts.iter().any(unwanted)).then(|| parts.join("/"))
}

/// Stops a tar stream that goes on past its allowance. The tar reader holds long names in memory,
/// whatever their size.
struct LimitedReader<'a, R> {
    stream: R,
    allowance: &'a Cell<u64>,
}

impl<R: Read> Read for LimitedReader<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.stream.read(buffer)?;
        let left = self.allowance.get().checked_sub(count as u64);
        self.allowance.set(left.ok_or_else(|| io::Error::other("an entry's header is over 1 MiB"))?);
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Cursor, Write};

    use zip::write::SimpleFileOptions;

    use super::*;

    type Entries<'a> = &'a [(&'a str, &'a str)];

    /// Content that starts with `->` makes a link.
    fn tar(entries: Entries<'_>) -> Vec<u8> {
        let mut builder = tar::Builder::new(Vec::new());
        for (name, content) in entries {
            let mut header = tar::Header::new_gnu();
            header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
            if content.starts_with("->") {
                header.set_entry_type(tar::EntryType::Symlink);
            }
            header.set_size(content.len() as u64);
            header.set_cksum();
            builder.append(&header, content.as_bytes()).unwrap();
        }
        builder.into_inner().unwrap()
    }

    fn pack(format: ArchiveFormat, entries: Entries<'_>) -> Vec<u8> {
        let mut out = Cursor::new(Vec::new());
        let tar = tar(entries);
        match format {
            ArchiveFormat::Tar => return tar,
            ArchiveFormat::Gzip => {
                flate2::write::GzEncoder::new(&mut out, Default::default()).write_all(&tar).unwrap()
            }
            ArchiveFormat::Bzip2 => {
                bzip2::write::BzEncoder::new(&mut out, Default::default()).write_all(&tar).unwrap()
            }
            ArchiveFormat::Xz => {
                let mut writer =
                    lzma_rust2::XzWriter::new(&mut out, lzma_rust2::XzOptions::with_preset(0)).unwrap();
                writer.write_all(&tar).unwrap();
                writer.finish().unwrap();
            }
            ArchiveFormat::Zip => {
                let mut writer = zip::ZipWriter::new(&mut out);
                for (name, content) in entries {
                    if let Some(target) = content.strip_prefix("->") {
                        writer.add_symlink(*name, target, SimpleFileOptions::default()).unwrap();
                    } else {
                        writer.start_file(*name, SimpleFileOptions::default()).unwrap();
                        writer.write_all(content.as_bytes()).unwrap();
                    }
                }
                writer.finish().unwrap();
            }
        }
        out.into_inner()
    }

    fn paths(format: ArchiveFormat, entries: Entries<'_>, limits: Limits) -> io::Result<Vec<String>> {
        Ok(unpack(Cursor::new(pack(format, entries)), format, limits)?.into_keys().collect())
    }

    const FORMATS: [ArchiveFormat; 5] = [
        ArchiveFormat::Zip,
        ArchiveFormat::Tar,
        ArchiveFormat::Gzip,
        ArchiveFormat::Bzip2,
        ArchiveFormat::Xz,
    ];

    #[test]
    fn every_format_gives_its_source_without_the_top_folder() {
        let entries = [("./t-1/README", "hi"), ("./t-1/src/a.c", "int a;"), ("__MACOSX/t-1/._a.c", "x")];
        for format in FORMATS {
            let files = unpack(Cursor::new(pack(format, &entries)), format, LIMITS).unwrap();
            assert_eq!(files, Files::from([("src/a.c".into(), Some(b"int a;".to_vec()))]), "{format:?}");
        }
        assert_eq!(
            paths(ArchiveFormat::Zip, &[("README", ""), ("src/a.c", "")], LIMITS).unwrap(),
            ["src/a.c"]
        );
    }

    #[test]
    fn no_entry_reaches_outside() {
        let entries =
            [("../up.c", "a"), ("x/../../up.c", "a"), ("/abs/a.c", "a"), ("link.c", "->b.c"), ("b.c", "b")];
        for format in [ArchiveFormat::Zip, ArchiveFormat::Tar] {
            assert_eq!(paths(format, &entries, LIMITS).unwrap(), ["abs/a.c", "b.c"], "{format:?}");
        }
    }

    #[test]
    fn an_archive_past_a_limit_is_refused() {
        let entries = [("a.c", "0123456789"), ("b.bin", "0123456789"), ("c.c", "0123456789")];
        for format in [ArchiveFormat::Zip, ArchiveFormat::Gzip] {
            let message = |limits| paths(format, &entries, limits).unwrap_err().to_string();
            assert!(message(Limits { entries: 2, ..LIMITS }).contains("over 2 entries"));
            assert!(message(Limits { bytes: 29, ..LIMITS }).contains("unpacks to over"));
            assert!(message(Limits { source_bytes: 19, ..LIMITS }).contains("of source"));
        }
    }

    #[test]
    fn an_endless_name_is_refused() {
        let mut builder = tar::Builder::new(Vec::new());
        builder.append_data(&mut tar::Header::new_gnu(), "n".repeat(2 << 20), io::empty()).unwrap();
        let error =
            unpack(Cursor::new(builder.into_inner().unwrap()), ArchiveFormat::Tar, LIMITS).unwrap_err();
        assert!(error.to_string().contains("header is over"), "{error}");
    }

    #[test]
    fn a_truncated_archive_is_an_error_and_not_a_smaller_release() {
        let long = "int a;\n".repeat(2000);
        for format in FORMATS {
            let whole = pack(format, &[("a.c", &long), ("b.c", &long)]);
            for length in [0, whole.len() / 2] {
                assert!(
                    unpack(Cursor::new(&whole[..length]), format, LIMITS).is_err(),
                    "{format:?} {length}"
                );
            }
        }
    }
}
