//! What a UC-GAN learns from. Keys make the traffic and score the result; the training between
//! sees neither.

use std::path::PathBuf;

use anyhow::Result;
use cipherlens_core::ciphers::Cipher;
use cipherlens_core::ciphers::classical::{Classical, LetterMap};
use cipherlens_core::text::Rows;
use cipherlens_core::ucgan::{self, Domain, Model, PAPER_ROWS, UcganError};
use cipherlens_core::{Rng, Seed};
use clap::value_parser;

use super::exam::{Exam, TestRows};
use super::{read_corpus, stem};
use crate::input::read_text;

/// Stands for the paper's key, which is public and so may be saved. No real key looks like it.
const PAPERS_KEY: &str = "@paper";

#[derive(clap::Args)]
pub struct Text {
    /// Real text in any language written in a to z [default: sampled English]
    #[arg(long, value_name = "FILE")]
    corpus: Option<PathBuf>,

    /// Rows of 100 letters for the plaintext, and for each cipher that is encrypted here
    #[arg(long, default_value_t = PAPER_ROWS as u32, value_parser = value_parser!(u32).range(1..=200_000))]
    rows: u32,

    #[command(flatten)]
    test_rows: TestRows,
}

#[derive(Default, clap::Args)]
pub struct Ciphers {
    /// A cipher to learn, under a random key if none is given, or the paper's for @paper
    /// [default: the paper's three]
    #[arg(long, value_name = "NAME[:KEY]")]
    cipher: Vec<String>,

    /// Traffic under an unknown key, one message a line, named after the file's stem
    #[arg(long, value_name = "FILE")]
    ciphertext: Vec<PathBuf>,
}

pub struct Lesson {
    pub plain: Rows,
    pub traffic: Vec<Domain>,
    pub exam: Exam,
    /// The file name of the text.
    pub corpus: Option<String>,
    pub seed: Seed,
}

impl Lesson {
    pub fn new(text: &Text, ciphers: &Ciphers, model: Model, seed: Seed) -> Result<Self> {
        let Ciphers { cipher, ciphertext } = ciphers;
        ucgan::check_domain_count((cipher.len() + ciphertext.len()).max(1))?;
        if model == Model::Pix2Pix && !ciphertext.is_empty() {
            return Err(UcganError::Unpaired.into());
        }
        let keys = ciphers.keyed(&mut seed.stream("key"))?;
        let corpus = read_corpus(text.corpus.as_deref())?;
        let mut parts = corpus.split(keys.len(), text.rows as usize, &mut seed.stream("text"))?;
        let encrypt = |Keyed { name, map, .. }: &Keyed| match model {
            Model::Pix2Pix => parts.paired(name, map),
            _ => parts.encrypted(name, map),
        };
        let mut traffic: Vec<_> = keys.iter().map(encrypt).collect();
        for path in ciphertext {
            traffic.push(Domain { name: stem(path), rows: Rows::from_lines(&read_text(path)?) });
        }
        let exam = Exam::new(keys, &corpus, text.test_rows)?;
        Ok(Self {
            plain: parts.plain,
            traffic,
            exam,
            corpus: text.corpus.as_deref().map(stem),
            seed,
        })
    }
}

/// A cipher whose key the trainer holds.
pub struct Keyed {
    pub name: String,
    pub map: LetterMap,
    /// The key as typed, if it is the paper's or was drawn here, and so may be saved.
    pub demonstration: Option<String>,
}

impl Keyed {
    fn demonstration(cipher: Classical, key: String) -> Result<Self> {
        Ok(Self { name: cipher.id().to_owned(), map: cipher.key(&key)?, demonstration: Some(key) })
    }

    fn parse(argument: &str, rng: &mut Rng) -> Result<Self> {
        let cipher = |name: &str| name.parse::<Cipher>()?.classical();
        let Some((name, key)) = argument.split_once(':') else {
            let cipher = cipher(argument)?;
            return Self::demonstration(cipher, cipher.random_key(rng));
        };
        let cipher = cipher(name)?;
        if key == PAPERS_KEY {
            return Self::demonstration(cipher, cipher.paper_key().to_owned());
        }
        Ok(Self {
            name: cipher.id().to_owned(),
            map: ucgan::learnable(cipher.key(key)?)?,
            demonstration: None,
        })
    }
}

impl Ciphers {
    /// One of the paper's ciphers, under the paper's key.
    pub fn of_paper(cipher: Classical) -> Self {
        Self { cipher: vec![format!("{}:{PAPERS_KEY}", cipher.id())], ciphertext: Vec::new() }
    }

    fn keyed(&self, rng: &mut Rng) -> Result<Vec<Keyed>> {
        if self.cipher.is_empty() && self.ciphertext.is_empty() {
            let paper =
                |cipher: Classical| Keyed::demonstration(cipher, cipher.paper_key().to_owned());
            return Classical::ALL.into_iter().map(paper).collect();
        }
        let mut ciphers: Vec<Keyed> = Vec::new();
        for argument in &self.cipher {
            let mut keyed = Keyed::parse(argument, rng)?;
            let namesakes =
                ciphers.iter().filter(|earlier| earlier.name.starts_with(&keyed.name)).count();
            if namesakes > 0 {
                keyed.name = format!("{}-{}", keyed.name, namesakes + 1);
            }
            ciphers.push(keyed);
        }
        Ok(ciphers)
    }
}
