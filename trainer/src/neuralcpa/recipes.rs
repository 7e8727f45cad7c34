//! How each shipped distinguisher is trained, and the paper's figures for those in its table.

use std::iter::successors;
use std::sync::LazyLock;

use anyhow::Result;
use cipherlens_core::Seed;
use cipherlens_core::ciphers::Cipher;
use cipherlens_core::neuralcpa::{Keying, Model, Settings, Target};
use cipherlens_core::weights::Weights;
use rand::RngExt;
use serde::Deserialize;

use super::plan::Plan;
use crate::checkpoint::Checkpoint;
use crate::oracle::Victim;

/// A recipe comes after the one that it starts from.
pub static RECIPES: LazyLock<Vec<Recipe>> = LazyLock::new(|| {
    let lines = csv::Reader::from_reader(&include_bytes!("recipes.csv")[..]).into_deserialize();
    let recipes: Result<_> = lines.map(|line| Line::parse(line?)).collect();
    recipes.expect("a test has read the embedded recipes")
});

pub struct Recipe {
    /// The stem of its weights file.
    pub name: String,
    pub target: Target,
    pub settings: Settings,
    pub from: Option<String>,
    pub paper: Option<Paper>,
}

#[derive(Clone, Copy)]
pub struct Paper {
    pub rounds: usize,
    pub accuracy: f64,
    pub success_rate: f64,
}

impl Recipe {
    pub fn named(name: &str) -> Option<&'static Self> {
        RECIPES.iter().find(|recipe| recipe.name == name)
    }

    pub fn for_target(target: Target) -> Option<&'static Self> {
        RECIPES.iter().find(|recipe| recipe.target == target)
    }

    /// The recipes that lead to this one, in order, ending with itself.
    pub fn stages(&'static self) -> Vec<&'static Self> {
        let earlier = |recipe: &&Self| Self::named(recipe.from.as_deref()?);
        let mut stages: Vec<_> = successors(Some(self), earlier).collect();
        stages.reverse();
        stages
    }

    /// Over all its stages.
    pub fn pairs(&'static self) -> u64 {
        let pairs = |Self { target, settings, .. }: &Self| {
            settings.pairs
                + target.searchable_round(Model::Fast).map_or(0, |_| settings.search_pairs)
        };
        self.stages().into_iter().map(pairs).sum()
    }

    /// Its own, so that its key and data do not depend on which other recipes run.
    pub fn seed(&self, run: Seed) -> Seed {
        Seed(run.stream(&self.name).random::<u32>().into())
    }

    pub fn plan<'a>(&self, from: Option<Weights>) -> Plan<'a> {
        let (target, settings, victim) = (self.target, self.settings, Victim::Drawn);
        Plan { model: Model::Fast, target, settings, victim, from, metrics: None, checkpoint: None }
    }

    /// The same, as one part of a run that can be resumed.
    pub fn guarded<'a>(&'a self, from: Option<Weights>, checkpoint: &'a Checkpoint) -> Plan<'a> {
        Plan { checkpoint: Some((checkpoint, &self.name)), ..self.plan(from) }
    }
}

/// Of `recipes.csv`. An empty cell takes the default.
#[derive(Deserialize)]
struct Line {
    name: String,
    cipher: String,
    rounds: usize,
    keying: Keying,
    difference: Option<String>,
    from: Option<String>,
    pairs: u64,
    search_pairs: Option<u64>,
    paper_rounds: Option<usize>,
    paper_accuracy: Option<f64>,
    paper_success_rate: Option<f64>,
}

impl Line {
    fn parse(self) -> Result<Recipe> {
        let spec = self.cipher.parse::<Cipher>()?.block()?;
        let mut target = Target::new(spec.reduced(self.rounds)?, self.keying);
        if let Some(difference) = &self.difference {
            target.difference = spec.parse_difference(difference)?;
        }
        let usual = Settings::default();
        let search_pairs = self.search_pairs.unwrap_or(usual.search_pairs);
        let rounds = self.paper_rounds.unwrap_or(self.rounds);
        let figures = self.paper_accuracy.zip(self.paper_success_rate);
        Ok(Recipe {
            name: self.name,
            target,
            settings: Settings { pairs: self.pairs, search_pairs, ..usual },
            from: self.from,
            paper: figures.map(|(accuracy, success_rate)| Paper { rounds, accuracy, success_rate }),
        })
    }
}

#[cfg(test)]
mod tests {
    use cipherlens_core::ciphers::block::REGISTRY;

    use super::*;

    #[test]
    fn recipes_cover_the_table_within_the_papers_budget() {
        for (index, recipe) in RECIPES.iter().enumerate() {
            let is_earlier = |name: &String| RECIPES[..index].iter().any(|r| r.name == *name);
            assert!(
                !is_earlier(&recipe.name) && recipe.from.iter().all(is_earlier),
                "{}",
                recipe.name
            );
            assert!(recipe.pairs() <= 10_000_000, "{}", recipe.name);
        }
        let as_in_paper = |r: &&Recipe| r.target == Target::new(r.target.cipher, Keying::Fixed);
        assert_eq!(RECIPES.iter().filter(as_in_paper).filter(|r| r.paper.is_some()).count(), 32);
        for spec in REGISTRY {
            let serves =
                |r: &Recipe| (r.target.cipher.spec.id, r.target.keying) == (spec.id, Keying::Any);
            assert!(RECIPES.iter().any(serves), "{} has no any-key recipe", spec.id);
        }
    }
}
