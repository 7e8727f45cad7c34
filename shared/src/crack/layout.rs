//! The two ways to take a ciphertext's spaces: as real, or as saying nothing.

use super::gaps::{self, Gap};
use super::language::{Cost, Language, NAT, SPACE};
use super::puzzle::Puzzle;
use crate::text::{LETTERS, Letter};

/// A longer text is judged by its start, and by a few places for each letter that is rare there.
const OPENING: usize = 1500;
const EXAMPLES: usize = 6;
const CONTEXT: usize = 20;

/// For ignoring spaces that are not in a regular pattern.
const FALSE_SPACES: Cost = 8 * NAT;

pub struct Layout {
    pub is_spaced: bool,
    /// The letters that are judged, as places in the puzzle, and the gap before each.
    pub places: Vec<usize>,
    pub gaps: Vec<Gap>,
    /// Makes the costs of the two layouts comparable, although only one pays for spaces.
    handicap: Cost,
}

impl Layout {
    /// Those that could be right, the likelier first.
    pub fn plausible(puzzle: &Puzzle) -> Vec<Self> {
        let places = excerpt(&puzzle.letters);
        let all_gaps = Vec::from_iter(gaps::marked(&puzzle.text).map(|(_, _, gap)| gap));
        let gaps = Vec::from_iter(places.iter().map(|&place| all_gaps[place]));
        let spaces = gaps[1..].iter().filter(|gap| gap.parts_words()).count();
        let groups = even_groups(&puzzle.text);
        let has_words = spaces > 0 && places.len() <= 14 * (spaces + 1) && groups < 8;

        let handicap = if has_words && groups == 0 { FALSE_SPACES } else { 0 };
        let open = vec![Gap::Open; places.len()];
        let unspaced = Self { is_spaced: false, places: places.clone(), gaps: open, handicap };
        let handicap = -scattering_cost(spaces, places.len());
        let spaced = Self { is_spaced: true, places, gaps, handicap };
        match (has_words, groups) {
            (false, _) => vec![unspaced],
            (true, 0) => vec![spaced, unspaced],
            (true, _) => vec![unspaced, spaced],
        }
    }

    /// `letters` with spaces between them, for the letter model.
    fn symbols(&self, letters: &[Letter]) -> impl Iterator<Item = u8> {
        let symbols = letters.iter().zip(&self.gaps).flat_map(|(&letter, gap)| gap.symbols(letter));
        symbols.chain(self.is_spaced.then_some(SPACE))
    }

    /// A quick estimate of how unlike the language `letters` are.
    pub fn letter_cost(&self, letters: &[Letter], language: &Language) -> Cost {
        language.grams(self.is_spaced).total(self.symbols(letters))
    }

    /// The full judgement: mostly by words, and a little by letters, which err differently.
    pub fn text_cost(&self, letters: &[Letter], language: &Language) -> Cost {
        let by_words = language.word_cost(letters, &self.gaps);
        (4 * by_words + self.letter_cost(letters, language)) / 5 + self.handicap
    }
}

/// How many groups the text is in, if they are all of one size, but for a shorter last one.
fn even_groups(text: &str) -> usize {
    let sizes = Vec::from_iter(text.split_whitespace().map(|group| group.chars().count()));
    let odd = sizes[..sizes.len() - 1].iter().filter(|&&size| size != sizes[0]).count();
    // A long text is allowed a slip or a heading.
    if sizes.len() >= 3 && odd <= sizes.len() / 10 { sizes.len() } else { 0 }
}

/// The cost of `spaces` falling at random among `places`.
fn scattering_cost(spaces: usize, places: usize) -> Cost {
    let part = |count: usize| -(count as f32) * (count.max(1) as f32 / places as f32).ln();
    ((part(spaces) + part(places - spaces)) * NAT as f32) as Cost
}

fn excerpt(letters: &[Letter]) -> Vec<usize> {
    let mut is_kept = vec![false; letters.len()];
    let mut seen = [0; LETTERS];
    for (place, &letter) in letters.iter().enumerate() {
        seen[usize::from(letter)] += 1;
        if place < OPENING || seen[usize::from(letter)] <= EXAMPLES {
            is_kept[place.saturating_sub(CONTEXT)..letters.len().min(place + CONTEXT)].fill(true);
        }
    }
    (0..letters.len()).filter(|&place| is_kept[place]).collect()
}
