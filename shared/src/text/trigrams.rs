use super::{LETTERS, Letter, Rows};

pub const TRIGRAMS: usize = LETTERS.pow(3);

/// How often each three letters occur in a row, apart for each phase of a repeating key.
#[derive(Clone, Debug)]
pub struct Trigrams {
    /// `[phase of the first letter][first, second, third]`
    counts: Vec<Vec<u32>>,
}

impl Trigrams {
    pub fn count(rows: &Rows, period: usize) -> Self {
        let mut counts = vec![vec![0; TRIGRAMS]; period];
        for row in rows.iter() {
            for (trigram, phase) in row.windows(3).zip((0..period).cycle()) {
                let index =
                    trigram.iter().fold(0, |index, &next| index * LETTERS + usize::from(next));
                counts[phase][index] += 1;
            }
        }
        Self { counts }
    }

    pub fn period(&self) -> usize {
        self.counts.len()
    }

    pub fn total(&self, phase: usize) -> u32 {
        self.counts[phase].iter().sum()
    }

    /// The share of every trigram among those at `phase`.
    pub fn shares(&self, phase: usize) -> impl Iterator<Item = f32> {
        let total = self.total(phase).max(1) as f32;
        self.counts[phase].iter().map(move |&count| count as f32 / total)
    }

    /// The trigrams that occur at `phase`, with their counts.
    pub fn seen(&self, phase: usize) -> impl Iterator<Item = ([Letter; 3], u32)> {
        let letters =
            |index: usize| [2, 1, 0].map(|n| (index / LETTERS.pow(n) % LETTERS) as Letter);
        let counts = self.counts[phase].iter().enumerate();
        counts.filter(|&(_, &count)| count > 0).map(move |(index, &count)| (letters(index), count))
    }
}
