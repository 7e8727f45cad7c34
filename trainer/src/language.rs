//! `train language`, which makes the built-in English statistics.

use std::path::PathBuf;

use anyhow::Result;
use cipherlens_core::Error;
use cipherlens_core::text::{self, LetterModel, Rows, Trigrams};
use serde_json::json;

use crate::context::Context;
use crate::input::Input;
use crate::output::OutFile;

#[derive(clap::Args)]
pub struct Arguments {
    /// Running text [default: standard input]
    file: Option<PathBuf>,

    #[command(flatten)]
    out: OutFile,
}

pub fn run(arguments: &Arguments, context: &Context) -> Result<()> {
    arguments.out.check()?;
    let rows = Rows::from_iter([text::letters(&Input::open(arguments.file.as_deref())?.text()?)]);
    if rows.is_empty() {
        return Err(Error::EmptyInput.into());
    }
    arguments.out.save(&LetterModel::fit(&Trigrams::count(&rows, 1)).to_weights().to_bytes())?;
    let letters = rows.letter_count();
    context
        .print_either(&json!({ "letters": letters }), format_args!("Counted {letters} letters.\n"))
}
