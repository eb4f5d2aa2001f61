//! Activations in reused, cache-line-aligned buffers. Fresh ones would page-fault on every layer.

use std::cell::RefCell;

/// A forward pass has fewer than this alive at once.
const SPARES_KEPT: usize = 16;
const LINE_FLOATS: usize = 16;

thread_local! {
    static SPARES: RefCell<Vec<Vec<f32>>> = const { RefCell::new(Vec::new()) };
}

pub(crate) struct Rows {
    buffer: Vec<f32>,
    start: usize,
    len: usize,
    width: usize,
}

impl Rows {
    /// Rows holding stale values, for the caller to overwrite.
    pub fn reuse(height: usize, width: usize) -> Self {
        let len = height * width;
        let size = (len + LINE_FLOATS).next_power_of_two();
        let spare = SPARES.with_borrow_mut(|spares| {
            spares.iter().rposition(|spare| spare.len() == size).map(|at| spares.remove(at))
        });
        let buffer = spare.unwrap_or_else(|| vec![0.0; size]);
        let start = buffer.as_ptr().align_offset(LINE_FLOATS * size_of::<f32>()) % LINE_FLOATS;
        Self { buffer, start, len, width }
    }

    /// Makes each run of `count` rows one.
    pub fn joined(mut self, count: usize) -> Self {
        self.width *= count;
        self
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn height(&self) -> usize {
        self.len / self.width
    }

    pub fn values(&self) -> &[f32] {
        &self.buffer[self.start..][..self.len]
    }

    pub fn values_mut(&mut self) -> &mut [f32] {
        &mut self.buffer[self.start..][..self.len]
    }

    pub fn row(&self, index: usize) -> &[f32] {
        &self.values()[index * self.width..][..self.width]
    }

    pub fn rows_mut(&mut self) -> impl Iterator<Item = &mut [f32]> {
        let width = self.width;
        self.values_mut().chunks_exact_mut(width)
    }
}

impl Clone for Rows {
    fn clone(&self) -> Self {
        let mut copy = Self::reuse(self.height(), self.width);
        copy.values_mut().copy_from_slice(self.values());
        copy
    }
}

impl Drop for Rows {
    fn drop(&mut self) {
        SPARES.with_borrow_mut(|spares| {
            if spares.len() == SPARES_KEPT {
                spares.remove(0);
            }
            spares.push(std::mem::take(&mut self.buffer));
        });
    }
}
