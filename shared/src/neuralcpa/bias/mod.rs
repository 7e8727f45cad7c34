//! What counting bits can do without a network: rank input differences and plaintexts, and make
//! cheap players.

mod census;
mod region_search;
mod search;
mod tally;

pub use region_search::RegionSearch;
pub use search::{DifferenceSearch, Freedom, Scored};
pub use tally::{Tally, Tallying};
