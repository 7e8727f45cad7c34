//! The file beside `--out` from which an unfinished run continues.

use std::path::Path;
use std::{fs, io};

use anyhow::{Context as _, Result};
use cipherlens_core::Seed;
use cipherlens_core::ucgan::paper::Checkpoint;
use cipherlens_core::ucgan::{Measurement, UcganError};
use clap::CommandFactory;
use clap::parser::ValueSource;
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::output::OutFile;

#[derive(Serialize, Deserialize)]
pub struct Saved {
    pub seed: Seed,
    pub history: Vec<Measurement>,
    pub training: Checkpoint,
}

/// MessagePack, followed by its checksum.
pub struct CheckpointFile(OutFile);

impl CheckpointFile {
    pub fn beside(out: &OutFile) -> Self {
        Self(OutFile { path: out.path.with_added_extension("checkpoint"), force: true })
    }

    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// What it holds, if it exists, and the seed to go on under: a run that drew its own keeps it.
    pub fn load(&self, context: &Context) -> Result<(Option<Saved>, Seed)> {
        let saved = match fs::read(self.path()) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Ok((None, context.seed()));
            }
            Err(error) => Err(error.to_string()),
            Ok(bytes) => {
                decode(&bytes).ok_or_else(|| "it is damaged, or of another version".to_owned())
            }
        };
        let saved = saved.and_then(|saved| match saved.seed {
            Seed(seed) if !accepts_seed(context, saved.seed) => Err(format!("its seed is {seed}")),
            _ => Ok(saved),
        });
        let saved = saved
            .map_err(UcganError::Checkpoint)
            .with_context(|| self.path().display().to_string())?;
        let seed = saved.seed;
        Ok((Some(saved), seed))
    }

    pub fn save(&self, saved: &Saved) -> Result<()> {
        let mut bytes = rmp_serde::to_vec_named(saved)?;
        bytes.extend(crc32c::crc32c(&bytes).to_le_bytes());
        self.0.save(&bytes)
    }

    pub fn remove(&self) -> Result<()> {
        match fs::remove_file(self.path()) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            result => result.with_context(|| format!("Cannot remove {}", self.path().display())),
        }
    }
}

fn decode(bytes: &[u8]) -> Option<Saved> {
    let (contents, checksum) = bytes.split_last_chunk()?;
    let is_intact = crc32c::crc32c(contents) == u32::from_le_bytes(*checksum);
    is_intact.then(|| rmp_serde::from_slice(contents).ok()).flatten()
}

/// Whether work begun under `seed` may go on, which it may unless `--seed` names another.
pub fn accepts_seed(context: &Context, seed: Seed) -> bool {
    let source = crate::Arguments::command().get_matches().value_source("seed");
    seed == context.seed() || source != Some(ValueSource::CommandLine)
}
