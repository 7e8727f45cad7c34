//! Text from a file or standard input: UTF-8, or UTF-16 with a byte-order mark.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context as _, Result};
use cipherlens_core::{Error, text};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::failure::{BadInput, refuse};

const LARGEST_TEXT: u64 = 1 << 30;
const LONGEST_RECORD: u64 = 4096;

pub struct Input {
    name: String,
    reader: BufReader<Box<dyn Read>>,
    lines_read: usize,
}

impl Input {
    /// No path, or `-`, is standard input.
    pub fn open(path: Option<&Path>) -> Result<Self> {
        let (name, source): (_, Box<dyn Read>) = match path.filter(|&path| path != "-") {
            None => ("standard input".to_owned(), Box::new(io::stdin())),
            Some(path) => {
                let name = path.display().to_string();
                let file = File::open(path).map_err(|error| unreadable(&name, &error))?;
                if file.metadata()?.len() > LARGEST_TEXT {
                    return Err(too_long(&name).into());
                }
                (name, Box::new(file))
            }
        };
        let decoded =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
        Ok(Self {
            name,
            reader: BufReader::with_capacity(1 << 18, Box::new(decoded)),
            lines_read: 0,
        })
    }

    /// All of it, which must not be empty.
    pub fn text(self) -> Result<String> {
        let mut text = String::new();
        let read = self.reader.take(LARGEST_TEXT + 1).read_to_string(&mut text);
        if read.map_err(|error| unreadable(&self.name, &error))? as u64 > LARGEST_TEXT {
            return Err(too_long(&self.name).into());
        }
        if text.contains('\0') {
            return Err(unreadable(&self.name, &io::ErrorKind::InvalidData.into()).into());
        }
        text::require(&text).context(self.name)?;
        Ok(text)
    }

    /// Parses the lines that have arrived, skipping blank ones, and waits only if none has. That
    /// lets another program converse with us through pipes. It gives `None` at the end.
    pub fn records<T, E>(&mut self, parse: impl Fn(&str) -> Result<T, E>) -> Result<Option<Vec<T>>>
    where
        Result<T, E>: anyhow::Context<T, E>,
    {
        let (mut records, mut line) = (Vec::new(), String::new());
        let is_first_call = self.lines_read == 0;
        while records.is_empty() || self.reader.buffer().contains(&b'\n') {
            line.clear();
            let read = (&mut self.reader).take(LONGEST_RECORD).read_line(&mut line);
            self.lines_read += 1;
            let place = || format!("{}, line {}", self.name, self.lines_read);
            match read.map_err(|error| unreadable(&place(), &error))? as u64 {
                0 if is_first_call => {
                    return Err(anyhow::Error::new(Error::EmptyInput).context(self.name.clone()));
                }
                0 => return Ok(None),
                _ if line.trim().contains('\r') => {
                    refuse!(
                        "{} has lines that end in a bare CR. Save it with LF or CRLF.",
                        self.name
                    )
                }
                LONGEST_RECORD => {
                    refuse!("{} is over {LONGEST_RECORD} bytes. Give one item a line.", place())
                }
                _ if line.trim().is_empty() => {}
                _ => records.push(parse(&line).with_context(place)?),
            }
        }
        Ok(Some(records))
    }
}

pub fn read_text(path: &Path) -> Result<String> {
    Input::open(Some(path))?.text()
}

fn unreadable(name: &str, error: &io::Error) -> BadInput {
    BadInput(match error.kind() {
        io::ErrorKind::InvalidData => format!("{name} is not UTF-8 text. Save it as UTF-8."),
        _ => format!("Cannot read {name}: {error}. Check the path."),
    })
}

fn too_long(name: &str) -> BadInput {
    BadInput(format!("{name} is over {} GB. Split it into parts.", LARGEST_TEXT >> 30))
}
