//! `eval` for a UC-GAN.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use cipherlens_core::ciphers::Cipher;
use cipherlens_core::ciphers::classical::Classical;
use cipherlens_core::ucgan::paper::Cost;
use cipherlens_core::ucgan::{AnyModel, AnySettings, Card, DomainCard};
use cipherlens_core::weights::Weights;

use super::dossier::{Dossier, ReportFile};
use super::exam::{Exam, Outcome, TestRows};
use super::lesson::Keyed;
use super::report::Report;
use super::{read_corpus, stem, workload};
use crate::context::Context;
use crate::devices::Backend;
use crate::failure::refuse;

#[derive(clap::Args)]
pub struct Options {
    /// UC-GAN: text to take test rows from [default: a built-in passage]
    #[arg(long, value_name = "FILE")]
    corpus: Option<PathBuf>,

    #[command(flatten)]
    test_rows: TestRows,

    #[command(flatten)]
    report: ReportFile,
}

impl Options {
    pub fn are_given(&self) -> bool {
        self.corpus.is_some() || self.test_rows.most.is_some() || self.report.path.is_some()
    }
}

pub async fn run(
    path: &Path,
    weights: &Weights,
    given: &[String],
    options: &Options,
    context: &Context,
) -> Result<()> {
    let (card, files) = (weights.card::<Card>()?, options.report.check()?);
    let device = context.device(workload(&card)).await?;
    let model = AnyModel::load(weights, &device.tensors).await?;
    let corpus = options.corpus.as_deref();
    let exam =
        Exam::new(keys(&model, &card.domains, given)?, &read_corpus(corpus)?, options.test_rows)?;
    let whole_rows = &exam.whole_rows(&model, usize::MAX).await?;
    let short_messages = &exam.short_messages(&model).await?;

    if let Some(files) = files {
        let discriminator = match &card.settings {
            AnySettings::Paper(settings) => {
                Cost::of_discriminator::<Backend>(settings, card.domains.len(), &device.tensors)
            }
            AnySettings::Compact(_) => None,
        };
        let dossier = Dossier {
            name: &stem(path),
            card: &card,
            corpus: corpus.map(stem),
            whole_rows,
            short_messages,
            generator: model.cost(),
            discriminator,
            file_bytes: weights.to_bytes().len(),
        };
        dossier.save(&files)?;
    }
    let directions = whole_rows.iter().map(Outcome::direction).collect();
    let report = Report::new(card.domains, directions, context.provenance(&device));
    context.print(&report.with_short_messages(short_messages))
}

/// The keys saved in the weights, and over them those `given`.
fn keys(model: &AnyModel<Backend>, domains: &[DomainCard], given: &[String]) -> Result<Vec<Keyed>> {
    let saved =
        domains.iter().filter_map(|domain| Some((domain.name.as_str(), domain.key.as_deref()?)));
    let mut keys = BTreeMap::new();
    for (name, key) in saved.chain(given.iter().map(|argument| domain_and_key(argument, domains))) {
        let cipher = name.parse().and_then(Cipher::classical).unwrap_or(cipher_by_form(key));
        keys.insert(
            model.find(name)?,
            Keyed { name: name.to_owned(), map: cipher.key(key)?, demonstration: None },
        );
    }
    if keys.is_empty() {
        refuse!(
            "These weights hold no key to score against. Give one, as --key {}:KEY.",
            domains[0].name
        );
    }
    Ok(keys.into_values().collect())
}

fn domain_and_key<'a>(argument: &'a str, domains: &'a [DomainCard]) -> (&'a str, &'a str) {
    argument.rsplit_once(':').unwrap_or_else(|| match domains {
        [only] => (&only.name, argument),
        _ => (cipher_by_form(argument).id(), argument),
    })
}

/// For a domain whose name does not say: a number, a whole alphabet, or else a word.
fn cipher_by_form(key: &str) -> Classical {
    let fits = |cipher: &Classical| cipher.key(key).is_ok();
    [Classical::Caesar, Classical::Substitution]
        .into_iter()
        .find(fits)
        .unwrap_or(Classical::Vigenere)
}
