//! Finds a key's period from ciphertext alone.

use crate::text::{LETTERS, Rows};

pub const LONGEST_PERIOD: usize = 32;

/// More letters than this would only cost time.
const SAMPLE: usize = 400_000;

/// Sentences start with telltale letters, which would pass for a key position of their own.
const SKIPPED_AT_START: usize = 3;

/// What one more key position must add to the log-likelihood. Chance alone adds about 12.5, half
/// a nat for each of 25 free frequencies, and a real position adds hundreds.
const COST_PER_POSITION: f64 = 40.0;

/// The period whose letter frequencies per position explain the rows best. Repeated key letters
/// do not mislead it, because a divisor of the true period still blurs some positions together.
pub fn find_period(rows: &Rows) -> usize {
    let evidence = |period| log_likelihood(rows, period) - COST_PER_POSITION * period as f64;
    let candidates = (1..=LONGEST_PERIOD).map(|period| (period, evidence(period)));
    candidates.max_by(|(_, a), (_, b)| a.total_cmp(b)).map_or(1, |(period, _)| period)
}

fn log_likelihood(rows: &Rows, period: usize) -> f64 {
    let mut columns = vec![[0_u32; LETTERS]; period];
    let mut wanted = SAMPLE;
    for row in rows.iter().filter_map(|row| row.get(SKIPPED_AT_START..)) {
        let row = &row[..row.len().min(wanted)];
        wanted -= row.len();
        for cycle in row.chunks(period) {
            for (column, &letter) in columns.iter_mut().zip(cycle) {
                column[usize::from(letter)] += 1;
            }
        }
    }
    let n_log_n = |count: u32| f64::from(count) * f64::from(count.max(1)).ln();
    let fit = |column: &[u32; LETTERS]| {
        column.map(n_log_n).iter().sum::<f64>() - n_log_n(column.iter().sum())
    };
    columns.iter().map(fit).sum()
}
