//! Every core natively, and the one thread that a page's worker has.

#[cfg(not(target_family = "wasm"))]
use rayon::prelude::*;

pub fn count() -> usize {
    cfg_select! {
        target_family = "wasm" => 1,
        _ => rayon::current_num_threads(),
    }
}

pub fn in_parallel<T: Send>(items: &mut [T], work: impl Fn(&mut T) + Send + Sync) {
    cfg_select! {
        target_family = "wasm" => items.iter_mut().for_each(work),
        _ => items.par_iter_mut().for_each(work),
    }
}

/// The results keep the items' order.
pub fn map_in_parallel<T: Send, U: Send>(
    items: Vec<T>,
    work: impl Fn(T) -> U + Send + Sync,
) -> Vec<U> {
    cfg_select! {
        target_family = "wasm" => items.into_iter().map(work).collect(),
        _ => items.into_par_iter().map(work).collect(),
    }
}
