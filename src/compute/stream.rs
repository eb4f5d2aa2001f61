//! Weights that are read a few rows at a time, so that they are never in memory whole.

use super::Matrix;

/// Fills a slice with the values from an index on.
type Read = dyn Fn(usize, &mut [f32]) + Send + Sync;

pub(crate) struct Stream {
    pub len: usize,
    pub width: usize,
    /// Whether the rows that they multiply have channels so large that every bit of a code is needed.
    pub meets_outliers: bool,
    pub read: Box<Read>,
}

impl Stream {
    pub fn whole(self) -> Matrix {
        let mut values = vec![0.0; self.len];
        (self.read)(0, &mut values);
        Matrix { width: self.width, values }
    }
}

impl From<Matrix> for Stream {
    fn from(Matrix { width, values }: Matrix) -> Self {
        let len = values.len();
        let read = move |first, out: &mut [f32]| out.copy_from_slice(&values[first..][..out.len()]);
        Self { len, width, meets_outliers: false, read: Box::new(read) }
    }
}
