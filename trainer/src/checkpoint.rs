//! The file beside `--out` from which an unfinished run continues.
//!
//! It is MessagePack: a format version, then [`Contents`]. A checksum of both comes last.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, io};

use anyhow::{Context as _, Result};
use cipherlens_core::{Error, Job, Progress, Seed};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::context::Context;
use crate::output::OutFile;

/// Below 128, where MessagePack spells a number as that one byte.
const FORMAT_VERSION: u8 = 1;

/// Saves come as far apart as the run is old, within these bounds.
const SHORTEST_WAIT: Duration = Duration::from_secs(1);
const LONGEST_WAIT: Duration = Duration::from_secs(60);

#[derive(Serialize, Deserialize)]
struct Contents {
    /// In words, and with no key in them.
    run: String,
    seed: Seed,
    /// The state of each of the run's trainings.
    parts: BTreeMap<String, ByteBuf>,
}

pub struct Checkpoint {
    file: OutFile,
    contents: RefCell<Contents>,
    opened: Instant,
    /// Counted from the opening.
    due: Cell<Duration>,
}

impl Checkpoint {
    /// Reads the one beside `out`, if there is one. It must be of the same `run`.
    pub fn open(out: &Path, run: String, context: &Context) -> Result<Self> {
        let file = OutFile { path: out.with_added_extension("checkpoint"), force: true };
        let contents = match fs::read(&file.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                Ok(Contents { run, seed: context.seed(), parts: BTreeMap::new() })
            }
            Err(error) => Err(error.to_string()),
            Ok(bytes) => Contents::decode(&bytes).and_then(|saved| saved.check(&run, context)),
        };
        let contents = RefCell::new(blame(&file.path, contents.map_err(Error::Checkpoint))?);
        Ok(Self { file, contents, opened: Instant::now(), due: Cell::new(SHORTEST_WAIT) })
    }

    pub fn path(&self) -> &Path {
        &self.file.path
    }

    /// A run that drew its own seed keeps it.
    pub fn seed(&self) -> Seed {
        self.contents.borrow().seed
    }

    /// Hands `part` to `resume`, if it was saved.
    pub fn restore<T: DeserializeOwned>(
        &self,
        part: &str,
        resume: impl FnOnce(T) -> cipherlens_core::Result<()>,
    ) -> Result<()> {
        let contents = self.contents.borrow();
        let Some(bytes) = contents.parts.get(part) else { return Ok(()) };
        let state = rmp_serde::from_slice(bytes).map_err(|why| Error::Checkpoint(why.to_string()));
        blame(self.path(), state.and_then(resume))?;
        eprintln!("Resuming {part} from {}.", self.path().display());
        Ok(())
    }

    /// The same, for a part that is plain data.
    pub fn restore_into<T: DeserializeOwned>(&self, part: &str, state: &mut T) -> Result<()> {
        self.restore(part, |saved| {
            *state = saved;
            Ok(())
        })
    }

    /// For the next save.
    pub fn keep(&self, part: &str, state: &impl Serialize) {
        self.contents.borrow_mut().parts.insert(part.to_owned(), encode(state).into());
    }

    pub fn save(&self) -> Result<()> {
        // The parts can be a tenth of all that a training holds, so they are copied only once.
        let contents = self.contents.borrow();
        let parts: usize = contents.parts.values().map(|part| part.len()).sum();
        let mut bytes = Vec::with_capacity(parts + 4096);
        bytes.push(FORMAT_VERSION);
        rmp_serde::encode::write_named(&mut bytes, &*contents)?;
        bytes.extend(crc32c::crc32c(&bytes).to_le_bytes());
        let outcome = self.file.save(&bytes);
        let age = self.opened.elapsed();
        self.due.set(age + age.clamp(SHORTEST_WAIT, LONGEST_WAIT));
        outcome
    }

    /// `job`, with its `state` saved as `part` now and then.
    pub fn guard<'a, J, F>(&'a self, part: &'a str, job: J, state: F) -> Guarded<'a, J, F> {
        Guarded { job, checkpoint: self, part, state }
    }

    pub fn remove(self) -> Result<()> {
        match fs::remove_file(self.path()) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            result => result.with_context(|| format!("Cannot remove {}", self.path().display())),
        }
    }
}

impl Contents {
    fn decode(bytes: &[u8]) -> Result<Self, String> {
        let is_intact = |&(body, sum): &(_, &[u8; 4])| crc32c::crc32c(body).to_le_bytes() == *sum;
        match bytes.split_last_chunk().filter(is_intact) {
            Some(([FORMAT_VERSION, contents @ ..], _)) => {
                rmp_serde::from_slice(contents).map_err(|error| error.to_string())
            }
            Some(([_, ..], _)) => Err("another version of Cipherlens made it".to_owned()),
            _ => Err("it is damaged".to_owned()),
        }
    }

    fn check(self, run: &str, context: &Context) -> Result<Self, String> {
        if self.run != run {
            return Err(format!("it is of another run, {}", self.run));
        }
        if !context.accepts(self.seed) {
            return Err(format!("its seed is {}", self.seed.0));
        }
        Ok(self)
    }
}

pub struct Guarded<'a, J, F> {
    pub job: J,
    checkpoint: &'a Checkpoint,
    part: &'a str,
    state: F,
}

impl<J: Job, T: Serialize, F: AsyncFn(&J) -> cipherlens_core::Result<T>> Job for Guarded<'_, J, F> {
    type Report = J::Report;

    /// A state is saved only once a step from it has had a finite loss.
    async fn step(&mut self) -> cipherlens_core::Result<J::Report> {
        let Self { job, checkpoint, part, state } = self;
        if checkpoint.opened.elapsed() < checkpoint.due.get() {
            return job.step().await;
        }
        let (state, report) = (state(job).await?, job.step().await?);
        checkpoint.keep(part, &state);
        drop(state);
        // The run may still reach its end, so a save that fails does not stop it.
        if let Err(error) = checkpoint.save() {
            eprintln!("warning: {error:#}");
        }
        Ok(report)
    }

    fn progress(&self) -> Progress {
        self.job.progress()
    }
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    rmp_serde::to_vec_named(value).expect("a state is plain data")
}

fn blame<T>(path: &Path, result: cipherlens_core::Result<T>) -> Result<T> {
    result.with_context(|| path.display().to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Its state is spoilt by its third step, which only the fourth one's loss shows.
    struct Doomed(u64);

    impl Job for Doomed {
        type Report = ();

        async fn step(&mut self) -> cipherlens_core::Result<()> {
            self.0 += 1;
            if self.0 < 4 { Ok(()) } else { Err(Error::Diverged) }
        }

        fn progress(&self) -> Progress {
            Progress { done: self.0, total: 10 }
        }
    }

    #[test]
    fn a_divergence_leaves_the_last_good_state() {
        let folder = tempfile::tempdir().unwrap();
        let checkpoint = Checkpoint {
            file: OutFile { path: folder.path().join("checkpoint"), force: true },
            contents: Contents { run: String::new(), seed: Seed(1), parts: [].into() }.into(),
            opened: Instant::now(),
            due: Cell::default(),
        };
        let mut guarded = checkpoint.guard("part", Doomed(0), async |job: &Doomed| Ok(job.0));
        while pollster::block_on(guarded.step()).is_ok() {
            checkpoint.due.take();
        }
        let saved = Contents::decode(&fs::read(checkpoint.path()).unwrap()).unwrap();
        assert_eq!(saved.parts["part"], encode(&2));
    }
}
