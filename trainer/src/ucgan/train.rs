//! `train ucgan`. Keys make the traffic and score the result; the training between sees neither.

use std::path::{Path, PathBuf};

use anyhow::Result;
use cipherlens_core::Rng;
use cipherlens_core::ciphers::Cipher;
use cipherlens_core::ciphers::classical::{Classical, LetterMap};
use cipherlens_core::text::Rows;
use cipherlens_core::ucgan::{
    self, Card, Domain, Model, PAPER_ROWS, Settings, Training, Translator,
};
use cipherlens_core::weights::Weights;

use super::read_corpus;
use super::report::Report;
use crate::arguments::learning_rate;
use crate::context::Context;
use crate::devices::{Backend, Workload};
use crate::input::read_text;
use crate::output::OutFile;
use crate::progress::drive;

#[derive(clap::Args)]
pub struct Arguments {
    /// Real text in any language written in a to z [default: sampled English]
    #[arg(long, value_name = "FILE")]
    corpus: Option<PathBuf>,

    /// A cipher to learn, under a random key if none is given [default: the paper's three]
    #[arg(long, value_name = "NAME[:KEY]")]
    cipher: Vec<String>,

    /// Traffic under an unknown key, one message a line, named after the file's stem
    #[arg(long, value_name = "FILE")]
    ciphertext: Vec<PathBuf>,

    /// The network
    #[arg(long, default_value = "compact", value_parser = ["compact"])]
    model: String,

    /// Rows of 100 letters for the plaintext, and for each --cipher
    #[arg(long, default_value_t = PAPER_ROWS as u32, value_parser = clap::value_parser!(u32).range(1..=200_000))]
    rows: u32,

    /// Training steps, each of which sees all the rows
    #[arg(long, default_value_t = Settings::default().steps, value_parser = clap::value_parser!(u64).range(1..))]
    steps: u64,

    /// The generator's learning rate
    #[arg(long, default_value_t = Settings::default().learning_rate, value_parser = learning_rate)]
    lr: f64,

    #[command(flatten)]
    out: OutFile,
}

/// A cipher whose key the trainer holds.
struct Keyed {
    name: String,
    map: LetterMap,
    /// The key as typed, if it is the paper's or was drawn here, and so may be saved.
    demonstration: Option<String>,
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
        Ok(Self {
            name: cipher.id().to_owned(),
            map: ucgan::learnable(cipher.key(key)?)?,
            demonstration: None,
        })
    }
}

impl Arguments {
    fn keyed_ciphers(&self, rng: &mut Rng) -> Result<Vec<Keyed>> {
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

pub async fn run(arguments: Arguments, context: &Context) -> Result<()> {
    ucgan::check_domain_count((arguments.cipher.len() + arguments.ciphertext.len()).max(1))?;
    let keyed = arguments.keyed_ciphers(&mut context.seed().stream("key"))?;
    arguments.out.check()?;
    let device = context.device(Workload::Light).await?;

    let corpus = read_corpus(arguments.corpus.as_deref())?;
    let mut parts =
        corpus.split(keyed.len(), arguments.rows as usize, &mut context.seed().stream("text"))?;
    let mut traffic: Vec<_> =
        keyed.iter().map(|keyed| parts.encrypted(&keyed.name, &keyed.map)).collect();
    for path in &arguments.ciphertext {
        traffic.push(Domain { name: stem(path), rows: Rows::from_lines(&read_text(path)?) });
    }

    let settings = Settings { steps: arguments.steps, learning_rate: arguments.lr };
    let mut training =
        Training::<Backend>::new(&parts.plain, &traffic, settings, &device.training())?;
    drive(&mut training, "Training", |_, losses| format!("loss {:.4}", losses.generator)).await?;

    let tensors = training.tensors().await?;
    let mut domains = training.judge().await?;
    let model = Translator::from_tensors::<Backend>(&domains, &tensors, &device.inference).await?;
    let (test, mut directions) = (corpus.test_rows()?, Vec::new());
    for (keyed, domain) in keyed.into_iter().zip(&mut domains) {
        directions.extend(ucgan::evaluate(&model, model.find(&keyed.name)?, &keyed.map, &test));
        domain.key = keyed.demonstration;
    }

    let corpus = arguments.corpus.as_deref().map(stem);
    let provenance = context.provenance(&device);
    let card = Card { model: Model::Compact, domains, settings, corpus, directions, provenance };
    arguments.out.save(&Weights::new(&card, tensors).to_bytes())?;
    context.print(&Report::new(card.domains, card.directions, card.provenance))
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
