//! What the analyses yield: histories with their groups and steps, findings, and their ids.

// Every stage also shares the private part: source code as tokens, and snapshots of it.

mod activity;
mod code;
mod finding;
mod history;
mod id;
mod upstream;

pub use code::Place;
pub use finding::{EditKind, Finding, Level, Line, Moment, Patch, Role, Splice};
pub use history::{
    CloneType, CopyChange, CopyEdit, Group, History, LeftOut, Member, Pattern, Reach, ReleaseInfo,
    ReleaseRecord, Skipped, Step, Tally,
};
pub use id::{BlobId, FindingId, GenealogyId, LineageId};
pub use upstream::{CommitState, UpstreamCommit};

pub(crate) use activity::{Activity, CommitActivity, FileActivity};
pub(crate) use code::{
    Control, Fragment, FragmentKind, FragmentRef, Kind, LanguageId, ParsedFile, Snapshot, SourceFile, Span,
    SyntaxCounts, TokenSlice, Tokens,
};
pub(crate) use finding::{passes, stories};
pub(crate) use history::{EditMark, Metrics, MissedFix};
pub(crate) use id::{Digest, token_id};
