//! The search behind the `crack` view, with the readings that it passed through.

use std::rc::Rc;

use cipherlens_core::Job;
use cipherlens_core::crack::{Language, Reading, Solver};
use cipherlens_core::weights::Weights;

use crate::protocol::crack::{Ending, Frame, Setup, USUAL_STEPS};
use crate::protocol::{Problem, Result};

/// One step of the search can improve dozens of times. An even sample of those is kept.
const MOST_READINGS_A_STEP: usize = 10;

pub fn load_language(bytes: &[u8]) -> Result<Rc<Language>> {
    Ok(Rc::new(Language::load(&Weights::from_bytes(bytes)?)?))
}

pub struct Session {
    solver: Solver,
    /// The first is the ciphertext itself.
    readings: Vec<Reading>,
    ending: Option<Ending>,
}

impl Session {
    pub fn start(setup: Setup, english: Option<Rc<Language>>) -> Result<Self> {
        let Setup { ciphertext, hints, seed, weights } = setup;
        let language = match weights {
            Some(bytes) => load_language(&bytes)?,
            None => english.ok_or_else(Problem::out_of_turn)?,
        };
        let solver = Solver::new(&ciphertext, &hints, language, seed.stream("crack"))?;
        Ok(Self { solver, readings: vec![Reading::untouched(&ciphertext)], ending: None })
    }

    /// Works for one step at most, so that no request takes long.
    pub async fn show(&mut self, step: u32) -> Result<Frame> {
        if step as usize >= self.readings.len() && self.ending.is_none() {
            self.advance().await?;
        }
        let latest = self.readings.len() as u32 - 1;
        let step = step.min(latest);
        Ok(Frame {
            step,
            last_step: if self.ending.is_some() { latest } else { USUAL_STEPS.max(latest + 1) },
            reading: self.readings[step as usize].clone(),
            ending: self.ending.clone().filter(|_| step == latest),
        })
    }

    async fn advance(&mut self) -> Result<()> {
        let passed = self.solver.step().await?;
        let stride = passed.len().div_ceil(MOST_READINGS_A_STEP).max(1);
        self.readings.extend(passed.into_iter().step_by(stride));
        if self.solver.progress().is_finished() {
            let solution = self.solver.solution()?;
            self.ending = Some(Ending {
                verdict: solution.verdict(),
                confident: solution.confident,
                rivals: solution.rivals().to_vec(),
                unsettled: solution.unsettled,
            });
            self.readings.push(solution.reading);
        }
        Ok(())
    }
}
