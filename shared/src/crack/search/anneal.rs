//! Simulated annealing over substitution keys, under the letter model.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::{Path, Scene};
use crate::Rng;
use crate::ciphers::classical::Alphabet;
use crate::crack::hints::Partial;
use crate::crack::key::Key;
use crate::crack::language::{Cost, Grams, NAT, ORDER, SPACE, SYMBOLS};
use crate::text::{ALPHABET, LETTERS, Letter};

/// More letters than this slow the search, and the pool reads the rest.
const MOST_LETTERS: usize = 400;
/// A sweep tries every swap once.
const SWEEPS: usize = 30;
/// The first temperature, in nats for each square root of the text's length.
const HEAT: f32 = 0.45;

/// Exchanging the readings of two cipher letters.
struct Swap {
    letters: [usize; 2],
    /// The grams that it touches, and by what multiple of the readings' difference each moves.
    touches: Vec<(usize, isize)>,
}

pub struct Annealer {
    /// Cipher letters and spaces.
    symbols: Vec<u8>,
    swaps: Vec<Swap>,
    starts: Vec<Partial>,
    runs: usize,
}

impl Annealer {
    pub fn new(scene: Scene) -> Self {
        let symbol = |place: Option<usize>| place.map_or(SPACE, |at| scene.puzzle.letters[at]);
        let symbols = Vec::from_iter(scene.opening(MOST_LETTERS).into_iter().map(symbol));

        // A gram is a number whose digits are its symbols, so it is linear in each letter's reading.
        let weigh = |window: &[u8]| {
            let mut weights = [0; SYMBOLS];
            for (&symbol, power) in window.iter().rev().zip(0..) {
                weights[usize::from(symbol)] += SYMBOLS.pow(power) as isize;
            }
            weights
        };
        let weights = Vec::from_iter(symbols.windows(ORDER).map(weigh));
        let swap = |letters @ [a, b]: [usize; 2]| {
            let moves = weights.iter().map(|weights| weights[a] - weights[b]).enumerate();
            Swap { letters, touches: moves.filter(|&(_, by)| by != 0).collect() }
        };
        let swaps = scene.puzzle.swaps().map(swap).collect();
        Self { symbols, swaps, starts: scene.partial_alphabets(), runs: 0 }
    }

    /// One run from a random key, or none if the clues rule out a substitution.
    pub fn run(&mut self, scene: Scene, rng: &mut Rng) -> Option<Path> {
        self.runs += 1;
        let partial = self.starts.get((self.runs - 1).checked_rem(self.starts.len())?)?;
        Some(self.complete(partial, SWEEPS, scene, rng))
    }

    /// Leads to a good key among those that agree with `partial`.
    pub fn complete(
        &self,
        partial: &[Option<Letter>],
        sweeps: usize,
        scene: Scene,
        rng: &mut Rng,
    ) -> Path {
        let model = scene.language.grams(scene.layout.is_spaced);
        let mut reads = shuffled_around(partial, rng);
        let read = |&symbol: &u8| reads.get(usize::from(symbol)).copied().unwrap_or(SPACE);
        let mut grams = Vec::from_iter(Grams::along(self.symbols[ORDER - 1..].iter().map(read)));
        let mut costs = Vec::from_iter(grams.iter().map(|&gram| model.cost(gram)));

        let is_free = |swap: &&Swap| swap.letters.iter().all(|&letter| partial[letter].is_none());
        let swaps = Vec::from_iter(self.swaps.iter().filter(is_free));
        let hottest = HEAT * (grams.len() as f32).sqrt() * NAT as f32;
        let sweep = |sweep: usize| {
            // Keys form in a narrow range of temperatures, and the last sweeps only tidy up.
            let warmth = if sweep < 2 { 0.0 } else { 0.5 + 0.5 * sweep as f32 / sweeps as f32 };
            for &&Swap { letters: [a, b], ref touches } in &swaps {
                let difference = isize::from(reads[b]) - isize::from(reads[a]);
                let moved = |gram: usize, by: isize| gram.wrapping_add_signed(by * difference);
                let change =
                    |&(at, by): &(usize, isize)| model.cost(moved(grams[at], by)) - costs[at];
                let loss: Cost = touches.iter().map(change).sum();
                if loss as f32 <= -hottest * warmth * (1.0 - rng.random::<f32>()).ln() {
                    reads.swap(a, b);
                    for &(at, by) in touches {
                        grams[at] = moved(grams[at], by);
                        costs[at] = model.cost(grams[at]);
                    }
                }
            }
            Key::Substitution(reads)
        };
        (0..sweeps).rev().map(sweep).collect()
    }
}

fn shuffled_around(partial: &[Option<Letter>], rng: &mut Rng) -> Alphabet {
    let mut spare = Vec::from_iter(ALPHABET.into_iter().filter(|&it| !partial.contains(&Some(it))));
    spare.shuffle(rng);
    std::array::from_fn::<_, LETTERS, _>(|letter| {
        partial[letter].or_else(|| spare.pop()).expect("no reading is settled twice")
    })
}
