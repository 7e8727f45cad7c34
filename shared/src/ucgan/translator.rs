//! A trained UC-GAN at work. The device computes the generator's maps once; after that a letter
//! costs one look-up, so a message may have any length.

use burn::prelude::*;
use pathfinding::prelude::{Matrix, kuhn_munkres};
use serde::{Deserialize, Serialize};

use super::networks::Generator;
use super::{Card, DomainCard, Model, PLAIN, ROW, UcganError, check_cards};
use crate::ciphers::classical::{Alphabet, LetterMap};
use crate::tensors::download;
use crate::text::{self, ALPHABET, LETTERS, Letter, LetterModel};
use crate::weights::{Tensors, Weights};
use crate::{Error, Result};

/// Far more than it takes to recognise a cipher.
pub(super) const LETTERS_TO_RECOGNISE: usize = 1000;

/// Chances `[cipher letter][plain letter]`.
type SoftMap = [[f32; LETTERS]; LETTERS];

/// What the model believes about one domain.
#[derive(Clone, Serialize, Deserialize)]
pub struct LearnedCipher {
    pub name: String,
    /// One for each key position.
    pub maps: Vec<SoftMap>,
    /// The likeliest permutations under `maps`.
    pub decryption: LetterMap,
}

impl LearnedCipher {
    pub(super) fn new(name: &str, maps: &[SoftMap]) -> Self {
        let decryption = LetterMap::new(maps.iter().map(likeliest_permutation).collect());
        Self { name: name.to_owned(), maps: maps.to_vec(), decryption }
    }

    fn plain() -> Self {
        Self::new(PLAIN, &[ALPHABET.map(|from| ALPHABET.map(|to| f32::from(from == to)))])
    }

    /// The chance that the model gives to its own reading of a cipher letter.
    pub fn confidence(&self, position: usize, letter: Letter) -> f32 {
        let reading = self.decryption.at(position)[usize::from(letter)];
        self.maps[position % self.maps.len()][usize::from(letter)][usize::from(reading)]
    }

    /// The confidence in each letter of `ciphertext`.
    pub fn confidences(&self, ciphertext: &str) -> impl Iterator<Item = f32> {
        text::letters(ciphertext)
            .enumerate()
            .map(|(position, letter)| self.confidence(position, letter))
    }

    pub fn encryption(&self) -> LetterMap {
        self.decryption.inverse()
    }
}

fn likeliest_permutation(map: &SoftMap) -> Alphabet {
    let weights = Matrix::from_fn(LETTERS, LETTERS, |(from, to)| (map[from][to] * 1e6) as i32);
    let (_, assignment) = kuhn_munkres(&weights);
    ALPHABET.map(|from| assignment[usize::from(from)] as Letter)
}

pub struct Reading {
    pub text: String,
    /// The index, among [`Translator::ciphers`], of the cipher that it was read as.
    pub source: usize,
    /// The log of the odds that the text is language rather than random letters.
    pub log_odds: f32,
}

impl Reading {
    /// What to tell the user when the log odds are not above zero.
    pub const NOT_LANGUAGE: &str = "This reading does not look like language. The message may be too short to tell, or under a key that the model was not trained on.";
}

pub struct Translator {
    ciphers: Vec<LearnedCipher>,
    language: LetterModel,
}

impl Translator {
    pub(super) async fn new<B: Backend>(
        generator: &Generator<B>,
        periods: impl Iterator<Item = (&str, usize)>,
        language: LetterModel,
    ) -> Result<Self> {
        let chances = download(generator.maps()).await?;
        if !chances.iter().all(|chance| chance.is_finite()) {
            return Err(Error::Diverged);
        }
        let mut maps: &[SoftMap] = chances.as_chunks().0.as_chunks().0;
        let mut ciphers = vec![LearnedCipher::plain()];
        for (name, period) in periods {
            ciphers.push(LearnedCipher::new(name, &maps[..period]));
            maps = &maps[period..];
        }
        Ok(Self { ciphers, language })
    }

    pub async fn load<B: Backend>(weights: &Weights, device: &B::Device) -> Result<Self> {
        let Card { model, domains, .. } = weights.card()?;
        if model != Model::Compact {
            return Err(UcganError::NotCompact.into());
        }
        Self::from_tensors::<B>(&domains, &weights.tensors, device).await
    }

    pub async fn from_tensors<B: Backend>(
        domains: &[DomainCard],
        tensors: &Tensors,
        device: &B::Device,
    ) -> Result<Self> {
        let periods = domains.iter().map(|domain| (domain.name.as_str(), domain.period));
        check_cards(domains)?;
        let blank = Generator::<B>::new(periods.clone().map(|(_, period)| period).sum(), device);
        let generator = tensors.load_into(blank)?;
        Self::new(&generator, periods, LetterModel::load(tensors)?).await
    }

    /// Plaintext first, as the cipher that changes nothing; then the domains in training order.
    pub fn ciphers(&self) -> &[LearnedCipher] {
        &self.ciphers
    }

    pub fn find(&self, name: &str) -> Result<usize, UcganError> {
        find_domain(self.ciphers.iter().map(|cipher| cipher.name.as_str()), name)
    }

    pub fn parameters(&self) -> usize {
        self.ciphers[1..].iter().map(|cipher| cipher.maps.len() * LETTERS * LETTERS).sum()
    }

    /// Multiply-adds for a row, counted as the product of each one-hot letter with its map.
    pub fn macs(&self) -> usize {
        ROW * LETTERS * LETTERS
    }

    /// For each cipher, the chance that it wrote `ciphertext`, given that one of them did.
    pub fn beliefs(&self, ciphertext: &str) -> Vec<f32> {
        let evidence = self.evidence(ciphertext);
        let odds = evidence.iter().map(|log_odds| (log_odds - evidence[argmax(&evidence)]).exp());
        let total: f32 = odds.clone().sum();
        odds.map(|odds| odds / total).collect()
    }

    /// Reads one message. With no `source`, the cipher whose reading is most fluent is taken.
    pub fn decrypt(&self, ciphertext: &str, source: Option<usize>) -> Reading {
        let evidence = self.evidence(ciphertext);
        self.read(ciphertext, source.unwrap_or_else(|| argmax(&evidence)), &evidence)
    }

    /// Reads messages that may each be in a different cipher. One that is too short to tell
    /// leans towards the ciphers of the others.
    pub fn decrypt_each(&self, messages: &[&str], source: Option<usize>) -> Vec<Reading> {
        let evidence: Vec<_> = messages.iter().map(|message| self.evidence(message)).collect();
        let mut votes = vec![1.0_f64; self.ciphers.len()];
        for evidence in &evidence {
            let best = argmax(evidence);
            votes[best] += f64::from(evidence[best] > 0.0);
        }
        let likeliest = |evidence: &[f32]| {
            argmax(&Vec::from_iter(
                evidence.iter().zip(&votes).map(|(e, votes)| e + votes.ln() as f32),
            ))
        };
        let read = |(message, evidence): (&&str, &Vec<f32>)| {
            self.read(message, source.unwrap_or_else(|| likeliest(evidence)), evidence)
        };
        messages.iter().zip(&evidence).map(read).collect()
    }

    fn read(&self, ciphertext: &str, source: usize, evidence: &[f32]) -> Reading {
        let text = self.ciphers[source].decryption.apply(ciphertext);
        Reading { text, source, log_odds: evidence[source] }
    }

    /// The log odds of each cipher's reading.
    fn evidence(&self, ciphertext: &str) -> Vec<f32> {
        let letters: Vec<_> = text::letters(ciphertext).take(LETTERS_TO_RECOGNISE).collect();
        let readings =
            self.ciphers.iter().map(|cipher| cipher.decryption.apply_to_letters(&letters));
        readings.map(|reading| self.language.log_odds(reading)).collect()
    }
}

/// The index of `name` among `names`, of which the first is plaintext's.
pub(super) fn find_domain<'a>(
    names: impl Iterator<Item = &'a str> + Clone,
    name: &str,
) -> Result<usize, UcganError> {
    names.clone().position(|known| known == name).ok_or_else(|| UcganError::UnknownDomain {
        name: name.to_owned(),
        known: Vec::from_iter(names.skip(1)).join(", "),
    })
}

/// The first of the largest.
pub(super) fn argmax(values: &[f32]) -> usize {
    (1..values.len()).fold(0, |best, index| if values[index] > values[best] { index } else { best })
}
