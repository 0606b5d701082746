//! Chooses the tags that are releases of this product, and puts them in version order.

mod ancestry;
mod name;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use ancestry::{Ancestry, Bits};

use super::SetAside;
use name::{Stage, TagName};

/// How many tags it takes for a prefix to count as a series of releases on its own evidence.
const SERIES: usize = 3;
const NO_VERSION: &str = "no version in its name";
const OTHER_PRODUCT: &str = "another product or naming scheme";

/// A tag, and its commit's position in an [`Ancestry`].
#[derive(Clone)]
pub(super) struct Tag {
    pub name: String,
    pub commit: usize,
}

#[derive(Clone)]
struct Versioned {
    tag: Tag,
    name: TagName,
}

/// Why a tag's name alone rules it out.
pub(super) fn objection(tag: &str) -> Option<&'static str> {
    // A lone `0` marks where a history starts.
    let name = TagName::parse(tag).filter(|name| name.parts > 1 || !name.version.numbers.is_empty());
    match name.map(|name| name.version.stage) {
        None => Some(NO_VERSION),
        Some(Stage::Unfinished(_)) => Some("pre-release"),
        Some(Stage::Variant(_)) => Some("not a plain version"),
        Some(_) => None,
    }
}

/// Takes every tag, one for each commit: in version order, or by date if some tag has no version.
pub(super) fn take_all(tags: Vec<Tag>, ancestry: &Ancestry, set_aside: &mut Vec<SetAside>) -> Vec<Tag> {
    let mut named: Vec<_> = tags.into_iter().map(|tag| (TagName::parse(&tag.name), tag)).collect();
    named.sort_by_key(|(name, _)| Reverse(name.as_ref().map(|name| (name.parts, name.version.clone()))));
    let mut taken = FxHashMap::default();
    named.retain(|(_, tag)| {
        let first = taken.entry(tag.commit).or_insert_with(|| tag.name.clone());
        if *first != tag.name {
            set_aside.push(SetAside { name: tag.name.clone(), reason: format!("same commit as {first}") });
        }
        *first == tag.name
    });
    let by_version = named.iter().all(|(name, _)| name.is_some());
    named.sort_by_cached_key(|(name, tag)| {
        (name.clone().filter(|_| by_version).map(|name| name.version), ancestry.dates[tag.commit], tag.commit)
    });
    named.into_iter().map(|(_, tag)| tag).collect()
}

/// Takes the final versions of one product: the main one, unless `tip` is a tag of another.
pub(super) fn choose(
    tags: Vec<Tag>,
    tip: Option<&Tag>,
    ancestry: &Ancestry,
    set_aside: &mut Vec<SetAside>,
) -> Vec<Tag> {
    let before = set_aside.len();
    let main = choose_main(tags.clone(), ancestry, set_aside);
    let Some((tip, name)) = tip.and_then(|tip| Some((tip, TagName::parse(&tip.name)?))) else { return main };
    let has_prefix = |tag: &Tag| TagName::parse(&tag.name).is_some_and(|it| it.product == name.product);
    let is_second_name = |tag: &Tag| {
        tag.commit == tip.commit && TagName::parse(&tag.name).is_some_and(|it| it.version == name.version)
    };
    let (own, others): (Vec<_>, Vec<_>) = tags.into_iter().partition(has_prefix);
    // A bare number, as in `build-7`, is no product's version.
    if own.is_empty() || name.parts == 1 || main.iter().any(|tag| has_prefix(tag) || is_second_name(tag)) {
        return main;
    }
    set_aside.truncate(before);
    set_aside.extend(others.into_iter().map(|tag| SetAside { name: tag.name, reason: OTHER_PRODUCT.into() }));
    choose_main(own, ancestry, set_aside)
}

/// Dates each release before the higher versions that it must have preceded. A tag that was made
/// again years later is on a commit of that later day. `releases` are in version order.
pub(super) fn correct_dates(releases: &[Tag], ancestry: &mut Ancestry) {
    let versions = releases.iter().filter_map(|tag| Some((TagName::parse(&tag.name)?.version, tag.commit)));
    let versions = Vec::from_iter(versions);
    for (rank, (version, commit)) in versions.iter().enumerate().rev() {
        for (higher, later) in &versions[rank + 1..] {
            let date = ancestry.dates[*later];
            if ancestry.dates[*commit] > date
                && !ancestry.is_ancestor(*commit, *later)
                && version.must_precede(higher)
            {
                ancestry.dates[*commit] = date.saturating_sub(1);
            }
        }
    }
}

/// Takes the final versions of the main product, under every prefix that it has used.
fn choose_main(tags: Vec<Tag>, ancestry: &Ancestry, set_aside: &mut Vec<SetAside>) -> Vec<Tag> {
    let mut products: BTreeMap<String, Vec<Versioned>> = BTreeMap::new();
    for tag in tags {
        if let Some(name) = TagName::parse(&tag.name) {
            products.entry(name.product.clone()).or_default().push(Versioned { tag, name });
        }
    }
    let weights = weights(&products);
    let mut products: Vec<_> = products.into_values().collect();
    products.sort_by_cached_key(|tags| Reverse(weights[&tags[0].name.product]));

    let main = products.first().map_or(Vec::new(), |tags| tags.iter().map(|each| each.tag.commit).collect());
    let mut chooser = Chooser { ancestry, set_aside, taken: Vec::new() };
    for tags in &mut products {
        if is_bare(tags) && tags.len() < SERIES {
            chooser.drop(tags, |_| Some(NO_VERSION.into()));
        }
        chooser.drop_unfinished(tags);
        chooser.drop_unrelated(tags, &main);
    }
    // Taking one prefix can make another continue the line, so the search starts again each time.
    while let Some(next) = products.iter().position(|tags| chooser.continues(tags)) {
        chooser.take(products.remove(next));
    }
    let names = chooser.names_by_commit();
    for mut tags in products {
        chooser.drop(&mut tags, |each| {
            Some(
                names
                    .get(&each.tag.commit)
                    .map_or(OTHER_PRODUCT.into(), |name| format!("same commit as {name}")),
            )
        });
    }
    chooser.taken.into_iter().map(|each| each.tag).collect()
}

/// How likely each prefix is to be the main product's. One with real versions beats one with bare
/// numbers, which are mostly builds or tickets. Then the number of tagged commits decides. Those of
/// longer prefixes count too, as `tool-macros` does for `tool` and every prefix for the empty one, but
/// only up to four times the prefix's own.
fn weights(products: &BTreeMap<String, Vec<Versioned>>) -> FxHashMap<String, (bool, usize)> {
    let commits =
        |tags: &[Versioned]| tags.iter().map(|each| each.tag.commit).collect::<FxHashSet<_>>().len();
    let weigh = |(product, tags): (&String, &Vec<Versioned>)| {
        let extensions =
            products.range(product.clone()..).take_while(|(other, _)| other.starts_with(product));
        let all: usize = extensions.map(|(_, tags)| commits(tags)).sum();
        // Ties go to the shorter prefix, which sorts first.
        (product.clone(), (!is_bare(tags), all.min(4 * commits(tags))))
    };
    products.iter().map(weigh).collect()
}

/// Whether the tags are a word and one number each, as `build-7` is.
fn is_bare(tags: &[Versioned]) -> bool {
    tags.iter().all(|each| each.name.parts == 1 && !each.name.product.is_empty())
}

struct Chooser<'a> {
    ancestry: &'a Ancestry,
    set_aside: &'a mut Vec<SetAside>,
    /// In version order, with distinct versions and commits.
    taken: Vec<Versioned>,
}

impl Chooser<'_> {
    /// Sets aside the tags for which there is a reason.
    fn drop(&mut self, tags: &mut Vec<Versioned>, mut reason: impl FnMut(&Versioned) -> Option<String>) {
        tags.retain(|each| {
            let Some(reason) = reason(each) else { return true };
            self.set_aside.push(SetAside { name: each.tag.name.clone(), reason });
            false
        });
    }

    fn names_by_commit(&self) -> FxHashMap<usize, String> {
        self.taken.iter().map(|each| (each.tag.commit, each.tag.name.clone())).collect()
    }

    /// Sets aside `1.0b` and `1.0-1` as pre-releases if `1.0` came after them. Without a `1.0`, the endings
    /// `a` and `b` mean alpha and beta, unless the product also uses later letters, as OpenSSL does.
    fn drop_unfinished(&mut self, tags: &mut Vec<Versioned>) {
        let finals = tags.iter().filter(|each| each.name.version.stage == Stage::Final);
        let finals: FxHashMap<_, _> =
            finals.map(|each| (each.name.version.numbers.clone(), each.tag.commit)).collect();
        let is_late_letter = |stage: &Stage| matches!(stage, Stage::Letter(letter) if letter.as_str() > "b");
        let counts_in_letters = tags.iter().any(|each| is_late_letter(&each.name.version.stage));
        let ancestry = self.ancestry;
        self.drop(tags, |each| {
            let unfinished = match (&each.name.version.stage, finals.get(&each.name.version.numbers)) {
                (Stage::Final, _) => false,
                (_, Some(plain)) => *plain == each.tag.commit || !ancestry.precedes(*plain, each.tag.commit),
                (stage, None) => matches!(stage, Stage::Letter(_)) && !counts_in_letters,
            };
            unfinished.then(|| "pre-release".into())
        });
    }

    /// Where most of the `main` product's tags share a history, sets aside the tags outside it.
    fn drop_unrelated(&mut self, tags: &mut Vec<Versioned>, main: &[usize]) {
        let ancestry = self.ancestry;
        let related = |commit: usize| {
            2 * main.iter().filter(|other| ancestry.share_history(commit, **other)).count() > main.len()
        };
        if main.iter().any(|commit| related(*commit)) {
            self.drop(tags, |each| {
                (!related(each.tag.commit)).then(|| "shares no history with the releases".into())
            });
        }
    }

    /// Whether tags under another prefix carry on the releases taken so far, or lead up to them.
    fn continues(&self, tags: &[Versioned]) -> bool {
        let (Some(first), Some(last)) = (self.taken.first(), self.taken.last()) else {
            return !tags.is_empty();
        };
        let commits = self.names_by_commit();
        let new: Vec<_> = tags.iter().filter(|each| !commits.contains_key(&each.tag.commit)).collect();
        let fits = |each: &&Versioned| {
            self.taken
                .iter()
                .all(|taken| taken.name.version != each.name.version && !self.contradict(taken, each))
        };
        let fitting: Vec<_> = new.iter().copied().filter(fits).collect();
        let Some(lowest) = fitting.iter().min_by_key(|each| &each.name.version) else { return false };
        let in_order = |a: &Versioned, b: &Versioned| self.ancestry.precedes(a.tag.commit, b.tag.commit);
        let in_time = if lowest.name.version < first.name.version {
            in_order(lowest, first)
        } else {
            in_order(first, lowest)
        };
        // A second name for the same releases shows itself by tags that agree in commit and version.
        let is_alias = tags.iter().any(|each| {
            self.taken
                .iter()
                .any(|taken| taken.tag.commit == each.tag.commit && taken.name.version == each.name.version)
        });
        let product = &lowest.name.product;
        let is_akin = product.is_empty()
            || self
                .taken
                .iter()
                .map(|taken| &taken.name.product)
                .any(|known| !known.is_empty() && (known.ends_with(product) || product.ends_with(known)));
        let major = |each: &Versioned| each.name.version.numbers.first().copied().unwrap_or(0);
        let is_next = lowest.name.version > last.name.version
            && major(lowest) - major(last) <= 1
            && in_order(last, lowest);
        // A prefix may also end just before the first release taken, if it has several tags or is the only one in use.
        let leads_up = fitting.iter().all(|each| each.name.version < first.name.version)
            && fitting.iter().any(|each| each.name.parts > 1 && major(first) - major(each) <= 1)
            && (fitting.len() > 1 || self.taken.iter().all(|taken| taken.name.product.is_empty()));
        let is_credible =
            is_alias || is_next || leads_up || fitting.len() >= SERIES || (is_akin && lowest.name.parts > 1);
        in_time && is_credible && 3 * fitting.len() > 2 * new.len()
    }

    /// Whether the higher version is an ancestor of the lower.
    fn contradict(&self, a: &Versioned, b: &Versioned) -> bool {
        let (a_commit, b_commit) = (a.tag.commit, b.tag.commit);
        (self.ancestry.is_ancestor(a_commit, b_commit) && a.name.version > b.name.version)
            || (self.ancestry.is_ancestor(b_commit, a_commit) && b.name.version > a.name.version)
    }

    /// Adds a prefix's tags, without misfits and without second names for a commit or a version.
    fn take(&mut self, mut tags: Vec<Versioned>) {
        // The fuller name wins, so `v1.2.3` wins over a floating `v1`.
        tags.sort_by_cached_key(|each| {
            let (name, is_plain) = (&each.name, !each.tag.name.contains('+'));
            Reverse((name.parts, name.version.clone(), is_plain, self.ancestry.dates[each.tag.commit]))
        });
        // When a tag is set aside as a misfit, another tag of the same version or commit may replace it, so
        // this repeats until nothing changes.
        loop {
            let before = self.set_aside.len();
            let mut all = tags.clone();
            self.drop_second_names(&mut all);
            all.extend_from_slice(&self.taken);
            all.sort_by(|a, b| a.name.version.cmp(&b.name.version));
            let misfits = self.misfits(&all);
            if misfits.is_empty() {
                self.taken = all;
                return;
            }
            self.set_aside.truncate(before);
            let reason = |each: &Versioned| {
                misfits.contains(&each.tag.name).then(|| "its version contradicts its ancestry".into())
            };
            let mut taken = std::mem::take(&mut self.taken);
            self.drop(&mut taken, reason);
            self.drop(&mut tags, reason);
            self.taken = taken;
        }
    }

    fn drop_second_names(&mut self, tags: &mut Vec<Versioned>) {
        let mut commits = self.names_by_commit();
        let mut versions: BTreeMap<_, _> =
            self.taken.iter().map(|each| (each.name.version.clone(), each.tag.name.clone())).collect();
        self.drop(tags, |each| {
            if let Some(name) = commits.get(&each.tag.commit) {
                return Some(format!("same commit as {name}"));
            }
            if let Some(name) = versions.get(&each.name.version) {
                return Some(format!("same version as {name}"));
            }
            commits.insert(each.tag.commit, each.tag.name.clone());
            versions.insert(each.name.version.clone(), each.tag.name.clone());
            None
        });
    }

    /// The tags whose version contradicts ancestry, picked worst first from `tags`, which are in
    /// version order. Of two that are as bad, the later goes, so that a new tag does not displace an old one.
    fn misfits(&self, tags: &[Versioned]) -> FxHashSet<String> {
        let commits: Vec<_> = tags.iter().map(|each| each.tag.commit).collect();
        let ancestry = self.ancestry;
        let clash = |a: usize, b: usize| a != b && ancestry.is_ancestor(commits[a.max(b)], commits[a.min(b)]);
        let ranks = 0..commits.len();
        let mut clashes: Vec<_> =
            ranks.clone().map(|a| ranks.clone().filter(|b| clash(a, *b)).count()).collect();
        let mut dropped = FxHashSet::default();
        while let Some(worst) = ranks
            .clone()
            .filter(|rank| clashes[*rank] > 0)
            .max_by_key(|rank| (clashes[*rank], Reverse(*rank)))
        {
            clashes[worst] = 0;
            dropped.insert(tags[worst].tag.name.clone());
            for other in ranks.clone().filter(|other| clash(worst, *other)) {
                clashes[other] = clashes[other].saturating_sub(1);
            }
        }
        dropped
    }
}
