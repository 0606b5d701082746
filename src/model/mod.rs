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
    Span, SyntaxCounts, TokenSlice, Tokens,
};
pub use finding::{EditKind, Finding, Level, Line, MissedFix, Moment, Patch, Role, Splice, passes, stories};
pub use history::{
    Change, CloneType, Edit, EditMark, Group, History, LeftOut, Member, Metrics, Pattern, Reach, ReleaseInfo,
    ReleaseRecord, Skipped, Step, Tally,
};
pub use id::{BlobId, Digest, FindingId, GenealogyId, LineageId, token_id};
pub use upstream::{CommitState, UpstreamCommit};
