//! Lists of rows to pool.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pooling {
    Max,
    Mean,
    Sum,
}

/// Lists of row indices, end to end.
#[derive(Clone, Debug, Default)]
pub(crate) struct Groups {
    pub rows: Vec<u32>,
    ends: Vec<usize>,
}

impl Groups {
    pub fn push(&mut self, rows: impl IntoIterator<Item = usize>) {
        self.rows.extend(rows.into_iter().map(|row| row as u32));
        self.ends.push(self.rows.len());
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        let starts = std::iter::once(&0).chain(&self.ends);
        starts.zip(&self.ends).map(|(&start, &end)| &self.rows[start..end])
    }

    /// The same groups, in a matrix that has only the ascending rows `kept`.
    pub fn among(&self, kept: &[u32]) -> Self {
        let index = |row: &u32| kept.partition_point(|kept| kept < row) as u32;
        Self { rows: self.rows.iter().map(index).collect(), ends: self.ends.clone() }
    }
}

impl<I: IntoIterator<Item = usize>> FromIterator<I> for Groups {
    fn from_iter<T: IntoIterator<Item = I>>(lists: T) -> Self {
        let mut groups = Self::default();
        lists.into_iter().for_each(|rows| groups.push(rows));
        groups
    }
}
