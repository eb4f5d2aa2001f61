//! Plain row-major numbers in host memory.

use std::ops::Range;

use once_cell::sync::Lazy;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_tensor::NdTensorView;

/// Choosing a kernel asks the processor, which is slow in a virtual machine, so it is done once.
pub(super) static F32_GEMM: Lazy<&GemmExecutor> = Lazy::new(|| Box::leak(Box::default()));

pub(crate) type View<'a> = NdTensorView<'a, f32, 2>;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Matrix {
    pub width: usize,
    pub values: Vec<f32>,
}

impl Matrix {
    pub fn zeros(height: usize, width: usize) -> Self {
        Self { width, values: vec![0.0; height * width] }
    }

    pub fn height(&self) -> usize {
        self.values.len() / self.width
    }

    pub fn row(&self, index: usize) -> &[f32] {
        &self.values[index * self.width..][..self.width]
    }

    pub fn row_mut(&mut self, index: usize) -> &mut [f32] {
        &mut self.values[index * self.width..][..self.width]
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f32]> {
        self.values.chunks_exact(self.width)
    }

    pub fn view(&self) -> View<'_> {
        self.view_rows(0..self.height())
    }

    pub fn view_rows(&self, rows: Range<usize>) -> View<'_> {
        let values = &self.values[rows.start * self.width..rows.end * self.width];
        View::from_data([rows.len(), self.width], values)
    }
}

/// Sets `out` to `scale * a * b`.
pub(crate) fn product(out: &mut [f32], scale: f32, a: View, b: View) {
    let options = GemmOptions { alpha: scale, ..Default::default() };
    F32_GEMM
        .gemm(out, GemmInputA::Unpacked(a), GemmInputB::Unpacked(b), options)
        .expect("the shapes of a product agree");
}
