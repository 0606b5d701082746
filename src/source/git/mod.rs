//! A git repository, read through libgit2 without a checkout.

mod changes;
mod commits;
mod comparison;
mod environment;
mod graph;
mod objects;
mod releases;
mod remote;
mod repository;
mod tree;
mod worktree;

pub use changes::FileVersion;
pub use commits::{ChangedFile, Commit};
pub use comparison::Comparison;
pub(super) use repository::{Git, is_git_folder};
