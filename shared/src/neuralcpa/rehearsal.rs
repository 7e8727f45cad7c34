//! How far to trust each player of a team.
//!
//! Summing logits is right only if the players are independent and know their own worth. Players
//! that repeat one another would drown out a better one, so practice games set their weights.

use super::{Player, Region};
use crate::ciphers::oracle::Oracle;
use crate::{Job, Progress, Result, Rng};

const GAMES: u64 = 16_384;
const GAMES_A_STEP: usize = 2048;

pub struct Rehearsal<'a> {
    players: &'a [Player],
    region: Region,
    oracle: Box<dyn Oracle>,
    rng: Rng,
    /// For each player and game, by how much it preferred the right message.
    leads: Vec<Vec<f32>>,
    progress: Progress,
}

impl<'a> Rehearsal<'a> {
    pub fn new(players: &'a [Player], region: Region, oracle: Box<dyn Oracle>, rng: Rng) -> Self {
        let (leads, progress) = (vec![Vec::new(); players.len()], Progress::new(GAMES));
        Self { players, region, oracle, rng, leads, progress }
    }

    /// That a team of this many makes.
    pub fn queries(players: usize) -> u64 {
        GAMES * (players as u64 + 1)
    }

    pub fn weights(&self) -> Vec<f32> {
        fit_weights(&self.leads)
    }
}

impl Job for Rehearsal<'_> {
    type Report = ();

    async fn step(&mut self) -> Result<()> {
        let differences = Vec::from_iter(self.players.iter().map(Player::difference));
        let (oracle, games) = (self.oracle.as_mut(), self.progress.advance(GAMES_A_STEP));
        let samples = self.region.related(oracle, &differences, games, &mut self.rng)?;
        for ((player, related), leads) in self.players.iter().zip(samples).zip(&mut self.leads) {
            // The next game's message serves as this game's wrong one.
            let next = related.iter().cycle().skip(1);
            let unrelated = Vec::from_iter(related.iter().zip(next).map(|(a, b)| [a[0], b[1]]));
            let (right, wrong) = (player.score(&related).await?, player.score(&unrelated).await?);
            leads.extend(right.iter().zip(wrong).map(|(right, wrong)| right - wrong));
        }
        Ok(())
    }

    fn progress(&self) -> Progress {
        self.progress
    }
}

/// Logistic regression, by Newton's method on one weight at a time. Weights are drawn towards 1,
/// which is where they stay if the games say little.
fn fit_weights(leads: &[Vec<f32>]) -> Vec<f32> {
    const SWEEPS: usize = 24;
    const PULL: f32 = 4.0;
    let mut weights = vec![1.0; leads.len()];
    let total = |game: usize| leads.iter().map(|leads| leads[game]).sum::<f32>();
    let mut totals = Vec::from_iter((0..leads.first().map_or(0, Vec::len)).map(total));
    for _ in 0..SWEEPS {
        for (weight, leads) in weights.iter_mut().zip(leads) {
            let (mut slope, mut curvature) = (PULL * (1.0 - *weight), PULL);
            for (total, lead) in totals.iter().zip(leads) {
                let doubt = 1.0 / (1.0 + total.exp());
                slope += doubt * lead;
                curvature += doubt * (1.0 - doubt) * lead * lead;
            }
            // Far from the top, a whole step would overshoot.
            let change = (slope / curvature).clamp(-*weight / 3.0, *weight / 2.0);
            *weight += change;
            totals.iter_mut().zip(leads).for_each(|(total, lead)| *total += change * lead);
        }
    }
    weights
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::Seed;

    #[test]
    fn players_that_repeat_one_another_share_one_vote() {
        let mut rng = Seed(1).stream("test");
        // Right three times in four, and as sure as that warrants.
        let mut lead = || if rng.random_ratio(3, 4) { 3_f32.ln() } else { -3_f32.ln() };
        let [alone, echoed] = [(); 2].map(|()| Vec::from_iter((0..10_000).map(|_| lead())));
        let weights = fit_weights(&[alone, echoed.clone(), echoed.clone(), echoed]);
        for vote in [weights[0], weights[1..].iter().sum()] {
            assert!((vote - 1.0).abs() < 0.1, "{weights:?}");
        }
    }
}
