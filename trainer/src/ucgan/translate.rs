//! `encrypt --weights` and `decrypt --weights`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use cipherlens_core::ucgan::paper::Way;
use cipherlens_core::ucgan::{AnyModel, Card, Reading, Verdict};
use serde_json::json;

use super::workload;
use crate::context::Context;
use crate::crypt::{Arguments, messages};
use crate::devices::Backend;
use crate::failure::refuse;
use crate::input::Input;
use crate::store;

pub async fn run(way: Way, arguments: Arguments, context: &Context) -> Result<()> {
    let Arguments { mut cipher, mut file, weights, lines, .. } = arguments;
    let weights = store::load(&weights.unwrap_or_default())?;
    let card: Card = weights.card()?;
    let device = context.device(workload(&card)).await?;
    let model = AnyModel::<Backend>::load(&weights, &device.tensors).await?;

    // The cipher may be left out, and then a lone argument is the file.
    if way == Way::Decrypt && file.is_none() {
        let is_file = |name: &mut String| {
            model.find(name).is_err() && (name == "-" || Path::new(name).exists())
        };
        file = cipher.take_if(is_file).map(PathBuf::from);
    }
    let names = model.names();
    let named = cipher.map(|name| model.find(&name)).transpose()?;
    let warn_if_unsound = |name: &str| {
        let unsound = card
            .domains
            .iter()
            .find(|domain| domain.name == name && domain.verdict != Verdict::Converged);
        unsound.inspect(|domain| eprintln!("warning: {name}: {}", domain.verdict)).is_some()
    };

    match (way, named) {
        (Way::Encrypt, None) => {
            refuse!(
                "Name the cipher to imitate, as in `encrypt {} --weights ...`.",
                card.domains[0].name
            )
        }
        (Way::Encrypt, Some(target)) => {
            let text = Input::open(file.as_deref())?.text()?;
            let ciphertext = model.rewrite_each(&messages(&text, lines), target).await?.concat();
            warn_if_unsound(names[target]);
            context.print_either(
                &json!({ "ciphertext": ciphertext, "cipher": names[target] }),
                &ciphertext,
            )
        }
        (Way::Decrypt, source) => {
            let text = Input::open(file.as_deref())?.text()?;
            let readings = model.decrypt_each(&messages(&text, lines), source).await?;
            let cipher = names[commonest_source(&readings, names.len())];
            if source.is_some_and(|source| names[source] != cipher) {
                eprintln!(
                    "warning: This network cannot be told the cipher, and took it for {cipher}."
                );
            }
            let log_odds: f32 = readings.iter().map(|reading| reading.log_odds).sum();
            let confident = !warn_if_unsound(cipher) && log_odds > 0.0;
            if log_odds <= 0.0 {
                eprintln!("warning: {}", Reading::NOT_LANGUAGE);
            }
            let plaintext: String = readings.into_iter().map(|reading| reading.text).collect();
            let result = json!({
                "plaintext": plaintext, "cipher": cipher, "confident": confident, "log_odds": log_odds,
                "device": device.id,
            });
            context.print_either(&result, &plaintext)
        }
    }
}

fn commonest_source(readings: &[Reading], sources: usize) -> usize {
    let text_read_as = |source: &usize| -> usize {
        readings
            .iter()
            .filter(|reading| reading.source == *source)
            .map(|reading| reading.text.len())
            .sum()
    };
    (0..sources).max_by_key(text_read_as).unwrap_or_default()
}
