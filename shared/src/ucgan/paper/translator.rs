//! A trained generator at work on messages of any length.

use burn::prelude::*;

use super::data::common_period;
use super::discriminator::Discriminator;
use super::generator::{Frozen, Generator};
use super::layers::Maker;
use super::rows::{Row, cut};
use super::{Change, Method, Precision, Settings, Way};
use crate::text::{LETTERS, Letter, LetterModel};
use crate::ucgan::translator::argmax;
use crate::ucgan::{DomainCard, LearnedCipher, PLAIN, ROW, UcganError, check_cards};
use crate::weights::{Tensors, WeightsError};
use crate::{Error, Result, Seed};

/// Rows in one pass: enough to fill a device, and few enough for a browser's memory.
const BATCH: usize = 32;

/// A letter, and the chance that the generator gives it.
pub type Guess = (Letter, f32);

pub struct Translator<B: Backend> {
    frozen: Frozen<B>,
    method: Method,
    /// Plaintext first.
    names: Vec<String>,
    period: usize,
    language: LetterModel,
}

/// The size of one kind of network.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cost {
    pub parameters: usize,
    /// Multiply-adds for one row.
    pub macs: usize,
}

impl Cost {
    /// Of one discriminator, if these settings train any, for this many ciphers.
    pub fn of_discriminator<B: Backend>(
        settings: &Settings,
        ciphers: usize,
        device: &B::Device,
    ) -> Option<Self> {
        (!settings.method.makes(Change::TrigramCritic)).then(|| {
            let network =
                blank(device, |maker| Discriminator::<B>::new(settings, ciphers + 1, maker));
            Self { parameters: network.num_params(), macs: network.macs() }
        })
    }
}

/// A network whose weights do not matter.
pub(super) fn blank<B: Backend, M>(device: &B::Device, make: impl FnOnce(&mut Maker<B>) -> M) -> M {
    make(&mut Maker { rng: &mut Seed(0).stream("blank"), device, precision: Precision::Full })
}

impl<B: Backend> Translator<B> {
    pub(super) fn new<'a>(
        generator: Generator<B>,
        method: Method,
        ciphers: impl Iterator<Item = &'a str>,
        period: usize,
        language: LetterModel,
    ) -> Self {
        let names = [PLAIN].into_iter().chain(ciphers).map(str::to_owned).collect();
        Self { frozen: Frozen::new(generator), method, names, period, language }
    }

    pub fn from_tensors(
        settings: &Settings,
        domains: &[DomainCard],
        tensors: &Tensors,
        device: &B::Device,
    ) -> Result<Self> {
        check_cards(domains)?;
        let period = settings
            .check()
            .and(settings.method.check_cipher_count(domains.len()))
            .and(common_period(domains.iter().map(|domain| domain.period)))
            .map_err(|_| WeightsError::damaged("its settings are impossible"))?;
        // A small file must not have a large network made for it.
        if tensors.numbers() < 2 * settings.size.blocks * settings.size.width.pow(2) {
            return Err(WeightsError::damaged("it is too small for its settings").into());
        }
        let generator =
            blank(device, |maker| Generator::new(settings, domains.len() + 1, None, maker));
        let names = domains.iter().map(|domain| domain.name.as_str());
        let (generator, language) = (tensors.load_into(generator)?, LetterModel::load(tensors)?);
        Ok(Self::new(generator, settings.method.clone(), names, period, language))
    }

    /// Plaintext first, and then the ciphers in training order.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn method(&self) -> &Method {
        &self.method
    }

    pub fn language(&self) -> &LetterModel {
        &self.language
    }

    /// Of all that the weights hold: in CipherGAN, the parameters of both generators.
    pub fn cost(&self) -> Cost {
        let generator = &self.frozen.generator;
        Cost { parameters: generator.num_params(), macs: generator.macs() }
    }

    /// Rewrites each message in the domain `target`, one guess for each of its letters.
    pub async fn translate(
        &self,
        messages: &[Vec<Letter>],
        target: usize,
    ) -> Result<Vec<Vec<Guess>>> {
        let way = if target == 0 { Way::Decrypt } else { Way::Encrypt };
        if !self.method.learns(way) {
            return Err(UcganError::OneWay.into());
        }
        let mut translations = vec![Vec::new(); messages.len()];
        let mut pieces = messages.iter().enumerate().flat_map(|(index, message)| {
            cut(message, self.period).map(move |(row, own)| (row, (index, own)))
        });
        loop {
            let (rows, places): (Vec<_>, Vec<_>) = pieces.by_ref().take(BATCH).unzip();
            if rows.is_empty() {
                return Ok(translations);
            }
            for (guesses, (index, own)) in self.pass(&rows, target).await?.chunks(ROW).zip(places) {
                translations[index].extend_from_slice(&guesses[own]);
            }
        }
    }

    /// The generator never says which cipher it took a message for. This finds, for each message,
    /// the one whose imitation of its `reading` is most like it.
    pub async fn sources(
        &self,
        messages: &[Vec<Letter>],
        readings: &[Vec<Letter>],
    ) -> Result<Vec<usize>> {
        if self.names.len() == 2 {
            return Ok(vec![1; messages.len()]);
        }
        let openings = Vec::from_iter(
            readings.iter().map(|reading| reading[..reading.len().min(ROW)].to_vec()),
        );
        let mut likeness = vec![Vec::new(); messages.len()];
        for cipher in 1..self.names.len() {
            let imitations = self.translate(&openings, cipher).await?;
            for ((likeness, message), imitation) in
                likeness.iter_mut().zip(messages).zip(imitations)
            {
                let same =
                    message.iter().zip(imitation).filter(|&(&given, (guess, _))| given == guess);
                likeness.push(same.count() as f32);
            }
        }
        Ok(likeness.iter().map(|likeness| 1 + argmax(likeness)).collect())
    }

    /// The letter maps that best describe what the generator does with `rows`. One that ignores
    /// its input and recites fluent text has no such maps, and is found out by them.
    pub(super) async fn habits(
        &self,
        rows: &[Row],
        cipher: usize,
        way: Way,
        period: usize,
    ) -> Result<LearnedCipher> {
        let mut maps = vec![[[0.0; LETTERS]; LETTERS]; period];
        let share = 1.0 / (rows.len() * ROW) as f32;
        for rows in rows.chunks(BATCH) {
            let guesses = self.pass(rows, way.order(0, cipher)[1]).await?;
            for (index, (&given, (guess, _))) in rows.as_flattened().iter().zip(guesses).enumerate()
            {
                let [plain, secret] = way.order(given, guess).map(usize::from);
                maps[index % ROW % period][secret][plain] += share;
            }
        }
        // The permutations follow frequencies, so that a common letter wins over a rare one that
        // is read as the same. The maps then become chances.
        let mut learned = LearnedCipher::new(&self.names[cipher], &maps);
        for frequencies in learned.maps.as_flattened_mut() {
            let total = frequencies.iter().sum::<f32>().max(f32::MIN_POSITIVE);
            *frequencies = frequencies.map(|frequency| frequency / total);
        }
        Ok(learned)
    }

    async fn pass(&self, rows: &[Row], target: usize) -> Result<Vec<Guess>> {
        let guesses = self.frozen.translate(rows, target).await?;
        if guesses.iter().all(|(_, chance)| chance.is_finite()) {
            Ok(guesses)
        } else {
            Err(Error::Diverged)
        }
    }
}
