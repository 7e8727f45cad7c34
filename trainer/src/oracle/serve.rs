//! `oracle`: the other end of the protocol, for attacks to be checked against.

use std::convert::Infallible;

use anyhow::Result;
use cipherlens_core::ciphers::Cipher;
use cipherlens_core::ciphers::block::{Block, Spec};
use cipherlens_core::ciphers::oracle::{Answer, Oracle};

use super::Victim;
use super::protocol::{LOST, OK, REFUSAL, Request, WON};
use crate::context::Context;
use crate::input::Input;
use crate::output::Stream;

#[derive(clap::Args)]
pub struct Arguments {
    /// A block cipher, such as speck32
    cipher: String,

    /// How many of its rounds to run [default: all]
    #[arg(long)]
    rounds: Option<usize>,

    /// [default: a random one, which is never shown]
    #[arg(long, value_name = "HEX")]
    key: Option<String>,
}

pub fn run(arguments: &Arguments, context: &Context) -> Result<()> {
    let spec = arguments.cipher.parse::<Cipher>()?.block()?;
    let cipher = spec.reduced(arguments.rounds.unwrap_or(spec.full_rounds))?;
    let key = arguments.key.as_deref().map(|key| spec.parse_key(key)).transpose()?;
    let mut oracle =
        key.map_or(Victim::Drawn, Victim::Given).oracle(cipher, context.seed(), "oracle");

    let (mut input, mut output) = (Input::open(None)?, Stream::new("replies", context));
    while let Some(requests) =
        input.records(|line| Ok::<_, Infallible>(Request::parse(line, spec)))?
    {
        // Usually they are all blocks, which are far quicker together.
        let blocks = requests.iter().map(|request| match request {
            Ok(Request::Encrypt(block)) => Some(*block),
            _ => None,
        });
        match blocks.collect::<Option<Vec<Block>>>().map(|blocks| oracle.query(&blocks)) {
            Some(Ok(blocks)) => output.extend(blocks.into_iter().map(|b| spec.format_block(b)))?,
            _ => output.extend(requests.into_iter().map(|request| {
                let reply = request.and_then(|request| Ok(answer(request, oracle.as_mut(), spec)?));
                reply.unwrap_or_else(|error| format!("{REFUSAL} {error}"))
            }))?,
        }
    }
    output.finish()
}

fn answer(request: Request, oracle: &mut dyn Oracle, spec: &Spec) -> Answer<String> {
    Ok(match request {
        Request::Encrypt(block) => spec.format_block(oracle.query(&[block])?[0]),
        Request::Challenge(messages) => spec.format_block(oracle.challenge(&[messages])?[0]),
        Request::Guess(guess) => if oracle.guess(&[guess])?[0] { WON } else { LOST }.to_owned(),
        Request::Rounds(rounds) => oracle.set_rounds(rounds).map(|()| OK)?.to_owned(),
        Request::Rekey => oracle.rekey().map(|()| OK)?.to_owned(),
    })
}
