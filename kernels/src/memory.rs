//! Aligned buffers, and an output that threads fill together.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Range};

use rten_simd::ops::BitOps;
use rten_simd::{Isa, Simd};

use crate::instructions::{Floats, Instructions};

pub(crate) const LINE_WORDS: usize = 16;

/// Zeros that start on a cache line.
pub(crate) struct Aligned<T> {
    buffer: Vec<T>,
    start: usize,
    len: usize,
}

impl<T: bytemuck::Zeroable> Aligned<T> {
    pub fn zeros(len: usize) -> Self {
        let buffer = bytemuck::zeroed_vec::<T>(len + LINE_WORDS);
        Self { start: buffer.as_ptr().align_offset(4 * LINE_WORDS) % LINE_WORDS, buffer, len }
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.buffer[self.start..][..self.len]
    }
}

impl<T> DerefMut for Aligned<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.buffer[self.start..][..self.len]
    }
}

/// A matrix that is divided among threads by columns, which slices cannot express.
#[derive(Clone, Copy)]
pub(crate) struct Divided<'a> {
    start: *mut f32,
    height: usize,
    width: usize,
    values: PhantomData<&'a mut [f32]>,
}

// SAFETY: the callers of `part` keep their parts apart.
unsafe impl Sync for Divided<'_> {}

impl<'a> Divided<'a> {
    pub fn new(values: &'a mut [f32], width: usize) -> Self {
        Self {
            start: values.as_mut_ptr(),
            height: values.len() / width,
            width,
            values: PhantomData,
        }
    }

    /// The place of a tile, which starts at the first of `columns` and is cut at their end.
    ///
    /// # Safety
    /// No other thread may use that place.
    #[inline(always)]
    pub unsafe fn part(self, rows: Range<usize>, columns: Range<usize>) -> Part<'a> {
        assert!(columns.end <= self.width && rows.end <= self.height);
        let start = self.start.wrapping_add(rows.start * self.width + columns.start);
        Part { rows: Self { start, height: rows.len(), ..self }, columns: columns.len() }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Part<'a> {
    rows: Divided<'a>,
    columns: usize,
}

impl Part<'_> {
    #[inline(always)]
    pub fn store<S: Instructions>(self, set: S, row: usize, values: [Floats<S>; 2]) {
        assert!(row < self.rows.height);
        let (floats, address) =
            (set.isa().f32(), self.rows.start.wrapping_add(row * self.rows.width));
        // SAFETY: the row's first `columns` values are in bounds, and this part's alone.
        unsafe {
            if self.columns >= S::TILE_WIDTH {
                floats.store_ptr(values[0], address);
                floats.store_ptr(values[1], address.add(S::LANES));
            } else {
                std::hint::cold_path();
                let values = [values[0].to_array(), values[1].to_array()];
                address.copy_from_nonoverlapping(values.as_ptr().cast(), self.columns);
            }
        }
    }
}
