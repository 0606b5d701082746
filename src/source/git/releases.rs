//! Plans a repository's releases: from its tags, or else from samples of its history.

use git2::{ErrorCode, ObjectType, Oid, Repository};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use rustc_hash::FxHashMap;

use super::graph::CommitGraph;
use super::repository::{Git, commit_tree};
use crate::config::Settings;
use crate::model::Digest;
use crate::source::error::UNSHALLOW;
use crate::source::path::path_text;
use crate::source::tags::{self, Ancestry, Tag};
use crate::source::{Error, Plan, Release, ReleaseKind, SetAside};

/// The revision that the releases lead up to.
#[derive(Clone, Copy)]
pub(super) struct Tip<'a> {
    pub commit: Oid,
    /// As the user gave it. If it is a tag, it decides which product is followed.
    pub name: &'a str,
    /// Whether releases that came later are left out.
    pub is_last: bool,
}

impl Git {
    pub fn plan(&self, settings: &Settings) -> Result<Plan, Error> {
        let mut plan = self.plan_to(self.tip(settings)?, settings)?;
        let any = |kind| plan.releases.iter().any(|release| release.kind == kind);
        let notice = match plan.releases.len() {
            _ if self.shallow => format!("this is a shallow clone, so releases and history may be missing; {UNSHALLOW}"),
            0 => "the repository has no commits yet, so there is nothing to analyse".into(),
            1 if any(ReleaseKind::Tag) => "there is only one release, so there is no history to follow".into(),
            1 => "no tag names a release and the history is too short to sample, so there is only the tip".into(),
            _ if any(ReleaseKind::Sample) => {
                "no tag names a release, so the history is sampled at calendar dates; `--tags GLOB` chooses tags".into()
            }
            _ => return Ok(plan),
        };
        plan.notices.push(notice);
        Ok(plan)
    }

    pub fn plan_key(&self, settings: &Settings) -> Result<u64, Error> {
        let mut digest = Digest::default().bytes(env!("CARGO_PKG_VERSION")).bytes(self.shallow_boundary()?);
        if let Some(tip) = self.tip(settings)? {
            digest = digest.bytes(tip.commit).bytes(tip.name).number(tip.is_last.into());
        }
        digest = settings.tags.patterns().iter().fold(digest, Digest::bytes);
        Ok(self
            .tag_targets()?
            .iter()
            .fold(digest, |digest, (name, id)| digest.bytes(name).bytes(id))
            .finish())
    }

    fn tip<'a>(&self, settings: &'a Settings) -> Result<Option<Tip<'a>>, Error> {
        Ok(match &settings.until {
            Some(name) => Some(Tip { commit: self.resolve(name)?, name, is_last: true }),
            None => self.head()?.map(|commit| Tip { commit, name: "HEAD", is_last: false }),
        })
    }

    /// Every tag and the object that it names, by name.
    fn tag_targets(&self) -> Result<Vec<(String, Oid)>, Error> {
        self.with(|repository| {
            let mut targets = Vec::new();
            for reference in repository.references_glob("refs/tags/*")? {
                let reference = reference?;
                let name = reference.name_bytes().strip_prefix(b"refs/tags/").map(path_text);
                let target = reference.target_peel().or(reference.target());
                targets.extend(name.zip(target.or_else(|| reference.resolve().ok()?.target())));
            }
            targets.sort();
            Ok(targets)
        })
    }

    /// The tag that a revision is, if it is one, without `refs/tags/`.
    fn tag_named(&self, rev: &str) -> Option<String> {
        let name = |repository: &Repository| {
            let reference = repository.resolve_reference_from_short_name(rev).ok()?;
            reference.name_bytes().strip_prefix(b"refs/tags/").map(path_text)
        };
        self.with(|repository| Ok(name(repository))).ok()?
    }

    /// The tags whose names allow them to be releases, with their commits.
    fn candidates(
        &self,
        settings: &Settings,
        set_aside: &mut Vec<SetAside>,
    ) -> Result<Vec<(String, Oid)>, Error> {
        let targets = self.tag_targets()?;
        let patterns = settings.tags.patterns();
        if !patterns.is_empty() && !targets.iter().any(|(name, _)| settings.tags.matches(name)) {
            let patterns = patterns.join("`, `");
            return Err(match self.shallow {
                true => Error::Shallow(format!("any tag that matches `{patterns}`")),
                false => Error::NoTagMatches(patterns),
            });
        }
        self.with(|repository| {
            let mut candidates = Vec::new();
            for (name, target) in targets {
                let objection = match patterns {
                    [] => tags::objection(&name),
                    _ => (!settings.tags.matches(&name)).then_some("not matched by --tags"),
                };
                let reason = match objection {
                    Some(reason) => reason,
                    None => match repository
                        .find_object(target, None)
                        .and_then(|object| object.peel(ObjectType::Commit))
                    {
                        Ok(commit) => {
                            candidates.push((name, commit.id()));
                            continue;
                        }
                        Err(error) if error.code() == ErrorCode::NotFound => "its commit is missing",
                        Err(error) if matches!(error.code(), ErrorCode::Peel | ErrorCode::InvalidSpec) => {
                            "not on a commit"
                        }
                        Err(error) => return Err(error.into()),
                    },
                };
                set_aside.push(SetAside { name, reason: reason.into() });
            }
            Ok(candidates)
        })
    }

    /// The plan for a given tip, without notices.
    pub(super) fn plan_to(&self, tip: Option<Tip<'_>>, settings: &Settings) -> Result<Plan, Error> {
        let mut set_aside = Vec::new();
        let candidates = self.candidates(settings, &mut set_aside)?;
        let heads = candidates.iter().map(|(_, id)| *id).chain(tip.map(|tip| tip.commit));
        let graph = self.graph(heads.clone())?;
        let mut nodes: Vec<_> = heads.filter_map(|id| graph.node(id)).collect();
        nodes.sort_unstable();
        nodes.dedup();
        let positions: FxHashMap<_, _> = nodes.iter().map(|node| graph.id(*node)).zip(0..).collect();
        let mut history = TagHistory { ancestry: graph.ancestry(&nodes), graph, nodes };

        let tags = candidates.into_iter().map(|(name, id)| Tag { name, commit: positions[&id] }).collect();
        let tip = tip.map(|tip| (tip, positions[&tip.commit]));
        let tip_tag = tip.and_then(|(tip, commit)| Some(Tag { name: self.tag_named(tip.name)?, commit }));
        let mut tags = match settings.tags.patterns() {
            [] => tags::choose(tags, tip_tag.as_ref(), &history.ancestry, &mut set_aside),
            _ => tags::take_all(tags, &history.ancestry, &mut set_aside),
        };
        tags::correct_dates(&tags, &mut history.ancestry);
        if let Some((tip, at)) = tip.filter(|(tip, _)| tip.is_last) {
            let later = tags.extract_if(.., |tag| !history.ancestry.precedes(tag.commit, at));
            set_aside.extend(
                later.map(|tag| SetAside { name: tag.name, reason: format!("later than {}", tip.name) }),
            );
        }
        set_aside.sort();

        let releases = history.releases(&tags, tip);
        let tip = tip.map(|(tip, _)| commit_tree(tip.commit));
        // Where HEAD's branch has no commits, the latest release stands in for it.
        let tip = releases
            .iter()
            .position(|release| Some(&release.tree) == tip.as_ref())
            .or(releases.len().checked_sub(1));
        Ok(Plan { releases, tip, set_aside, notices: Vec::new() })
    }
}

/// The graph, and the ancestry of the commits that are tagged or the tip.
struct TagHistory {
    graph: CommitGraph,
    /// Each commit's node, by its position in `ancestry`.
    nodes: Vec<usize>,
    ancestry: Ancestry,
}

impl TagHistory {
    /// The releases for `tags`, which are in version order, and for the tip at its position.
    fn releases(&self, tags: &[Tag], tip: Option<(Tip<'_>, usize)>) -> Vec<Release> {
        let mut releases = Vec::new();
        let mut add = |name: &str, node: usize, kind, predecessor| {
            let id = self.graph.id(node).to_string();
            releases.push(Release {
                name: name.into(),
                commit: Some(id.clone()),
                date: Some(self.graph.time(node)),
                predecessor,
                kind,
                version: releases.len(),
                tree: commit_tree(self.graph.id(node)),
                content: id,
            });
        };
        for (rank, tag) in tags.iter().enumerate() {
            let predecessor =
                tags[..rank].iter().rposition(|lower| self.ancestry.precedes(lower.commit, tag.commit));
            add(&tag.name, self.nodes[tag.commit], ReleaseKind::Tag, predecessor);
        }
        if let Some((tip, at)) = tip.filter(|(_, at)| tags.iter().all(|tag| tag.commit != *at)) {
            let predecessor = if tags.is_empty() {
                let samples = samples(&self.graph, self.nodes[at]);
                for (position, (date, node)) in samples.iter().enumerate() {
                    add(&date.to_string(), *node, ReleaseKind::Sample, position.checked_sub(1));
                }
                samples.len().checked_sub(1)
            } else {
                self.tip_predecessor(tags, at)
            };
            add(tip.name, self.nodes[at], ReleaseKind::Tip, predecessor);
        }
        let dates = tags.iter().map(|tag| Some(self.ancestry.dates[tag.commit]));
        let dates = dates.chain(releases[tags.len()..].iter().map(|release| release.date)).collect();
        by_date(releases, dates)
    }

    /// The earlier release whose merge base with the tip is newest, and of those the highest version.
    fn tip_predecessor(&self, tags: &[Tag], tip: usize) -> Option<usize> {
        let ages = self.graph.merge_base_ages(self.nodes[tip]);
        // A maintenance release that was merged upwards has the newest merge base, but the tip does
        // not follow it when it also descends from a higher version.
        let lowest = tags.iter().rposition(|tag| self.ancestry.is_ancestor(tag.commit, tip)).unwrap_or(0);
        (lowest..tags.len())
            .filter(|rank| self.ancestry.precedes(tags[*rank].commit, tip))
            .max_by_key(|rank| (ages[self.nodes[tags[*rank].commit]], *rank))
    }
}

/// Reorders releases from version order to date order, keeping each after its predecessor.
fn by_date(mut releases: Vec<Release>, mut dates: Vec<Option<i64>>) -> Vec<Release> {
    for release in &releases {
        dates[release.version] = dates[release.version].max(release.predecessor.and_then(|rank| dates[rank]));
    }
    releases.sort_by_key(|release| (dates[release.version], release.version));
    let mut positions = vec![0; releases.len()];
    for (position, release) in releases.iter().enumerate() {
        positions[release.version] = position;
    }
    for release in &mut releases {
        release.predecessor = release.predecessor.map(|rank| positions[rank]);
    }
    releases
}

/// The last first-parent commit of each period that has ended, oldest first, with its day.
fn samples(graph: &CommitGraph, tip: usize) -> Vec<(Date, usize)> {
    let mut line: Vec<_> = graph.first_parents(tip).collect();
    line.reverse();
    let mut day = Date::MIN;
    let days: Vec<_> = line
        .into_iter()
        .map(|node| {
            let time = Timestamp::from_second(graph.time(node)).unwrap_or_default();
            day = day.max(TimeZone::UTC.to_datetime(time).date());
            (day, node)
        })
        .collect();
    let ends_period = |pair: &&[(Date, usize)]| period(days[0].0, pair[0].0) != period(days[0].0, pair[1].0);
    days.windows(2).filter(ends_period).map(|pair| pair[0]).collect()
}

/// The month and week in which `day`'s period starts. Periods are weeks in a history's first three
/// months, months in its first three calendar years, and quarters after that. They depend on its
/// `first` day alone, so new commits move no sample.
fn period(first: Date, day: Date) -> (i32, i8) {
    let month = |date: Date| i32::from(date.year()) * 12 + i32::from(date.month()) - 1;
    if month(day) - month(first) < 3 {
        (month(day), ((day.day() - 1) / 7).min(3))
    } else if day.year() - first.year() < 3 {
        (month(day), 0)
    } else {
        (month(day) / 3 * 3, 0)
    }
}
