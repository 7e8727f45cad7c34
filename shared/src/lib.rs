//! Neural cryptanalysis of classical and round-reduced ciphers, for native code and wasm.
//!
//! [`ucgan`] is generic over burn's backend, and [`neuralcpa`] runs on a [`Processor`]. Attacks are
//! handed ciphertext or a sealed [oracle](ciphers::oracle), never a key. Anything slow is a
//! [`Job`], which its caller drives one step at a time.
//!
//! ```
//! use burn::backend::{Autodiff, Flex};
//! use cipherlens_core::ciphers::classical::Classical;
//! use cipherlens_core::ucgan::{Corpus, Settings, Training};
//! use cipherlens_core::{Job, Seed};
//!
//! # pollster::block_on(async {
//! let key = Classical::Vigenere.key("lemon")?;
//! let mut parts = Corpus::Sampled.split(1, 1000, &mut Seed(1).stream("text"))?;
//! let traffic = parts.encrypted("intercepts", &key);
//!
//! // From here on, nothing knows the key.
//! let (settings, device) = (Settings::default(), Default::default());
//! let mut training =
//!     Training::<Autodiff<Flex>>::new(&parts.plain, &[traffic], settings, &device)?;
//! training.finish().await?;
//! let reading = training.translator().await?.decrypt("Lxfopv ef rnhr!", None);
//! assert_eq!(reading.text, "Attack at dawn!");
//! # Ok::<(), cipherlens_core::Error>(())
//! # }).unwrap();
//! ```

pub mod ciphers;
pub mod crack;
pub mod neuralcpa;
pub mod selfcheck;
pub mod text;
pub mod ucgan;
pub mod weights;

mod engine;
mod error;
mod job;
mod random;
mod rate;
mod simd;
mod tensors;
mod threads;

pub use engine::Processor;
pub use error::{Error, Result};
pub use job::{Job, Progress};
pub use random::{Rng, Seed};
pub use rate::Rate;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
