//! Formats items on all cores, and writes them in order.

use std::io::{self, Write};

use rayon::prelude::*;

/// Writes what `format` makes of each item. One round of items is written while the next is formatted,
/// so only two rounds are ever in memory.
pub fn write<T: Sync>(
    out: &mut (dyn Write + Send),
    items: &[T],
    format: impl Fn(&mut Vec<u8>, &T) -> io::Result<()> + Sync,
) -> io::Result<()> {
    let round = 2 * rayon::current_num_threads();
    let [mut ready, mut next] = [(); 2].map(|()| vec![Vec::new(); round]);
    let mut flush = |texts: &mut [Vec<u8>]| {
        texts.iter_mut().try_for_each(|text| out.write_all(text).map(|()| text.clear()))
    };
    // Inside the pool, so that no round waits for a thread to wake.
    rayon::scope(|_| {
        for items in items.chunks(round) {
            let (written, formatted) = rayon::join(
                || flush(&mut ready),
                || next.par_iter_mut().zip(items).try_for_each(|(text, item)| format(text, item)),
            );
            written.and(formatted)?;
            std::mem::swap(&mut ready, &mut next);
        }
        flush(&mut ready)
    })
}
