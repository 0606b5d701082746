//! What tree-sitter said of a shape, by the shape's hash. It is shared between threads and bounded in size.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::item::Item;
use super::outline::Outline;

const SHARDS: usize = 32;
/// A shard that grows past its share of this is emptied.
const MAX_BYTES: usize = 64 << 20;

pub struct Cache<T = Outline> {
    shards: [Mutex<Shard<T>>; SHARDS],
}

struct Shard<T> {
    answers: FxHashMap<u128, Arc<T>>,
    bytes: usize,
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self {
            shards: std::array::from_fn(|_| Mutex::new(Shard { answers: FxHashMap::default(), bytes: 0 })),
        }
    }
}

impl<T> Cache<T> {
    /// The answer under this key. If it is not there, `make` gives it and its size in bytes. No lock is
    /// held meanwhile.
    pub fn get_sized(&self, key: u128, make: impl FnOnce() -> (T, usize)) -> Arc<T> {
        let lock =
            || self.shards[(key >> 64) as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = lock().answers.get(&key) {
            return known.clone();
        }
        let (answer, bytes) = make();
        let answer = Arc::new(answer);
        let mut shard = lock();
        if shard.bytes > MAX_BYTES / SHARDS {
            *shard = Shard { answers: FxHashMap::default(), bytes: 0 };
        }
        shard.bytes += bytes;
        shard.answers.insert(key, answer.clone());
        answer
    }
}

impl Cache {
    /// The outline under this key, which `make` gives if it is not there.
    pub fn get(&self, key: u128, make: impl FnOnce() -> Outline) -> Arc<Outline> {
        self.get_sized(key, || {
            let mut outline = make();
            outline.items.shrink_to_fit();
            let bytes = (1 + outline.items.len()) * size_of::<Item>();
            (outline, bytes)
        })
    }
}
