//! What counting bits can do without a network: rank input differences, and make cheap players.

mod census;
mod search;
mod tally;

pub use search::{DifferenceSearch, Freedom, Scored};
pub use tally::{Tally, Tallying};
