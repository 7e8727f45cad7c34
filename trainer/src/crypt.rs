//! `encrypt` and `decrypt`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use cipherlens_core::ciphers::Cipher;
use cipherlens_core::ciphers::block::{Key, Reduced};
use cipherlens_core::text;
use cipherlens_core::ucgan::paper::Way;

use crate::context::Context;
use crate::failure::refuse;
use crate::input::Input;
use crate::output::Stream;
use crate::ucgan;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("means").required(true))]
pub struct Arguments {
    /// caesar, vigenere, substitution or a block cipher; a UC-GAN can work it out when decrypting
    pub cipher: Option<String>,

    /// The text [default: standard input]
    pub file: Option<PathBuf>,

    /// A shift, a word, 26 letters, or hex for a block cipher
    #[arg(long, group = "means", requires = "cipher", allow_negative_numbers = true)]
    key: Option<String>,

    /// Use a UC-GAN instead of a key: a file, or a shipped model's name
    #[arg(long, group = "means", value_name = "W", conflicts_with_all = ["rounds", "hex"])]
    pub weights: Option<PathBuf>,

    /// Rounds of a block cipher [default: all]
    #[arg(long)]
    rounds: Option<usize>,

    /// Read and write one block of hex a line
    #[arg(long)]
    hex: bool,

    /// Treat each line as a message of its own, which restarts the key
    #[arg(long)]
    pub lines: bool,
}

/// Joined together again, the messages are the text.
pub fn messages(text: &str, by_line: bool) -> Vec<&str> {
    if by_line { text::lines(text).collect() } else { vec![text] }
}

pub async fn run(way: Way, arguments: Arguments, context: &Context) -> Result<()> {
    let (Some(cipher), Some(key)) = (&arguments.cipher, &arguments.key) else {
        return ucgan::translate::run(way, arguments, context).await;
    };
    let cipher: Cipher = cipher.parse()?;
    let input = || Input::open(arguments.file.as_deref());
    let output: String = match cipher {
        Cipher::Classical(cipher) => {
            if arguments.hex || arguments.rounds.is_some() {
                refuse!(
                    "--hex and --rounds are for block ciphers, not {}. Leave them out.",
                    cipher.id()
                );
            }
            let key = cipher.key(key)?;
            let map = if way == Way::Encrypt { key } else { key.inverse() };
            messages(&input()?.text()?, arguments.lines)
                .iter()
                .map(|message| map.apply(message))
                .collect()
        }
        Cipher::Block(spec) => {
            let cipher = spec.reduced(arguments.rounds.unwrap_or(spec.full_rounds))?;
            let key = spec.parse_key(key)?;
            if arguments.hex {
                return blocks(way, cipher, &key, input()?, context);
            }
            block_text(way, cipher, &key, &input()?.text()?, arguments.lines)?
        }
    };
    let product = if way == Way::Encrypt { "ciphertext" } else { "plaintext" };
    context.print_either(&BTreeMap::from([(product, &*output), ("cipher", cipher.id())]), &output)
}

fn block_text(way: Way, cipher: Reduced, key: &Key, text: &str, by_line: bool) -> Result<String> {
    let convert = |message: &str| match way {
        Way::Encrypt => Ok(cipher.encrypt_text(key, message) + "\n"),
        Way::Decrypt if message.trim().is_empty() => Ok(String::new()),
        Way::Decrypt => Ok(cipher.decrypt_text(key, message)?),
    };
    messages(text, by_line).into_iter().map(convert).collect()
}

fn blocks(way: Way, cipher: Reduced, key: &Key, mut input: Input, context: &Context) -> Result<()> {
    if way == Way::Decrypt && cipher.spec.is_stream() {
        refuse!("A block of {} is keystream, and has no inverse. Leave out --hex.", cipher.spec.id);
    }
    let mut output = Stream::new("blocks", context);
    while let Some(mut blocks) = input.records(|line| cipher.spec.parse_block(line))? {
        if way == Way::Encrypt {
            output.extend(cipher.encrypt_to_hex(key, blocks))?;
        } else {
            cipher.keyed(key).decrypt(&mut blocks);
            output.extend(blocks.into_iter().map(|block| cipher.spec.format_block(block)))?;
        }
    }
    output.finish()
}
