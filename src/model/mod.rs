//! The vocabulary that every stage shares: ids, source code as tokens, snapshots and histories.

mod activity;
mod code;
mod finding;
mod history;
mod id;
mod upstream;

pub use activity::{Activity, CommitActivity, FileActivity};
pub use code::{
    Control, Fragment, FragmentKind, FragmentRef, Kind, LanguageId, ParsedFile, Place, Snapshot, SourceFile,
    Span, TokenSlice, Tokens,
};
pub use finding::{EditKind, Finding, Level, Line, Moment, Patch, Role, Splice};
pub use history::{
    CloneType, CopyChange, CopyEdit, EditMark, Group, History, LeftOut, Member, Metrics, MissedFix, Pattern,
    Reach, ReleaseInfo, ReleaseRecord, Skipped, Step, Tally,
};
pub use id::{BlobId, FindingId, GenealogyId, LineageId};
pub use upstream::{CommitState, UpstreamCommit};

pub(crate) use code::SyntaxCounts;
pub(crate) use finding::{passes, stories};
pub(crate) use id::{Digest, token_id};
