use serde::{Deserialize, Serialize};

/// A measured share, which knows how far to trust itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rate {
    pub value: f64,
    pub trials: u64,
}

impl Rate {
    pub fn new(successes: u64, trials: u64) -> Self {
        Self { value: successes as f64 / trials.max(1) as f64, trials }
    }

    /// Wilson's 95% interval, which stays honest near 0 and 1.
    pub fn interval(self) -> [f64; 2] {
        const Z: f64 = 1.959_964;
        let (p, n) = (self.value, self.trials as f64);
        let centre = (n * p + Z * Z / 2.0) / (n + Z * Z);
        let radius = Z * (n * p * (1.0 - p) + Z * Z / 4.0).sqrt() / (n + Z * Z);
        [(centre - radius).max(0.0), (centre + radius).min(1.0)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Newcombe, Statistics in Medicine 17 (1998), the score method without continuity correction.
    #[test]
    fn intervals_match_published_examples() {
        for (successes, trials, expected) in
            [(81, 263, [0.2553, 0.3662]), (0, 20, [0.0, 0.1611]), (1, 29, [0.0061, 0.1718])]
        {
            let interval = Rate::new(successes, trials).interval();
            assert_eq!(interval.map(|end| (end * 1e4).round() / 1e4), expected);
        }
    }
}
