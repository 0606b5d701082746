//! Lists the index and the working tree. A file has the id that it would have in a commit, and only
//! files that differ from the index are read.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use git2::{
    AttrCheckFlags, AttrValue, DiffOptions, Index, IndexEntryExtendedFlag, ObjectType, Oid, Repository,
};

use super::environment;
use super::objects::{self, Objects};
use crate::config::Settings;
use crate::language;
use crate::source::attributes::Attributes;
use crate::source::exclude::Filter;
use crate::source::listing::Locator;
use crate::source::path::path_text;
use crate::source::{Entry, Error, Listing, folder};

enum Content {
    Staged(Oid),
    /// It differs from what is staged, if anything is. The path is relative.
    OnDisk(PathBuf, Option<Oid>),
}

/// Lists the working tree at `root`, or the index where there is no `root`.
pub(super) fn list(
    repository: &Repository,
    index: &Index,
    root: Option<&Path>,
    settings: &Settings,
) -> Result<Listing, Error> {
    let objects = Objects::of(repository)?;
    let mut files = staged(index);
    let is_unmerged =
        |entry: &git2::IndexEntry| stage(entry) != 0 && language::for_path(&path_text(&entry.path)).is_some();
    if let Some(entry) = index.iter().find(is_unmerged) {
        return Err(Error::Unmerged(path_text(&entry.path)));
    }
    if let Some(root) = root {
        overlay(repository, index, root, &mut files)?;
    }
    let root = root.unwrap_or(Path::new(""));

    let attributes = Attributes::of(files.iter(), |path, content| match content {
        Content::Staged(id) => objects.blob(*id, path).ok(),
        Content::OnDisk(file, _) => folder::read_file(&root.join(file)).ok(),
    });
    let filter = Filter { settings, attributes: &attributes };

    let mut listing = Listing::default();
    for (path, content) in &files {
        let Some(wanted) = filter.admit(path, &mut listing.left_out) else { continue };
        listing.add(
            path,
            match content {
                Content::Staged(id) => {
                    (!objects.is_oversized(*id)).then(|| objects::entry(path, wanted, *id))
                }
                Content::OnDisk(file, staged) => match folder::read_within_limit(&root.join(file))? {
                    Some(bytes) => {
                        let mut bytes = as_staged(repository, file, bytes)?;
                        let staged_has_crlf = || {
                            staged
                                .and_then(|id| objects.blob(id, path).ok())
                                .is_some_and(|old| old.contains_str("\r\n"))
                        };
                        if bytes.contains_str("\r\n")
                            && normalises(repository, file, &bytes, staged_has_crlf)?
                        {
                            bytes = bytes.replace("\r\n", "\n");
                        }
                        let id = Oid::hash_object_ext(ObjectType::Blob, &bytes, repository.object_format())?;
                        Some(Entry::new(path, wanted, objects::blob_id(id), Locator::Memory(bytes.into())))
                    }
                    None => None,
                },
            },
        );
    }
    Ok(listing)
}

/// Not 0 for one side of a conflict.
fn stage(entry: &git2::IndexEntry) -> u16 {
    (entry.flags >> 12) & 3
}

/// The index's regular files.
fn staged(index: &Index) -> BTreeMap<String, Content> {
    index
        .iter()
        .filter(|entry| entry.mode >> 12 == 0o10 && stage(entry) == 0)
        .map(|entry| (path_text(&entry.path), Content::Staged(entry.id)))
        .collect()
}

/// Replaces what is staged with what is on disk, wherever they differ.
fn overlay(
    repository: &Repository,
    index: &Index,
    root: &Path,
    files: &mut BTreeMap<String, Content>,
) -> Result<(), Error> {
    let mut options = DiffOptions::new();
    options
        .include_untracked(true)
        .recurse_untracked_dirs(true)
        .include_typechange(true)
        .ignore_submodules(true);
    for delta in repository.diff_index_to_workdir(Some(index), Some(&mut options))?.deltas() {
        let (Some(name), Some(file)) = (delta.new_file().path_bytes(), delta.new_file().path()) else {
            continue;
        };
        let path = path_text(name);
        // A file that cannot be looked at is not a deleted file.
        if let Err(cause) = root.join(file).symlink_metadata()
            && cause.kind() == std::io::ErrorKind::PermissionDenied
        {
            return Err(Error::Io { path: root.join(file), cause });
        }
        if folder::is_regular(&root.join(file)) {
            let staged = Some(delta.old_file().id()).filter(|id| !id.is_zero());
            files.insert(path, Content::OnDisk(file.into(), staged));
        } else if !index.get_path(file, 0).is_some_and(|entry| is_sparse(entry.flags_extended)) {
            files.remove(&path);
        }
    }
    Ok(())
}

/// A sparse checkout leaves files off the disk without deleting them.
fn is_sparse(flags: u16) -> bool {
    IndexEntryExtendedFlag::from_bits_truncate(flags).is_skip_worktree()
}

/// A file's bytes in UTF-8, if its attributes say that the working tree has it in another encoding.
fn as_staged(repository: &Repository, file: &Path, bytes: Vec<u8>) -> Result<Vec<u8>, Error> {
    let label = repository.get_attr_bytes(file, "working-tree-encoding", AttrCheckFlags::FILE_THEN_INDEX)?;
    let AttrValue::String(label) = AttrValue::from_bytes(label) else { return Ok(bytes) };
    let encoding = encoding_rs::Encoding::for_label(label.trim_end_matches("-BOM").as_bytes());
    let encoding = encoding.ok_or_else(|| Error::Encoding { path: file.into(), label: label.into() })?;
    Ok(encoding.decode(&bytes).0.into_owned().into_bytes())
}

/// Whether git would turn this file's CRLF into LF on adding it, as gitattributes(5) lays down.
fn normalises(
    repository: &Repository,
    file: &Path,
    bytes: &[u8],
    staged_has_crlf: impl Fn() -> bool,
) -> Result<bool, Error> {
    let attribute = |name| {
        repository.get_attr_bytes(file, name, AttrCheckFlags::FILE_THEN_INDEX).map(AttrValue::from_bytes)
    };
    let automatic = match attribute("text")? {
        AttrValue::True => return Ok(true),
        AttrValue::False => return Ok(false),
        AttrValue::String("auto") => true,
        _ if attribute("eol")? != AttrValue::Unspecified => return Ok(true),
        _ => {
            let setting = environment::values("core.autocrlf")
                .last()
                .or(repository.config()?.get_string("core.autocrlf").ok());
            setting.is_some_and(|value| value == "input" || git2::Config::parse_bool(value).unwrap_or(false))
        }
    };
    Ok(automatic && !bytes.contains(&0) && !staged_has_crlf())
}
