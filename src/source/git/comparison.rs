//! Chooses the two trees that `check` compares.

use git2::{ErrorCode, Oid};

use super::releases::Tip;
use super::repository::{Git, commit_tree};
use crate::config::Settings;
use crate::source::{Error, ReleaseKind, Tree};

/// Where a project without releases has its main line, in order of preference.
const MAIN_BRANCHES: &[&str] = &["origin/HEAD", "origin/main", "origin/master", "main", "master"];

/// A change: from `base` to `target`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comparison {
    /// The code before; [`Tree::Empty`] where nothing came before.
    pub base: Tree,
    /// The code after.
    pub target: Tree,
    /// `base`, for display.
    pub base_name: String,
    /// `target`, for display.
    pub target_name: String,
    /// What the user should know about the choice of `base`.
    pub notices: Vec<String>,
}

/// A base and its name.
type Base = (Tree, String);

fn nothing() -> Base {
    (Tree::Empty, "nothing".into())
}

impl Git {
    pub fn comparison(
        &self,
        rev: Option<&str>,
        base: Option<&str>,
        staged: bool,
        settings: &Settings,
    ) -> Result<Comparison, Error> {
        let (target, target_name) = match (rev, &self.work_dir) {
            (Some(rev), _) => (self.revision(rev)?, rev),
            (None, None) if staged => return Err(Error::Bare),
            (None, None) => (self.head()?.map_or(Tree::Empty, commit_tree), "HEAD"),
            (None, Some(_)) if staged => (Tree::Index, "staged changes"),
            (None, Some(_)) => (Tree::WorkingTree, "working tree"),
        };
        let mut notices = Vec::new();
        let (base, base_name) = match (base, self.commit_of(&target)?) {
            (Some(base), commit) => (self.given_base(base, commit)?, base.into()),
            (None, None) => nothing(),
            (None, Some(head)) if target == Tree::Index => (commit_tree(head), "HEAD".into()),
            (None, Some(commit)) => {
                self.default_base(&target, target_name, commit, settings, &mut notices)?
            }
        };
        if base == Tree::Empty {
            notices.push(format!(
                "nothing comes before {target_name}, so it has no edits to check; `--base REV` names a base"
            ));
        }
        let (last, is_pending) =
            (self.last_commit(&target)?, matches!(target, Tree::Index | Tree::WorkingTree));
        if base != Tree::Empty && !is_pending && self.fork_point(&base, &target)? == last {
            let relation = if self.revision(&base_name).is_ok_and(|given| given != last) {
                "is ahead of"
            } else {
                "is the same commit as"
            };
            notices
                .push(format!("the base {base_name} {relation} {target_name}, so there is nothing to check"));
        }
        Ok(Comparison { base, target, base_name, target_name: target_name.into(), notices })
    }

    /// Where the target left a base. The base's own later edits are no part of the change.
    fn given_base(&self, name: &str, target: Option<Oid>) -> Result<Tree, Error> {
        let base = self.resolve(name)?;
        let Some(target) = target else { return Ok(commit_tree(base)) };
        match self.merge_base(base, target)? {
            None if self.shallow => {
                Err(Error::Shallow(format!("the commit where this history left `{name}`")))
            }
            fork => Ok(commit_tree(fork.unwrap_or(base))),
        }
    }

    fn default_base(
        &self,
        target: &Tree,
        name: &str,
        commit: Oid,
        settings: &Settings,
        notices: &mut Vec<String>,
    ) -> Result<Base, Error> {
        let plan = self.plan_to(Some(Tip { commit, name, is_last: true }), settings)?;
        let Some(tip) = plan.tip.map(|tip| &plan.releases[tip]) else { return Ok(nothing()) };
        // Edits on top of a release follow that release; a clean checkout of it is that release.
        if tip.kind == ReleaseKind::Tag && self.is_edited(target, commit, settings)? {
            notices.push(format!("only the uncommitted edits on top of {0} are checked; `clonefate check {0}` checks that release", tip.name));
            return Ok((tip.tree.clone(), tip.name.clone()));
        }
        let predecessor = tip
            .predecessor
            .map(|position| &plan.releases[position])
            .filter(|release| release.kind == ReleaseKind::Tag);
        if self.shallow {
            let earlier = predecessor.map(|release| self.parse_id(&release.content)).transpose()?;
            if earlier.map(|earlier| self.merge_base(earlier, commit)).transpose()?.flatten().is_none() {
                return Err(Error::Shallow("the history back to the previous release".into()));
            }
        }
        match predecessor {
            Some(release) => Ok((release.tree.clone(), release.name.clone())),
            None if tip.kind == ReleaseKind::Tag => Ok(nothing()),
            None => {
                let base = self.base_without_releases(target, commit, settings)?;
                if base.0 != Tree::Empty {
                    notices.push(format!(
                        "no earlier release is tagged, so the base is {}; `--base REV` names another",
                        base.1
                    ));
                }
                Ok(base)
            }
        }
    }

    /// Where a branch left the main line; on the main line, the last commit before the change.
    fn base_without_releases(&self, target: &Tree, commit: Oid, settings: &Settings) -> Result<Base, Error> {
        if let Some((name, main)) =
            MAIN_BRANCHES.iter().find_map(|name| Some((name, self.resolve(name).ok()?)))
            && let Some(fork) = self.merge_base(main, commit)?.filter(|fork| *fork != commit)
        {
            return Ok((commit_tree(fork), (*name).into()));
        }
        if self.is_edited(target, commit, settings)? {
            return Ok((commit_tree(commit), "HEAD".into()));
        }
        let header = self.with_objects(|objects| objects.commit(commit))?;
        Ok(header
            .parents
            .first()
            .map_or_else(nothing, |parent| (commit_tree(*parent), "the previous commit".into())))
    }

    /// Whether `target` has edited or deleted a source file of the commit that it is based on. A new file
    /// holds no edit.
    fn is_edited(&self, target: &Tree, commit: Oid, settings: &Settings) -> Result<bool, Error> {
        if *target != Tree::WorkingTree {
            return Ok(false);
        }
        let (now, then) = (self.list(target, settings)?.sorted(), self.list(&commit_tree(commit), settings)?);
        Ok(then.files.iter().any(|was| now.find(&was.path).is_none_or(|file| file.blob != was.blob)))
    }

    pub(super) fn merge_base(&self, one: Oid, other: Oid) -> Result<Option<Oid>, Error> {
        self.with(|repository| match repository.merge_base(one, other) {
            Ok(base) => Ok(Some(base)),
            Err(error) if error.code() == ErrorCode::NotFound => Ok(None),
            Err(error) => Err(error.into()),
        })
    }
}
