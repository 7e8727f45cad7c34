//! A matrix cut into panels of 64 columns, so that whatever a product needs next lies together.

use std::array;

use wide::bytemuck::{cast_mut, cast_ref};
use wide::{f32x4, f32x16};

use crate::threads::in_parallel;

pub const PANEL: usize = 64;

/// One row of one panel.
pub type Line = [f32x16; PANEL / 16];

const ZEROS: Line = [f32x16::ZERO; _];

#[derive(Clone, Debug)]
pub struct Matrix {
    pub rows: usize,
    pub columns: usize,
    /// `[panel, row]`, with zeros past the last column.
    pub lines: Vec<Line>,
}

/// Some neighbouring rows of one panel.
pub struct Part<'a> {
    pub panel: usize,
    pub first_row: usize,
    pub lines: &'a mut [Line],
}

impl Matrix {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self { rows, columns, lines: vec![ZEROS; rows * columns.div_ceil(PANEL)] }
    }

    /// From one row after another.
    pub fn new(numbers: &[f32], columns: usize) -> Self {
        let mut matrix = Self::zeros(numbers.len() / columns, columns);
        for (row, numbers) in numbers.chunks(columns).enumerate() {
            for (panel, numbers) in numbers.chunks(PANEL).enumerate() {
                let line = &mut matrix.lines[panel * matrix.rows + row];
                spell_mut(line)[..numbers.len()].copy_from_slice(numbers);
            }
        }
        matrix
    }

    /// One row after another.
    pub fn append_to(&self, numbers: &mut Vec<f32>) {
        for row in 0..self.rows {
            for (panel, first) in (0..self.columns).step_by(PANEL).enumerate() {
                let width = PANEL.min(self.columns - first);
                numbers.extend_from_slice(&spell(&self.lines[panel * self.rows + row])[..width]);
            }
        }
    }

    pub fn panel(&self, index: usize) -> &[Line] {
        &self.lines[index * self.rows..][..self.rows]
    }

    pub fn has_equal_rows(&self) -> bool {
        self.lines.chunks(self.rows).all(|panel| panel.iter().all(|line| *line == panel[0]))
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        let lines = self.lines.chunks(self.rows).flat_map(|panel| rows.iter().map(|&at| panel[at]));
        Self { rows: rows.len(), columns: self.columns, lines: lines.collect() }
    }

    /// Has every thread fill parts of a matrix of zeros.
    pub fn in_parts(rows: usize, columns: usize, fill: impl Fn(&mut Part) + Send + Sync) -> Self {
        const ROWS_IN_PART: usize = 128;
        let (mut matrix, mut parts) = (Self::zeros(rows, columns), Vec::new());
        for (panel, lines) in matrix.lines.chunks_mut(rows).enumerate() {
            let starts = lines.chunks_mut(ROWS_IN_PART).zip((0..).step_by(ROWS_IN_PART));
            parts.extend(starts.map(|(lines, first_row)| Part { panel, first_row, lines }));
        }
        in_parallel(&mut parts, fill);
        matrix
    }

    /// Of at least one matrix. The order of adding does not depend on the number of threads.
    pub fn total(terms: &[&Self]) -> Self {
        Self::in_parts(terms[0].rows, terms[0].columns, |part| {
            for term in terms {
                let numbers = term.panel(part.panel)[part.first_row..].as_flattened();
                part.lines.as_flattened_mut().iter_mut().zip(numbers).for_each(|(a, b)| *a += *b);
            }
        })
    }

    pub fn transposed(&self) -> Self {
        let mut turned = Self::zeros(self.columns, self.rows);
        for (panel, lines) in self.lines.chunks(self.rows).enumerate() {
            for (lines, row) in lines.chunks(4).zip((0..).step_by(4)) {
                let lines: [&[f32x4; PANEL / 4]; 4] =
                    array::from_fn(|n| cast_ref(lines.get(n).unwrap_or(&ZEROS)));
                let columns = &mut turned.lines[row / PANEL * self.columns..][..self.columns];
                for (columns, at) in columns[panel * PANEL..].chunks_mut(4).zip(0..PANEL / 4) {
                    let square = f32x4::transpose(lines.map(|line| line[at]));
                    for (column, numbers) in columns.iter_mut().zip(square) {
                        cast_mut::<_, [f32x4; PANEL / 4]>(column)[row % PANEL / 4] = numbers;
                    }
                }
            }
        }
        turned
    }

    /// A formula of each row's index and the numbers at each of its places, in the first's shape.
    pub fn of<const N: usize>(
        matrices: [&Self; N],
        formula: impl Fn(usize, [f32x16; N]) -> f32x16,
    ) -> Self {
        let Self { rows, columns, .. } = *matrices[0];
        let mut lines = Vec::with_capacity(matrices[0].lines.len());
        for (panel, first) in (0..columns).step_by(PANEL).enumerate() {
            let given = matrices.map(|matrix| matrix.panel(panel));
            for row in 0..rows {
                let mut line = ZEROS;
                for (at, numbers) in line.iter_mut().enumerate() {
                    *numbers = formula(row, peers(&given, row, at));
                }
                lines.push(line);
            }
            if columns - first < PANEL {
                let last = &mut lines[panel * rows..];
                last.iter_mut().for_each(|line| spell_mut(line)[columns - first..].fill(0.0));
            }
        }
        Self { rows, columns, lines }
    }

    /// Of such a formula, which must make zero of zeros.
    pub fn sum<const N: usize>(
        matrices: [&Self; N],
        formula: impl Fn(usize, [f32x16; N]) -> f32x16,
    ) -> f32 {
        let mut sums = f32x16::ZERO;
        for panel in 0..matrices[0].columns.div_ceil(PANEL) {
            let lines = matrices.map(|matrix| matrix.panel(panel));
            for (row, line) in lines[0].iter().enumerate() {
                for at in 0..line.len() {
                    sums += formula(row, peers(&lines, row, at));
                }
            }
        }
        sums.reduce_add()
    }
}

#[inline(always)]
fn peers<const N: usize>(panels: &[&[Line]; N], row: usize, at: usize) -> [f32x16; N] {
    array::from_fn(|n| panels[n][row][at])
}

pub fn spell(line: &Line) -> &[f32; PANEL] {
    cast_ref(line)
}

pub fn spell_mut(line: &mut Line) -> &mut [f32; PANEL] {
    cast_mut(line)
}
