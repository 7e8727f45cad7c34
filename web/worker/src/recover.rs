//! The key recovery behind the `recover` view, as it stood after each step.

use cipherlens_core::ciphers::block::{Key, RoundKey};
use cipherlens_core::ciphers::oracle;
use cipherlens_core::neuralcpa::recovery::{Activity, Recovery, Route, Snapshot};
use cipherlens_core::weights::Weights;
use cipherlens_core::{Job, Processor};

use crate::protocol::Result;
use crate::protocol::recover::{Frame, Setup, USUAL_STEPS};

/// A step on screen ends when a key or the count of queries changes, or after this many of the job's.
const MOST_JOB_STEPS: usize = 16;
const GLIMPSED_BYTES: usize = 256;

pub struct Session {
    route: Route,
    recovery: Recovery,
    snapshots: Vec<Snapshot>,
}

impl Session {
    pub fn start(
        Setup { cipher, key, seed, shipped, networks }: Setup,
        processor: &Processor,
    ) -> Result<Self> {
        let route = Route::plan(cipher, |name| shipped.iter().any(|shipped| shipped == name))?;
        let weights = networks
            .iter()
            .map(|bytes| Ok(Weights::from_bytes(bytes)?))
            .collect::<Result<Vec<_>>>()?;
        let oracle = oracle::seal(cipher, &cipher.spec.parse_key(&key)?, seed.stream("oracle"));
        let recovery = Recovery::new(route, &weights, oracle, seed.stream("recovery"), processor)?;
        Ok(Self { route, snapshots: vec![recovery.snapshot()], recovery })
    }

    /// Works for one step at most, so that no request takes long.
    pub async fn show(&mut self, step: u32, ciphertext: &str) -> Result<Frame> {
        if step as usize >= self.snapshots.len() && !self.recovery.progress().is_finished() {
            self.advance().await?;
        }
        let latest = self.snapshots.len() as u32 - 1;
        let snapshot = self.snapshots[step.min(latest) as usize].clone();
        let key = self.recovery.key().filter(|_| snapshot.activity == Activity::Confirmed);
        let reading = match key {
            Some(key) => self.route.cipher.decrypt_text(key, ciphertext)?,
            None => self.glimpse(ciphertext, &snapshot.round_keys)?,
        };
        let last_step = match self.recovery.progress() {
            progress if progress.is_finished() => latest,
            progress => {
                let estimate = f64::from(latest) / progress.fraction().max(0.25);
                USUAL_STEPS.max((estimate as u32 + 1).next_multiple_of(10))
            }
        };
        Ok(Frame {
            step: step.min(latest),
            last_step,
            snapshot,
            key: key.map(Key::to_hex),
            reading,
        })
    }

    async fn advance(&mut self) -> Result<()> {
        let outline = |s: Snapshot| (s.activity, s.round_keys, s.queries);
        let before = outline(self.recovery.snapshot());
        for _ in 0..MOST_JOB_STEPS {
            self.recovery.step().await?;
            if outline(self.recovery.snapshot()) != before {
                break;
            }
        }
        let mut snapshot = self.recovery.snapshot();
        // Between climbs, the last one's scores stay up.
        if let Some(previous) = self.snapshots.last().filter(|_| snapshot.scores.is_empty()) {
            snapshot.scores.clone_from(&previous.scores);
        }
        self.snapshots.push(snapshot);
        Ok(())
    }

    fn glimpse(&self, ciphertext: &str, round_keys: &[RoundKey]) -> Result<String> {
        let (spec, mut glimpse) = (self.route.cipher.spec, String::new());
        let width = spec.block_bits / 8;
        for hex in ciphertext.as_bytes().chunks(2 * width).take(GLIMPSED_BYTES / width) {
            let block =
                self.route.round.undo_all(spec.parse_block(str::from_utf8(hex)?)?, round_keys);
            let bytes = block.to_be_bytes().into_iter().skip(size_of_val(&block) - width);
            glimpse
                .extend(bytes.map(|byte| if byte.is_ascii_graphic() { byte.into() } else { '·' }));
        }
        Ok(glimpse)
    }
}
