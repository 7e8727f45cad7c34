//! `score`.

use std::path::PathBuf;

use anyhow::Result;
use cipherlens_core::neuralcpa::Distinguisher;

use crate::context::Context;
use crate::input::Input;
use crate::output::Stream;
use crate::store;

#[derive(clap::Args)]
pub struct Arguments {
    /// Two hex ciphertexts a line [default: standard input]
    file: Option<PathBuf>,

    /// A weights file, or a shipped model's name
    #[arg(long, value_name = "W")]
    weights: PathBuf,
}

pub async fn run(arguments: Arguments, context: &Context) -> Result<()> {
    let weights = store::load(&arguments.weights)?;
    let device = context.device(super::workload(&weights.card()?)).await?;
    let model = Distinguisher::load(&weights, &device.processor)?;
    let spec = model.target().cipher.spec;

    let mut input = Input::open(arguments.file.as_deref())?;
    let mut output = Stream::new("logits", context);
    while let Some(pairs) = input.records(|line| spec.parse_pair(line))? {
        output.extend(model.score(&pairs).await?)?;
    }
    output.finish()
}
