//! Lists the index and the working tree. A file has the id that it would have in a commit, and only
//! files that differ from the index are read.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use git2::{
    AttrCheckFlags, AttrValue, DiffOptions, Index, IndexEntryExtendedFlag, ObjectType, Oid, Repository,
};

use super::objects::{self, Objects};
use crate::config::Settings;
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
    root: Option<&Path>,
    settings: &Settings,
) -> Result<Listing, Error> {
    let index = open_index(repository)?;
    let objects = Objects::of(repository)?;
    let mut files = staged(&index);
    if let Some(root) = root {
        overlay(repository, &index, root, &mut files)?;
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
                    Some(mut bytes) => {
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

/// In a hook of `git commit -a` or `git commit PATH`, git names a temporary index.
fn open_index(repository: &Repository) -> Result<Index, Error> {
    let named = std::env::var_os("GIT_INDEX_FILE").and_then(|file| Path::new(&file).canonicalize().ok());
    let file = named.filter(|file| file.parent() == Some(repository.path()));
    let file = file.unwrap_or_else(|| repository.path().join("index"));
    Index::open_ext(&file, repository.object_format()).map_err(|error| Error::Index(error.message().into()))
}

/// The index's regular files. Of a file in conflict, our side is taken.
fn staged(index: &Index) -> BTreeMap<String, Content> {
    const OURS: u16 = 2;
    index
        .iter()
        .filter(|entry| entry.mode >> 12 == 0o10 && matches!((entry.flags >> 12) & 3, 0 | OURS))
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
            let config = repository.config()?;
            config
                .get_bool("core.autocrlf")
                .unwrap_or_else(|_| config.get_string("core.autocrlf").is_ok_and(|value| value == "input"))
        }
    };
    Ok(automatic && !bytes.contains(&0) && !staged_has_crlf())
}
