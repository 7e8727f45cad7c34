//! What `train ucgan` and `eval` print.

use std::fmt;

use cipherlens_core::ucgan::{Direction, DomainCard, ROW, Verdict};
use cipherlens_core::weights::Provenance;
use serde::Serialize;

use super::exam::Outcome;
use crate::output::{columns, with_interval};

#[derive(Serialize)]
pub struct Report {
    directions: Vec<Measured>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    short_messages: Vec<Measured>,
    converged: bool,
    domains: Vec<DomainCard>,
    #[serde(flatten)]
    provenance: Provenance,
}

#[derive(Serialize)]
struct Measured {
    from: String,
    to: String,
    /// Letters in a message.
    length: usize,
    accuracy: f64,
    interval: [f64; 2],
    letters: u64,
    #[serde(skip)]
    in_words: String,
}

impl Measured {
    fn new(Direction { from, to, accuracy }: Direction, length: usize) -> Self {
        Self {
            from,
            to,
            length,
            accuracy: accuracy.value,
            interval: accuracy.interval(),
            letters: accuracy.trials,
            in_words: format!("{} of {} letters", with_interval(accuracy), accuracy.trials),
        }
    }
}

impl Report {
    pub fn new(
        domains: Vec<DomainCard>,
        directions: Vec<Direction>,
        provenance: Provenance,
    ) -> Self {
        Self {
            directions: directions
                .into_iter()
                .map(|direction| Measured::new(direction, ROW))
                .collect(),
            short_messages: Vec::new(),
            converged: domains.iter().all(|domain| domain.verdict == Verdict::Converged),
            domains,
            provenance,
        }
    }

    pub fn with_short_messages(self, outcomes: &[Outcome]) -> Self {
        let measured = |outcome: &Outcome| Measured::new(outcome.direction(), outcome.length);
        Self { short_messages: outcomes.iter().map(measured).collect(), ..self }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let domains = self.domains.iter().map(|DomainCard { name, period, verdict, .. }| {
            [name.clone(), format!("period {period}"), verdict.to_string()]
        });
        writeln!(f, "{}", columns(domains))?;
        if self.directions.is_empty() {
            return writeln!(f, "Accuracy is unknown without a key. `eval --key` measures it.");
        }
        let lines = |measured: &[Measured]| {
            columns(
                measured.iter().map(|m| [format!("{} to {}", m.from, m.to), m.in_words.clone()]),
            )
        };
        write!(f, "{}", lines(&self.directions))?;
        for alike in self.short_messages.chunk_by(|a, b| a.length == b.length) {
            write!(f, "\nIn messages of {} letters:\n{}", alike[0].length, lines(alike))?;
        }
        Ok(())
    }
}
