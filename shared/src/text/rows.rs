use super::Letter;

/// Messages of any length, as bare letters. A key starts afresh with each.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rows {
    letters: Vec<Letter>,
    ends: Vec<usize>,
}

impl Rows {
    /// One row for each line that has a letter.
    pub fn from_lines(text: &str) -> Self {
        super::lines(text).map(super::letters).collect()
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    pub fn letter_count(&self) -> usize {
        self.letters.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &[Letter]> {
        let starts = [0].iter().chain(&self.ends);
        starts.zip(&self.ends).map(|(&start, &end)| &self.letters[start..end])
    }
}

impl<Row: IntoIterator<Item = Letter>> FromIterator<Row> for Rows {
    fn from_iter<I: IntoIterator<Item = Row>>(source: I) -> Self {
        let mut rows = Self::default();
        for row in source {
            let start = rows.letters.len();
            rows.letters.extend(row);
            if rows.letters.len() > start {
                rows.ends.push(rows.letters.len());
            }
        }
        rows
    }
}
