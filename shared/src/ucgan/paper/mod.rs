//! The UC-GAN paper's own networks, and its two baselines, CipherGAN and Pix2Pix.
//!
//! All of them read rows of exactly [`ROW`](super::ROW) letters, and share their layers and one
//! [`Training`] loop. A [`Method`] says which losses that loop descends.

mod chain;
mod columns;
mod data;
mod discriminator;
mod drill;
mod figures;
mod generator;
mod layers;
mod loss;
mod methods;
mod network;
mod norm;
#[cfg(test)]
mod parity;
mod rows;
mod settings;
mod training;
mod translator;
mod trigram_critic;

pub use chain::Trainable;
pub use drill::Drill;
pub use figures::table_8;
pub use settings::{BATCH, Change, Method, Precision, Settings, Size, Way};
pub use training::{Checkpoint, Losses, Training};
pub use translator::{Cost, Translator};
