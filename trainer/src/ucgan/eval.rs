//! `eval` for a UC-GAN.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use cipherlens_core::ciphers::Cipher;
use cipherlens_core::ciphers::classical::Classical;
use cipherlens_core::ucgan::{self, Card, DomainCard, Translator};
use cipherlens_core::weights::Weights;

use super::read_corpus;
use super::report::Report;
use crate::context::Context;
use crate::devices::{Backend, Workload};
use crate::failure::refuse;

pub async fn run(
    weights: &Weights,
    given: &[String],
    corpus: Option<&Path>,
    context: &Context,
) -> Result<()> {
    let Card { domains, .. } = weights.card()?;
    let device = context.device(Workload::Light).await?;
    let model = Translator::load::<Backend>(weights, &device.inference).await?;

    let saved =
        domains.iter().filter_map(|domain| Some((domain.name.as_str(), domain.key.as_deref()?)));
    let mut keys = BTreeMap::new();
    for (name, key) in saved.chain(given.iter().map(|argument| domain_and_key(argument, &domains)))
    {
        let cipher = name.parse().and_then(Cipher::classical).unwrap_or(cipher_by_form(key));
        keys.insert(model.find(name)?, cipher.key(key)?);
    }
    if keys.is_empty() {
        refuse!(
            "These weights hold no key to score against. Give one, as --key {}:KEY.",
            domains[0].name
        );
    }

    let test = read_corpus(corpus)?.test_rows()?;
    let directions =
        keys.iter().flat_map(|(&domain, key)| ucgan::evaluate(&model, domain, key, &test));
    context.print(&Report::new(domains, directions.collect(), context.provenance(&device)))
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
