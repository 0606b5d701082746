//! Outlines by the hash of their shape, shared between threads and bounded in size.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::outline::{Item, Outline};

const SHARDS: usize = 32;
/// A shard that grows past its share of this is emptied.
const MAX_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct Cache {
    shards: [Mutex<Shard>; SHARDS],
}

#[derive(Default)]
struct Shard {
    outlines: FxHashMap<u128, Arc<Outline>>,
    bytes: usize,
}

impl Cache {
    /// The outline under this key, which `make` gives if it is not there. No lock is held meanwhile.
    pub fn get(&self, key: u128, make: impl FnOnce() -> Outline) -> Arc<Outline> {
        let lock =
            || self.shards[(key >> 64) as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = lock().outlines.get(&key) {
            return known.clone();
        }
        let mut outline = make();
        outline.items.shrink_to_fit();
        let outline = Arc::new(outline);
        let mut shard = lock();
        if shard.bytes > MAX_BYTES / SHARDS {
            *shard = Shard::default();
        }
        shard.bytes += (1 + outline.items.len()) * size_of::<Item>();
        shard.outlines.insert(key, outline.clone());
        outline
    }
}
