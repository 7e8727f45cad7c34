//! What `train ucgan` and `eval` print.

use std::fmt;

use cipherlens_core::ucgan::{Direction, DomainCard, Verdict};
use cipherlens_core::weights::Provenance;
use serde::Serialize;

use crate::output::{columns, with_interval};

#[derive(Serialize)]
pub struct Report {
    directions: Vec<Measured>,
    converged: bool,
    domains: Vec<DomainCard>,
    #[serde(flatten)]
    provenance: Provenance,
}

#[derive(Serialize)]
struct Measured {
    from: String,
    to: String,
    accuracy: f64,
    interval: [f64; 2],
    letters: u64,
    #[serde(skip)]
    in_words: String,
}

impl Report {
    pub fn new(
        domains: Vec<DomainCard>,
        directions: Vec<Direction>,
        provenance: Provenance,
    ) -> Self {
        let measured = |Direction { from, to, accuracy }| Measured {
            from,
            to,
            accuracy: accuracy.value,
            interval: accuracy.interval(),
            letters: accuracy.trials,
            in_words: format!("{} of {} letters", with_interval(accuracy), accuracy.trials),
        };
        Self {
            directions: directions.into_iter().map(measured).collect(),
            converged: domains.iter().all(|domain| domain.verdict == Verdict::Converged),
            domains,
            provenance,
        }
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
        let directions = self.directions.iter();
        write!(
            f,
            "{}",
            columns(directions.map(|d| [format!("{} to {}", d.from, d.to), d.in_words.clone()]))
        )
    }
}
