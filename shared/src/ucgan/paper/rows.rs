//! Fits messages of any length to networks that take exactly one row.
//!
//! `period` is the number of letters after which every key that a model knows starts again.
//! Letters move only by whole periods, so each keeps its key position.

use std::ops::Range;

use crate::text::Letter;
use crate::ucgan::ROW;

pub type Row = [Letter; ROW];

/// Fills a row by repeating the message, which keeps the letter frequencies from which the
/// generator tells its cipher. Any filler would speak for one cipher or another.
pub fn pad(message: &[Letter], period: usize) -> Row {
    let length = message.len();
    let repeat = if length < period { length } else { length - length % period };
    let mut row = [0; ROW];
    row[..length].copy_from_slice(message);
    for position in length..ROW {
        row[position] = row[position - repeat];
    }
    row
}

/// Rows that cover `message`, each with the part of it that no other row answers for. The last
/// reaches back over its neighbour, so that a short remainder is read in context.
pub fn cut(message: &[Letter], period: usize) -> impl Iterator<Item = (Row, Range<usize>)> {
    let whole_periods = move |letters: usize| letters - letters % period;
    let stride = whole_periods(ROW);
    let starts = (0..message.len()).step_by(stride);
    let count = 1 + message.len().saturating_sub(ROW).div_ceil(stride);
    starts.take(count).map(move |start| {
        let ahead = (message.len() - start).min(ROW);
        let behind = whole_periods(ROW - ahead).min(start);
        let own = if start + ahead == message.len() { ahead } else { stride };
        (pad(&message[start - behind..start + ahead], period), behind..behind + own)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_message_repeats_in_whole_periods() {
        assert_eq!(pad(&[1, 2, 3, 4, 5], 2)[..11], [1, 2, 3, 4, 5, 2, 3, 4, 5, 2, 3]);
        assert_eq!(pad(&[7, 8], 4)[..5], [7, 8, 7, 8, 7]);
    }

    #[test]
    fn every_letter_is_answered_for_once_and_keeps_its_key_position() {
        for period in [1, 4, 7, 60, 100] {
            for length in [0, 1, 99, 100, 101, 197, 255] {
                let message = Vec::from_iter((0..length).map(|index| index as Letter));
                let mut rejoined = Vec::new();
                for (row, own) in cut(&message, period) {
                    assert!(own.clone().all(|at| usize::from(row[at]) % period == at % period));
                    rejoined.extend_from_slice(&row[own]);
                }
                assert_eq!(rejoined, message, "period {period}");
            }
        }
    }
}
