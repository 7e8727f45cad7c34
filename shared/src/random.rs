use rand::SeedableRng;
use serde::{Deserialize, Serialize};

/// A generator whose output is the same on every platform, so that a seed repeats a run anywhere.
pub type Rng = rand::rngs::Xoshiro256PlusPlus;

/// The one number behind a run. Attacks are given a [`stream`](Seed::stream) of their own and
/// never the seed, which also makes keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seed(pub u64);

impl Seed {
    /// A generator that is independent of those for other purposes.
    pub fn stream(self, purpose: &str) -> Rng {
        let purpose = u64::from(crc32fast::hash(purpose.as_bytes()));
        Rng::seed_from_u64(self.0 ^ purpose.rotate_left(32))
    }
}
