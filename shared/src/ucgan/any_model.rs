//! One way to use weights of any of the four kinds.

use burn::prelude::*;
use serde::{Deserialize, Serialize};

use super::paper::{self, Cost, Way};
use super::translator::{LETTERS_TO_RECOGNISE, find_domain};
use super::{AnySettings, Card, DomainCard, Reading, Translator, UcganError};
use crate::Result;
use crate::text::{self, Letter};
use crate::weights::{Tensors, Weights};

/// Domains are numbered with plaintext as 0, and then the ciphers in training order.
#[allow(clippy::large_enum_variant, reason = "there is one model, not a collection of them")]
pub enum AnyModel<B: Backend> {
    Compact(Translator),
    /// The paper's generator, CipherGAN or Pix2Pix.
    Paper(paper::Translator<B>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Translation {
    /// With case and punctuation kept.
    pub text: String,
    /// The chance that the model gives to each letter of `text`.
    pub confidences: Vec<f32>,
    /// The cipher that it was read as, or written in.
    pub cipher: String,
    /// For a decryption, the log of the odds that `text` is language rather than random letters.
    pub log_odds: Option<f32>,
}

impl<B: Backend> AnyModel<B> {
    pub async fn load(weights: &Weights, device: &B::Device) -> Result<Self> {
        let Card { settings, domains, .. } = weights.card()?;
        Self::from_tensors(&settings, &domains, &weights.tensors, device).await
    }

    pub async fn from_tensors(
        settings: &AnySettings,
        domains: &[DomainCard],
        tensors: &Tensors,
        device: &B::Device,
    ) -> Result<Self> {
        Ok(match settings {
            AnySettings::Compact(_) => {
                Self::Compact(Translator::from_tensors::<B>(domains, tensors, device).await?)
            }
            AnySettings::Paper(settings) => {
                Self::Paper(paper::Translator::from_tensors(settings, domains, tensors, device)?)
            }
        })
    }

    /// Rewrites a message of any length in the domain called `target`: [`PLAIN`](super::PLAIN) to
    /// decrypt it, under whichever cipher the model takes it for, or a cipher's name to encrypt it.
    pub async fn translate(&self, message: &str, target: &str) -> Result<Translation> {
        let target = self.find(target)?;
        let (text, confidences, cipher, log_odds) = match self {
            Self::Compact(model) if target == 0 => {
                let Reading { text, source, log_odds } = model.decrypt(message, None);
                (
                    text,
                    model.ciphers()[source].confidences(message).collect(),
                    source,
                    Some(log_odds),
                )
            }
            Self::Compact(model) => {
                let cipher = &model.ciphers()[target];
                let text = cipher.encryption().apply(message);
                let confidences = cipher.confidences(&text).collect();
                (text, confidences, target, None)
            }
            Self::Paper(model) => {
                let given = letters_of(&[message]);
                let (letters, confidences): (Vec<_>, _) =
                    model.translate(&given, target).await?.into_iter().flatten().unzip();
                let text = respell(message, &letters);
                if target == 0 {
                    let log_odds = fluency(model, &letters);
                    (text, confidences, model.sources(&given, &[letters]).await?[0], Some(log_odds))
                } else {
                    (text, confidences, target, None)
                }
            }
        };
        Ok(Translation { text, confidences, cipher: self.names()[cipher].to_owned(), log_odds })
    }

    /// Reads messages that may each be in a different cipher. Only the compact model can make use
    /// of a `source`: the paper's generator has no input for it.
    pub async fn decrypt_each(
        &self,
        messages: &[&str],
        source: Option<usize>,
    ) -> Result<Vec<Reading>> {
        let model = match self {
            Self::Compact(model) => return Ok(model.decrypt_each(messages, source)),
            Self::Paper(model) => model,
        };
        let given = letters_of(messages);
        let readings = best_letters(model, &given, 0).await?;
        let sources = model.sources(&given, &readings).await?;
        let read = |((message, letters), source): ((&&str, Vec<_>), _)| Reading {
            text: respell(message, &letters),
            source,
            log_odds: fluency(model, &letters),
        };
        Ok(messages.iter().zip(readings).zip(sources).map(read).collect())
    }

    /// Rewrites each message, on its own evidence, in the domain `target`.
    pub async fn rewrite_each(&self, messages: &[&str], target: usize) -> Result<Vec<String>> {
        Ok(match self {
            Self::Compact(model) if target == 0 => {
                messages.iter().map(|message| model.decrypt(message, None).text).collect()
            }
            Self::Compact(model) => {
                let map = model.ciphers()[target].encryption();
                messages.iter().map(|message| map.apply(message)).collect()
            }
            Self::Paper(model) => {
                let rewritten = best_letters(model, &letters_of(messages), target).await?;
                messages
                    .iter()
                    .zip(rewritten)
                    .map(|(message, letters)| respell(message, &letters))
                    .collect()
            }
        })
    }

    pub fn names(&self) -> Vec<&str> {
        match self {
            Self::Compact(model) => {
                model.ciphers().iter().map(|cipher| cipher.name.as_str()).collect()
            }
            Self::Paper(model) => model.names().iter().map(String::as_str).collect(),
        }
    }

    pub fn find(&self, name: &str) -> Result<usize, UcganError> {
        find_domain(self.names().into_iter(), name)
    }

    /// Both, for every model but Pix2Pix.
    pub fn ways(&self) -> impl Iterator<Item = Way> {
        Way::ALL.into_iter().filter(|&way| match self {
            Self::Compact(_) => true,
            Self::Paper(model) => model.method().learns(way),
        })
    }

    pub fn cost(&self) -> Cost {
        match self {
            Self::Compact(model) => Cost { parameters: model.parameters(), macs: model.macs() },
            Self::Paper(model) => model.cost(),
        }
    }
}

async fn best_letters<B: Backend>(
    model: &paper::Translator<B>,
    messages: &[Vec<Letter>],
    target: usize,
) -> Result<Vec<Vec<Letter>>> {
    let translations = model.translate(messages, target).await?.into_iter();
    Ok(translations
        .map(|guesses| guesses.into_iter().map(|(letter, _)| letter).collect())
        .collect())
}

fn fluency<B: Backend>(model: &paper::Translator<B>, reading: &[Letter]) -> f32 {
    model.language().log_odds(reading.iter().copied().take(LETTERS_TO_RECOGNISE))
}

fn letters_of(messages: &[&str]) -> Vec<Vec<Letter>> {
    messages.iter().map(|message| text::letters(message).collect()).collect()
}

/// `message` with these letters in place of its own.
fn respell(message: &str, letters: &[Letter]) -> String {
    let mut letters = letters.iter().copied();
    text::rewrite(message, |own| letters.next().unwrap_or(own))
}
