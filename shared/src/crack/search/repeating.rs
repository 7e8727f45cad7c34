//! Keys that repeat: Vigenère's and Beaufort's.

use rand::RngExt;

use super::{Path, Scene};
use crate::Rng;
use crate::crack::LONGEST_KEY;
use crate::crack::hints::Partial;
use crate::crack::key::{Family, Key, Shape};
use crate::crack::language::{Cost, Grams, NAT, ORDER, SPACE};
use crate::text::{ALPHABET, LETTERS, Letter};

/// Enough letters for each of a key's, and the fewest that could tell anything.
const AMPLE: usize = 16;
const FEWEST: usize = 3;
const SWEEPS: usize = 8;
/// In nats a sweep, down to nothing at the last.
const COOLING: f32 = 0.6;

/// What the letters under one key letter would cost, one by one, for each value of it.
type Column = [Cost; LETTERS];

struct Prospect {
    shape: Shape,
    columns: Vec<Column>,
    starts: Vec<Partial>,
    runs: usize,
}

/// Every shape that a key could have, likeliest first by the counts of single letters.
pub struct Shapes(Vec<Prospect>);

impl Shapes {
    pub fn survey(scene: Scene) -> Self {
        let longest = LONGEST_KEY.min(scene.puzzle.letters.len() / FEWEST);
        let shapes = shapes(scene)
            .flat_map(|shape| (2..=longest).map(move |period| Shape { period, ..shape }));
        let mut prospects = Vec::from_iter(shapes.filter_map(|shape| Prospect::new(shape, scene)));
        prospects
            .sort_by_cached_key(|prospect| prospect.columns.iter().map(soft_minimum).sum::<Cost>());
        Self(prospects)
    }

    pub fn rank_of(&self, shape: Shape) -> Option<usize> {
        self.0.iter().position(|prospect| prospect.shape == shape)
    }

    /// A run for each of `ranks`, which wrap around, so that a short text's few shapes get many.
    pub fn run(
        &mut self,
        ranks: impl Iterator<Item = usize>,
        scene: Scene,
        rng: &mut Rng,
    ) -> Vec<Path> {
        let count = self.0.len();
        ranks.filter_map(|rank| Some(self.0[rank.checked_rem(count)?].run(scene, rng))).collect()
    }
}

/// With no period yet.
fn shapes(scene: Scene) -> impl Iterator<Item = Shape> {
    let families = [Family::Vigenere, Family::Beaufort].into_iter();
    families.filter(move |&family| scene.clues.allow_family(family)).flat_map(move |family| {
        scene.puzzle.steppings().map(move |stepping| Shape { family, stepping, period: 0 })
    })
}

/// The cost of a column whose key letter is not known.
fn soft_minimum(column: &Column) -> Cost {
    let least = column.iter().fold(Cost::MAX, |least, &cost| least.min(cost));
    let chances = column.iter().map(|cost| ((least - cost) as f32 / NAT as f32).exp());
    least - ((chances.sum::<f32>() / LETTERS as f32).ln() * NAT as f32) as Cost
}

impl Prospect {
    fn new(shape: Shape, scene: Scene) -> Option<Self> {
        let Scene { language, puzzle, layout, clues } = scene;
        let phase = |place| shape.phase(puzzle, place);
        let costs = ALPHABET.map(|letter| language.letter_cost(letter));
        let by_cipher_letter = ALPHABET
            .map(|cipher| ALPHABET.map(|key| costs[usize::from(shape.family.read(cipher, key))]));
        let mut columns = vec![[0; LETTERS]; shape.period];
        for &place in &layout.places {
            let costs = &by_cipher_letter[usize::from(puzzle.letters[place])];
            columns[phase(place)].iter_mut().zip(costs).for_each(|(sum, cost)| *sum += cost);
        }

        let implied =
            |place, plain| (phase(place), shape.family.key_letter(puzzle.letters[place], plain));
        let unknown = Vec::from_iter(columns.iter().map(soft_minimum));
        let rank = |partial: &Partial| {
            let cost = |(phase, key): (usize, &Option<Letter>)| {
                key.map_or(unknown[phase], |key| columns[phase][usize::from(key)])
            };
            Some(partial.iter().enumerate().map(cost).sum())
        };
        let starts = clues.partial_keys(layout, shape.period, implied, rank);
        (!starts.is_empty()).then_some(Self { shape, columns, starts, runs: 0 })
    }

    /// Draws each key letter in turn by how well it reads beside the others, ever more greedily.
    fn run(&mut self, scene: Scene, rng: &mut Rng) -> Path {
        let (shape, start) = (self.shape, &self.starts[self.runs % self.starts.len()]);
        self.runs += 1;
        let mut key = Vec::from_iter(self.columns.iter().zip(start).map(|(column, settled)| {
            settled.unwrap_or_else(|| draw(|letter| column[usize::from(letter)], 0.5, rng))
        }));

        let mut text = Striped::new(shape, scene);
        key.iter().enumerate().for_each(|(phase, &letter)| text.set(phase, letter));
        let model = scene.language.grams(scene.layout.is_spaced);
        let sweep = |sweep: usize| {
            for phase in (0..shape.period).filter(|&phase| start[phase].is_none()) {
                let cost = |letter| {
                    text.set(phase, letter);
                    text.cost_around(phase, model)
                };
                key[phase] = draw(cost, COOLING * sweep as f32, rng);
                text.set(phase, key[phase]);
            }
            Key::Repeating(shape, key.clone())
        };
        (0..SWEEPS).rev().map(sweep).collect()
    }
}

/// A letter, the likelier the cheaper it is. `temperature` is in nats, and Gumbel's noise does the rest.
fn draw(mut cost: impl FnMut(Letter) -> Cost, temperature: f32, rng: &mut Rng) -> Letter {
    let mut noise = || (-rng.random_range(1e-6..1.0_f32).ln()).ln() * temperature * NAT as f32;
    ALPHABET.into_iter().min_by_key(|&letter| cost(letter) + noise() as Cost).unwrap_or_default()
}

/// The opening of the plaintext, which can be rewritten one key letter at a time.
struct Striped {
    family: Family,
    symbols: Vec<u8>,
    /// For each key letter, where it reads which cipher letter, and where the grams with those start.
    cells: Vec<Vec<(usize, Letter)>>,
    windows: Vec<Vec<usize>>,
}

impl Striped {
    fn new(shape: Shape, scene: Scene) -> Self {
        let opening = scene.opening(AMPLE * (shape.period + 3));
        let mut cells = vec![Vec::new(); shape.period];
        for (at, place) in
            opening.iter().enumerate().filter_map(|(at, place)| Some((at, (*place)?)))
        {
            cells[shape.phase(scene.puzzle, place)].push((at, scene.puzzle.letters[place]));
        }
        let windows = |cells: &Vec<(usize, Letter)>| {
            let around =
                |&(at, _): &(usize, Letter)| at + 1 - ORDER..=at.min(opening.len() - ORDER);
            let mut starts = Vec::from_iter(cells.iter().flat_map(around));
            starts.sort_unstable();
            starts.dedup();
            starts
        };
        let windows = cells.iter().map(windows).collect();
        Self { family: shape.family, symbols: vec![SPACE; opening.len()], cells, windows }
    }

    fn set(&mut self, phase: usize, key: Letter) {
        for &(at, cipher) in &self.cells[phase] {
            self.symbols[at] = self.family.read(cipher, key);
        }
    }

    fn cost_around(&self, phase: usize, model: &Grams) -> Cost {
        let gram = |&start: &usize| Grams::of(&self.symbols[start..start + ORDER]);
        self.windows[phase].iter().map(gram).map(|gram| model.cost(gram)).sum()
    }
}

/// Tries common words as keys, which reads texts too short for anything else.
pub fn by_dictionary_key(scene: Scene) -> Vec<Key> {
    const RAREST: Cost = 27 * NAT / 2;
    const GLANCE: usize = 24;
    const KEPT: usize = 40;
    let Scene { language, puzzle, layout, .. } = scene;
    let lexicon = &language.lexicon;
    let words = lexicon.words().filter(|&word| lexicon.cost(word) <= RAREST);
    let words = Vec::from_iter(
        words.map(|word| (lexicon.cost(word), Vec::from_iter(lexicon.letters(word)))),
    );

    let mut tried = Vec::new();
    // The textbook's stepping only: each of the others would cost as much again.
    for shape in shapes(scene).filter(|shape| shape.stepping.variant().is_none()) {
        for (cost, key) in words.iter().filter(|(_, key)| key.len() > 1) {
            let pairs = puzzle.letters.iter().zip(key.iter().cycle()).take(GLANCE);
            let plain = Vec::from_iter(pairs.map(|(&cipher, &key)| shape.family.read(cipher, key)));
            tried.push((
                cost + layout.letter_cost(&plain, language),
                key,
                Shape { period: key.len(), ..shape },
            ));
        }
    }
    tried.sort_by_key(|&(cost, ..)| cost);
    tried.into_iter().take(KEPT).map(|(_, key, shape)| Key::Repeating(shape, key.clone())).collect()
}
