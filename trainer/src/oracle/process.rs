//! An oracle in another process.
//!
//! Its input and output each have a thread, so that neither a full pipe nor a silent oracle can
//! hold us for longer than our patience.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::thread;
use std::time::Duration;

use anyhow::{Context as _, Result};
use cipherlens_core::Rng;
use cipherlens_core::ciphers::block::{Block, Spec};
use cipherlens_core::ciphers::oracle::{Answer, Coins, Keyholder, OracleError};

use super::protocol::{LOST, OK, REFUSAL, Request, WON};

const LONGEST_REPLY: u64 = 4096;
const SHELL: [&str; 2] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };

/// Who tosses a challenge's coin. When we do, an oracle need only know how to encrypt.
#[derive(Clone, Copy, PartialEq)]
pub enum Tosser {
    Us,
    Oracle,
}

pub struct Process {
    spec: &'static Spec,
    tosser: Tosser,
    patience: Duration,
    child: Child,
    requests: Sender<String>,
    /// One or more whole lines at a time.
    replies: Receiver<String>,
}

impl Process {
    pub fn start(
        command: &str,
        spec: &'static Spec,
        tosser: Tosser,
        patience: Duration,
    ) -> Result<Self> {
        let mut shell = Command::new(SHELL[0]);
        shell.args([SHELL[1], command]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = shell.spawn().context("Cannot start the oracle")?;
        let (mut input, output) =
            child.stdin.take().zip(child.stdout.take()).context("No pipes")?;

        let (requests, outbox) = mpsc::channel::<String>();
        thread::spawn(move || {
            outbox.iter().try_for_each(|lines| input.write_all(lines.as_bytes()))
        });
        let (inbox, replies) = mpsc::sync_channel(16);
        thread::spawn(move || relay(output, &inbox));
        Ok(Self { spec, tosser, patience, child, requests, replies })
    }

    /// `expected` describes what `parse` accepts.
    fn ask<T>(
        &mut self,
        requests: impl Iterator<Item = Request>,
        expected: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Answer<Vec<T>> {
        let requests = Vec::from_iter(requests);
        let lines = requests.iter().map(|request| request.spell(self.spec) + "\n");
        // If the oracle has gone, its missing reply will say so.
        _ = self.requests.send(lines.collect());

        let mut answers = Vec::with_capacity(requests.len());
        while let Some(waiting) = requests.get(answers.len()) {
            let replies = self.replies.recv_timeout(self.patience);
            for reply in replies.map_err(|error| self.silence(error, *waiting))?.lines() {
                let Some(request) = requests.get(answers.len()) else {
                    return Err(failed(
                        "gave more replies than it got requests. Answer each with one line",
                    ));
                };
                let answer = parse(reply.trim());
                answers.push(answer.ok_or_else(|| self.nonsense(*request, reply, expected))?);
            }
        }
        Ok(answers)
    }

    fn ask_for_blocks(&mut self, requests: impl Iterator<Item = Request>) -> Answer<Vec<Block>> {
        let spec = self.spec;
        let expected = format!("{} hex digits", spec.block_bits / 4);
        self.ask(requests, &expected, |reply| spec.parse_ciphertext(reply).ok())
    }

    fn order(&mut self, request: Request) -> Answer<()> {
        self.ask([request].into_iter(), OK, |reply| (reply == OK).then_some(())).map(drop)
    }

    fn silence(&self, error: RecvTimeoutError, request: Request) -> OracleError {
        let (request, seconds) = (request.spell(self.spec), self.patience.as_secs());
        failed(&match error {
            RecvTimeoutError::Disconnected => {
                format!("exited without answering {request:?}. Check its command by hand")
            }
            RecvTimeoutError::Timeout => format!(
                "stalled: no answer to {request:?} in {seconds} s. Have it flush its output, or raise --oracle-timeout"
            ),
        })
    }

    fn nonsense(&self, request: Request, reply: &str, expected: &str) -> OracleError {
        let (request, reply) =
            (request.spell(self.spec), String::from_iter(reply.chars().take(200)));
        failed(&match reply.strip_prefix(REFUSAL) {
            Some(reason) => format!("refused {request:?}: {:?}", reason.trim()),
            None => format!("answered {request:?} with {reply:?}. Have it answer with {expected}"),
        })
    }
}

fn failed(what_it_did: &str) -> OracleError {
    OracleError::Failed(format!("The oracle {what_it_did}."))
}

/// Passes on every whole line that has arrived, and cuts an endless one into pieces.
fn relay(output: ChildStdout, inbox: &SyncSender<String>) -> Option<()> {
    let mut output = BufReader::with_capacity(1 << 16, output);
    loop {
        let mut lines = Vec::new();
        while lines.is_empty() || output.buffer().contains(&b'\n') {
            (&mut output)
                .take(LONGEST_REPLY)
                .read_until(b'\n', &mut lines)
                .ok()
                .filter(|&n| n > 0)?;
        }
        inbox.send(String::from_utf8_lossy(&lines).into_owned()).ok()?;
    }
}

impl Keyholder for Process {
    fn encrypt(&mut self, plaintexts: Vec<Block>) -> Answer<Vec<Block>> {
        self.ask_for_blocks(plaintexts.into_iter().map(Request::Encrypt))
    }

    fn rekey(&mut self, _: &mut Rng) -> Answer<()> {
        self.order(Request::Rekey)
    }

    fn set_rounds(&mut self, rounds: usize) -> Answer<()> {
        self.order(Request::Rounds(rounds))
    }

    fn coins(&mut self) -> Option<&mut dyn Coins> {
        (self.tosser == Tosser::Oracle).then_some(self)
    }
}

impl Coins for Process {
    fn challenge(&mut self, messages: &[[Block; 2]]) -> Answer<Vec<Block>> {
        self.ask_for_blocks(messages.iter().copied().map(Request::Challenge))
    }

    fn guess(&mut self, guesses: &[usize]) -> Answer<Vec<bool>> {
        let won = |reply: &str| [WON, LOST].contains(&reply).then_some(reply == WON);
        self.ask(guesses.iter().copied().map(Request::Guess), "won or lost", won)
    }
}

/// The end of its input tells it to finish, which may include writing down its own count.
impl Drop for Process {
    fn drop(&mut self) {
        const GRACE: Duration = Duration::from_secs(2);
        self.requests = mpsc::channel().0;
        if self.replies.recv_timeout(GRACE) != Err(RecvTimeoutError::Disconnected) {
            _ = self.child.kill();
        }
    }
}
