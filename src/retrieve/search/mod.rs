//! Exact nearest neighbours.
//!
//! Matrix products over blocks of vectors put a ceiling on every similarity. Only a vector whose
//! ceiling could beat a query's k-th best so far is scored, by one f32 dot product. So the result
//! is that of a plain scan, whatever the device, batch and number of threads.

mod floats;
mod int8;
mod nearest;
#[cfg(test)]
mod tests;

use std::ops::Range;

use rayon::prelude::*;

use self::floats::StartScreen;
use self::int8::Int8Screen;
pub use self::nearest::Hit;
use self::nearest::Nearest;
use crate::compute::{Matrix, dot, product};
use crate::{Device, Error, Result, Runtime};

/// Few enough that their ceilings for a block stay in cache.
const GROUP_QUERIES: usize = 256;

/// A similarity costs about this many times more alone than within an f32 matrix product.
const LONE_COST: usize = 4;

/// A screen that is of no use this many times in a row is then tried on one block in as many.
const PATIENCE: usize = 8;

/// The square of the greatest length, which allows for rounding. The error bounds depend on it.
const LONGEST_SQUARED: f32 = 1.01;

/// Given a block's number, sets a row for each query with a ceiling for each vector of the block.
type Ceilings<'a> = Box<dyn FnMut(usize, &mut Vec<f32>) + 'a>;

/// A copy of the vectors, in the form that some processor multiplies fastest.
trait Screen: Send + Sync {
    fn block_rows(&self) -> usize;
    /// Makes the blocks from `first_block` on anew.
    fn update(&mut self, vectors: &Matrix, first_block: usize);
    fn ceilings(&self, queries: &Matrix) -> Ceilings<'_>;
}

/// Vectors of length at most 1, searched by dot product. It computes on the current rayon pool.
pub struct Vectors {
    rows: Matrix,
    device: Device,
    screen: Option<Box<dyn Screen>>,
}

impl Vectors {
    /// The device changes only how long a search takes. Panics if `width` is 0.
    pub fn new(width: usize, device: Device) -> Self {
        assert!(width > 0, "vectors have a width");
        Self { rows: Matrix::zeros(0, width), device, screen: None }
    }

    /// Adds vectors that lie end to end. A failure adds none.
    pub fn add(&mut self, values: Vec<f32>) -> Result<()> {
        if !values.len().is_multiple_of(self.rows.width) {
            return Err(self.misfit());
        }
        values.par_chunks(self.rows.width).try_for_each(|vector| self.check(vector))?;
        let screen = match &mut self.screen {
            Some(screen) => screen,
            none => none.insert(match self.device {
                Device::Auto | Device::Cpu => Box::<Int8Screen>::default(),
                device => Runtime { device, ..Runtime::default() }.dispatch(StartScreen)?,
            }),
        };
        let first_block = self.rows.height() / screen.block_rows();
        if self.rows.values.is_empty() {
            self.rows.values = values;
        } else {
            self.rows.values.extend(values);
        }
        screen.update(&self.rows, first_block);
        Ok(())
    }

    /// The `k` vectors nearest to each query, nearest first. Of equals, the earlier comes first.
    pub fn search(&self, queries: &[&[f32]], k: usize) -> Result<Vec<Vec<Hit>>> {
        queries.iter().try_for_each(|query| self.check(query))?;
        let k = k.min(self.rows.height());
        let Some(screen) = self.screen.as_deref().filter(|_| k > 0 && !queries.is_empty()) else {
            return Ok(vec![Vec::new(); queries.len()]);
        };
        // Threads take a group of queries each, and split the blocks only if groups are too few.
        let groups = queries.len().div_ceil(GROUP_QUERIES);
        let blocks = self.rows.height().div_ceil(screen.block_rows());
        let threads = rayon::current_num_threads();
        let parts = if groups.is_multiple_of(threads) { 1 } else { (2 * threads).div_ceil(groups) };
        let parts = parts.min(blocks);

        let search_group = |queries: &[&[f32]]| {
            let queries = Matrix { width: self.rows.width, values: queries.concat() };
            let scan = |part: usize| {
                self.scan(screen, &queries, blocks * part / parts..blocks * (part + 1) / parts, k)
            };
            let merge = |a: Vec<Nearest>, b| a.into_iter().zip(b).map(Nearest::merge).collect();
            let nearest = (0..parts).into_par_iter().map(scan).reduce_with(merge);
            nearest.into_iter().flatten().map(Nearest::into_hits)
        };
        let groups = queries.par_chunks(queries.len().div_ceil(groups)).with_max_len(1);
        Ok(groups.flat_map_iter(search_group).collect())
    }

    pub(super) fn values(&self) -> &[f32] {
        &self.rows.values
    }

    fn scan(
        &self,
        screen: &dyn Screen,
        queries: &Matrix,
        blocks: Range<usize>,
        k: usize,
    ) -> Vec<Nearest> {
        let mut nearest = vec![Nearest::new(k); queries.height()];
        let (mut set_ceilings, mut ceilings) = (screen.ceilings(queries), Vec::new());
        let mut crowded_blocks = 0;
        for block in blocks {
            let first = block * screen.block_rows();
            let rows = first..self.rows.height().min(first + screen.block_rows());
            let count_contenders = |ceilings: &[f32]| {
                let queries = ceilings.chunks(rows.len()).zip(&nearest);
                Vec::from_iter(queries.map(|(row, nearest)| nearest.count_contenders(row)))
            };

            let mut counts = Vec::new();
            if crowded_blocks < PATIENCE || block.is_multiple_of(PATIENCE) {
                set_ceilings(block, &mut ceilings);
                counts = count_contenders(&ceilings);
                let is_crowded = counts.iter().sum::<usize>() * LONE_COST > ceilings.len();
                crowded_blocks = if is_crowded { crowded_blocks + 1 } else { 0 };
            }
            // Vectors that crowd closer than the screen's error need tighter ceilings.
            if crowded_blocks > 0 {
                let vectors = self.rows.view_rows(rows.clone());
                ceilings.resize(queries.height() * rows.len(), 0.0);
                product(&mut ceilings, 1.0, queries.view(), vectors.transposed());
                let margin = rounding_margin(self.rows.width);
                ceilings.iter_mut().for_each(|ceiling| *ceiling += margin);
                counts = count_contenders(&ceilings);
            }

            for (query, nearest) in nearest.iter_mut().enumerate() {
                if counts[query] > 0 {
                    let ceilings = &ceilings[query * rows.len()..][..rows.len()];
                    nearest.consider(first, ceilings, |row| {
                        dot(queries.row(query), self.rows.row(row))
                    });
                }
            }
        }
        nearest
    }

    fn check(&self, vector: &[f32]) -> Result<()> {
        if vector.len() != self.rows.width {
            Err(self.misfit())
        } else if dot(vector, vector) <= LONGEST_SQUARED {
            Ok(())
        } else {
            Err(Error::argument("a vector is longer than 1, or holds a NaN"))
        }
    }

    fn misfit(&self) -> Error {
        Error::argument(format!("each vector must have {} values", self.rows.width))
    }
}

/// The most that two f32 dot products of the same vectors differ by, in any order of summation.
fn rounding_margin(width: usize) -> f32 {
    (width + 4) as f32 * f32::EPSILON * LONGEST_SQUARED
}

/// The values of each block of `block_rows` vectors, from `first_block` on.
fn blocks_of(
    vectors: &Matrix,
    block_rows: usize,
    first_block: usize,
) -> impl IndexedParallelIterator<Item = &[f32]> {
    vectors.values.par_chunks(block_rows * vectors.width).skip(first_block)
}
