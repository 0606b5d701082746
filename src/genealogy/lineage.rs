//! Follows fragments from one snapshot to the next: by name and place, then by content, then by
//! similarity.

use std::cmp::Reverse;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{Digest, Fragment, FragmentKind, FragmentRef, Kind, Snapshot, SourceFile, TokenSlice};
use crate::similarity::{Histogram, keeps_at_least, lcs_at_least, share_of};

/// Below this many tokens, code under another name is alike by chance too often to be followed.
const LEAST_TOKENS_TO_RENAME: usize = 20;
/// How many of the likeliest successors of a fragment are compared with it in full.
const RIVALS: usize = 8;

/// Which fragment of an old snapshot became which fragment of a new one.
#[derive(Debug, Default)]
pub struct Mapping {
    /// For each old file, the new file with the same path and bytes.
    untouched: Vec<Option<u32>>,
    forward: FxHashMap<FragmentRef, FragmentRef>,
    /// The inverse of `untouched`.
    kept: FxHashMap<u32, u32>,
    backward: FxHashMap<FragmentRef, FragmentRef>,
    /// The fragments of touched files that live on, as (old, new), in the old order.
    pub pairs: Vec<(FragmentRef, FragmentRef)>,
    /// The old fragments with no successor.
    pub deleted: Vec<FragmentRef>,
    /// The new fragments with no predecessor.
    pub born: Vec<FragmentRef>,
}

impl Mapping {
    /// What an old fragment became.
    pub fn successor(&self, old: FragmentRef) -> Option<FragmentRef> {
        match self.untouched[old.file as usize] {
            Some(file) => Some(FragmentRef { file, fragment: old.fragment }),
            None => self.forward.get(&old).copied(),
        }
    }

    /// Whether an old fragment's file is still there, byte for byte.
    pub fn is_untouched(&self, old: FragmentRef) -> bool {
        self.untouched[old.file as usize].is_some()
    }

    /// What a new fragment came from.
    pub fn predecessor(&self, new: FragmentRef) -> Option<FragmentRef> {
        match self.kept.get(&new.file) {
            Some(&file) => Some(FragmentRef { file, fragment: new.fragment }),
            None => self.backward.get(&new).copied(),
        }
    }
}

/// What two fragments must have in common to be considered in a round.
#[derive(Clone, Copy)]
enum Common {
    Place,
    FileName,
    Name,
    File,
    Nothing,
}

impl Common {
    fn key(self, file: &SourceFile, fragment: &Fragment) -> Option<u64> {
        let kind = u64::from(fragment.kind == FragmentKind::Function);
        let digest = Digest::default().number(u64::from(file.parsed.family) << 1 | kind);
        let named = |digest: Digest| digest.bytes(&*fragment.scope).bytes(&*fragment.name);
        let long = fragment.tokens.len() >= LEAST_TOKENS_TO_RENAME;
        let digest = match self {
            Self::Place => named(digest.bytes(&*file.path)),
            Self::FileName => named(digest.bytes(file.path.rsplit('/').next().unwrap_or_default())),
            Self::Name => digest.bytes(&*fragment.name),
            Self::File if long => digest.bytes(&*file.path),
            Self::Nothing if long => digest,
            Self::File | Self::Nothing => return None,
        };
        Some(digest.finish())
    }
}

/// The rounds of matching, each with the share of real tokens that it asks for. The less two
/// fragments' places have in common, the more their code must. A function that was rewritten in
/// place comes late, so that code which moved out of it nearly as it was is followed first.
const ROUNDS: [(Common, f64); 8] = [
    (Common::Place, 0.5),
    (Common::FileName, 0.5),
    (Common::Nothing, 1.0),
    (Common::Name, 0.6),
    (Common::File, 0.85),
    (Common::Nothing, 0.85),
    (Common::Place, 0.0),
    (Common::File, 0.65),
];

/// Matches the fragments of two snapshots. Either may hold only the files that differ.
pub fn follow(old: &Snapshot, new: &Snapshot) -> Mapping {
    let untouched: Vec<Option<u32>> = (old.files.iter())
        .map(|file| new.find(&file.path).filter(|&at| new.files[at].blob == file.blob).map(|at| at as u32))
        .collect();
    let kept: FxHashMap<u32, u32> =
        untouched.iter().zip(0..).filter_map(|(&to, from)| Some((to?, from))).collect();
    let mut deleted: Vec<FragmentRef> = (0..old.files.len())
        .filter(|&at| untouched[at].is_none())
        .flat_map(|at| old.fragments_of(at))
        .collect();
    let mut born: Vec<FragmentRef> = (0..new.files.len())
        .filter(|&at| !kept.contains_key(&(at as u32)))
        .flat_map(|at| new.fragments_of(at))
        .collect();

    let mut forward = FxHashMap::default();
    for (common, share) in ROUNDS {
        if deleted.is_empty() || born.is_empty() {
            break;
        }
        let mut buckets: FxHashMap<u64, [Vec<FragmentRef>; 2]> = FxHashMap::default();
        for (side, (snapshot, fragments)) in [(old, &deleted), (new, &born)].into_iter().enumerate() {
            for &at in fragments {
                let fragment = snapshot.fragment(at);
                let eligible = share > 0.0 || fragment.kind == FragmentKind::Function;
                if let Some(key) = common.key(snapshot.file(at), fragment).filter(|_| eligible) {
                    buckets.entry(key).or_default()[side].push(at);
                }
            }
        }
        let round = Round { old, new, share };
        let found: Vec<_> =
            buckets.into_par_iter().flat_map_iter(|(_, [olds, news])| round.pair(olds, news)).collect();
        let taken: FxHashSet<FragmentRef> = found.iter().map(|pair| pair.1).collect();
        forward.extend(found);
        deleted.retain(|at| !forward.contains_key(at));
        born.retain(|at| !taken.contains(at));
    }
    let mut pairs: Vec<_> = forward.iter().map(|(&from, &to)| (from, to)).collect();
    pairs.sort_unstable();
    let backward = pairs.iter().map(|&(from, to)| (to, from)).collect();
    Mapping { untouched, forward, kept, backward, pairs, deleted, born }
}

struct Round<'a> {
    old: &'a Snapshot,
    new: &'a Snapshot,
    share: f64,
}

type Pair = (FragmentRef, FragmentRef);

impl Round<'_> {
    /// Pairs the fragments of one bucket: identical ones first, then the most alike.
    fn pair(&self, mut olds: Vec<FragmentRef>, mut news: Vec<FragmentRef>) -> Vec<Pair> {
        if olds.is_empty() || news.is_empty() {
            return Vec::new();
        }
        if let ([from], [to]) = (&olds[..], &news[..]) {
            let (a, b) = (self.old.tokens(*from).ids, self.new.tokens(*to).ids);
            let alike = keeps_at_least(a, b, share_of(a.len().max(b.len()), self.share));
            return (alike && self.says_the_same(*from, *to)).then_some((*from, *to)).into_iter().collect();
        }
        let mut pairs = self.identical(&olds, &news);
        let (from, to): (FxHashSet<_>, FxHashSet<_>) = pairs.iter().copied().unzip();
        olds.retain(|at| !from.contains(at));
        news.retain(|at| !to.contains(at));
        if self.share < 1.0 {
            pairs.extend(self.alike(&olds, &news));
        }
        pairs
    }

    fn identical(&self, olds: &[FragmentRef], news: &[FragmentRef]) -> Vec<Pair> {
        let mut by_hash: FxHashMap<u64, [Vec<FragmentRef>; 2]> = FxHashMap::default();
        olds.iter().for_each(|&at| by_hash.entry(self.old.fragment(at).hash).or_default()[0].push(at));
        news.iter().for_each(|&at| by_hash.entry(self.new.fragment(at).hash).or_default()[1].push(at));
        let mut pairs = Vec::new();
        for [olds, news] in by_hash.into_values() {
            if olds.len() * news.len() <= 1 || olds.len().max(news.len()) > RIVALS * RIVALS {
                pairs.extend(olds.into_iter().zip(news));
            } else {
                let all = olds.iter().flat_map(|&from| news.iter().map(move |&to| (1.0, from, to)));
                pairs.extend(self.best_first(all.collect()));
            }
        }
        pairs
    }

    fn alike(&self, olds: &[FragmentRef], news: &[FragmentRef]) -> Vec<Pair> {
        let count = |snapshot: &Snapshot, at| Histogram::new(snapshot.tokens(at).ids.iter().copied());
        let news: Vec<_> =
            news.iter().map(|&at| (at, self.new.tokens(at).len(), count(self.new, at))).collect();
        let scored = olds.par_iter().flat_map_iter(|&from| {
            let (length, histogram) = (self.old.tokens(from).len(), count(self.old, from));
            let mut rivals: Vec<(f64, FragmentRef)> = (news.iter())
                .map(|(to, other_length, other)| {
                    (histogram.lcs_bound(other) as f64 / length.max(*other_length) as f64, *to)
                })
                .filter(|(bound, _)| *bound >= self.share)
                .collect();
            if rivals.len() > RIVALS {
                rivals.select_nth_unstable_by(RIVALS, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
                rivals.truncate(RIVALS);
            }
            rivals.into_iter().filter_map(move |(_, to)| Some((self.likeness(from, to)?, from, to)))
        });
        self.best_first(scored.collect())
    }

    fn likeness(&self, from: FragmentRef, to: FragmentRef) -> Option<f64> {
        if self.old.fragment(from).hash == self.new.fragment(to).hash {
            return Some(1.0);
        }
        let (a, b) = (self.old.tokens(from).ids, self.new.tokens(to).ids);
        let longer = a.len().max(b.len());
        lcs_at_least(a, b, share_of(longer, self.share))
            .filter(|_| self.says_the_same(from, to))
            .map(|common| common as f64 / longer as f64)
    }

    /// Whether a fragment that would have moved to another type keeps the words of its body. Short methods of
    /// one interface are alike by their signatures and brackets alone.
    fn says_the_same(&self, from: FragmentRef, to: FragmentRef) -> bool {
        let (before, after) = (self.old.fragment(from), self.new.fragment(to));
        if before.hash == after.hash
            || (before.scope == after.scope
                && (!before.scope.is_empty() || self.old.file(from).path == self.new.file(to).path))
        {
            return true;
        }
        let words = |tokens: TokenSlice<'_>| -> Vec<u32> {
            let body = tokens
                .kinds
                .iter()
                .position(|&kind| kind == Kind::OPEN_BRACE || kind == Kind::INDENT)
                .unwrap_or(0);
            (body..tokens.len()).filter(|&at| tokens.kinds[at].is_word()).map(|at| tokens.ids[at]).collect()
        };
        let (a, b) = (words(self.old.tokens(from)), words(self.new.tokens(to)));
        keeps_at_least(&a, &b, share_of(a.len().max(b.len()), self.share.min(0.65)))
    }

    /// Takes pairs greedily. Among equally alike ones, the nearest names and paths win.
    fn best_first(&self, mut scored: Vec<(f64, FragmentRef, FragmentRef)>) -> Vec<Pair> {
        let label = |snapshot: &Snapshot, at| {
            let fragment = snapshot.fragment(at);
            format!("{} {} {}", snapshot.file(at).path, fragment.scope, fragment.name)
        };
        scored.sort_by_cached_key(|&(likeness, from, to)| {
            let near = strsim::sorensen_dice(&label(self.old, from), &label(self.new, to));
            (Reverse(likeness.to_bits()), Reverse(near.to_bits()), from, to)
        });
        let (mut left, mut arrived) = (FxHashSet::default(), FxHashSet::default());
        let free = |&(from, to): &Pair| !left.contains(&from) && arrived.insert(to) && left.insert(from);
        scored.into_iter().map(|(_, from, to)| (from, to)).filter(free).collect()
    }
}
