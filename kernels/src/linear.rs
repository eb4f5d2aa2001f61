//! A matrix product on packed 8-bit weights, with its bias and activation.

use rayon::prelude::*;
use rten_simd::ops::{BitOps, NumOps, ToFloat};
use rten_simd::{Isa, Simd};

use crate::activation::{Activation, quick_gelu};
use crate::instructions::{InstructionSet, Instructions, Words, specialize};
use crate::memory::{Aligned, Divided, Part};
use crate::pages::Paged;
use crate::quantize::{Quantizer, SIGN_BITS, Scale, code_words};
use crate::tile::{CodeTile, tiles};

/// The codes of a block of rows stay in the second-level cache while all the weights pass by.
const BLOCK_WORDS: usize = 96 << 10;
/// Fewer rows are not worth handing to another thread for rounding.
const LEAST_SHARED_ROWS: usize = 8;

/// An output has the bits of its sum for a row of zeros, its step, the sum of its weights (for the
/// inputs' offset to be multiplied by), and its bias.
const TERMS: usize = 4;

pub struct IntegerLinear {
    set: InstructionSet,
    inputs: usize,
    outputs: usize,
    /// The words of one output's weights.
    depth: usize,
    /// A panel has the outputs of one tile, and holds a word of each for every step of the depth.
    panels: Paged,
    /// For each panel, a tile's width of each of the [`TERMS`].
    terms: Aligned<f32>,
}

impl IntegerLinear {
    /// The weights have a row of `inputs` for each value of `bias`. They are asked of `read`, which
    /// fills a slice with those from an index on.
    pub fn new(
        set: InstructionSet,
        inputs: usize,
        bias: &[f32],
        read: &dyn Fn(usize, &mut [f32]),
    ) -> Self {
        specialize!(set as specific => Self::pack(set, specific, inputs, bias, read))
    }

    fn pack<S: Instructions>(
        any: InstructionSet,
        set: S,
        inputs: usize,
        bias: &[f32],
        read: &dyn Fn(usize, &mut [f32]),
    ) -> Self {
        let (outputs, width) = (bias.len(), S::TILE_WIDTH);
        let (depth, padded) = (code_words(inputs), outputs.next_multiple_of(width));
        let (mut panels, mut terms) =
            (Paged::zeros(padded * depth), Aligned::zeros(TERMS * padded));
        let (mut quantizer, mut codes) = (Quantizer::new(set, inputs), Aligned::zeros(depth));
        // The products with a row of zeros and a row of ones show what the sums are off by.
        let probes =
            [vec![S::ZERO_INPUTS; depth], vec![S::ZERO_INPUTS + 0x0101_0101; depth]].concat();
        let probe_origin = quantizer.origin(&probes[depth..]);
        let mut rows = Vec::new();
        let packed =
            panels.chunks_exact_mut(width * depth).zip(terms.chunks_exact_mut(TERMS * width));
        for ((index, bias), (panel, terms)) in bias.chunks(width).enumerate().zip(packed) {
            rows.resize(bias.len() * inputs, 0.0);
            read(index * width * inputs, &mut rows);
            let mut steps = Vec::new();
            for (column, row) in rows.chunks_exact(inputs).enumerate() {
                steps.push(quantizer.weights(row, &mut codes));
                if S::PAIRED {
                    // These meet unsigned inputs in a sum that is read as signed.
                    codes.chunks_exact_mut(3).for_each(|triple| triple[0] ^= SIGN_BITS);
                }
                for (step, &word) in panel.chunks_exact_mut(width).zip(&*codes) {
                    step[column] = word;
                }
            }
            let mut sums = Vec::new();
            let tile = CodeTile { rows: 2, inputs: &probes, weights: panel, upcoming: &[] };
            tile.multiply(set, |rows| {
                sums.extend(rows.as_flattened().iter().flat_map(|sums| sums.to_array()))
            });
            for (column, (step, &bias)) in steps.into_iter().zip(bias).enumerate() {
                let origin: i32 = sums[column];
                let total = (sums[width + column] - origin - probe_origin) as f32 * step;
                for (index, term) in
                    [bytemuck::cast(origin), step, total, bias].into_iter().enumerate()
                {
                    terms[index * width + column] = term;
                }
            }
        }
        Self { set: any, inputs, outputs, depth, panels, terms }
    }

    pub fn outputs(&self) -> usize {
        self.outputs
    }

    /// Sets each row of `out` from the same row of `x`.
    pub fn apply(&self, x: &[f32], activation: Activation, out: &mut [f32]) {
        let height = x.len() / self.inputs;
        assert!(x.len() == height * self.inputs && out.len() == height * self.outputs);
        let blocks = (height * self.depth).div_ceil(BLOCK_WORDS).max(1);
        let rows = height.div_ceil(blocks).max(1);
        let blocks = x.par_chunks(rows * self.inputs).zip(out.par_chunks_mut(rows * self.outputs));
        blocks.for_each(|(x, out)| {
            specialize!(self.set as set => self.apply_block(set, x, activation == Activation::Gelu, out));
            if activation != Activation::Gelu {
                activation.apply(out);
            }
        });
    }

    fn apply_block<S: Instructions>(&self, set: S, x: &[f32], gelu: bool, out: &mut [f32]) {
        let mut codes = Aligned::zeros(x.len() / self.inputs * self.depth);
        let rows = x.par_chunks(self.inputs).zip(codes.par_chunks_mut(self.depth));
        let scales = rows.with_min_len(LEAST_SHARED_ROWS).map_init(
            || Quantizer::new(set, self.inputs),
            |quantizer, (row, codes)| quantizer.inputs(row, codes),
        );
        let scales: Vec<Scale> = scales.collect();
        let out = &Divided::new(out, self.outputs);
        (0..self.outputs.div_ceil(S::TILE_WIDTH)).into_par_iter().for_each(|panel| {
            self.apply_panel(set, &codes, &scales, panel * S::TILE_WIDTH, gelu, *out);
        });
    }

    /// Computes the outputs from `first` for all rows.
    fn apply_panel<S: Instructions>(
        &self,
        set: S,
        codes: &[i32],
        scales: &[Scale],
        first: usize,
        gelu: bool,
        out: Divided,
    ) {
        let (weights, later) =
            self.panels[first * self.depth..].split_at(S::TILE_WIDTH * self.depth);
        let tiles = tiles::<S>(scales.len());
        // Each tile fetches its share of the next panel, so that memory is read during arithmetic.
        let share = weights.len().div_ceil(tiles.len()).next_multiple_of(self.depth);
        let mut shares = later.get(..weights.len()).unwrap_or_default().chunks(share);
        let terms = &self.terms[TERMS * first..][..TERMS * S::TILE_WIDTH];
        for rows in tiles {
            // SAFETY: these columns are this panel's alone.
            let out = unsafe { out.part(rows.clone(), first..self.outputs) };
            let (inputs, scales) = (&codes[rows.start * self.depth..], &scales[rows.clone()]);
            let upcoming = shares.next().unwrap_or(&weights[..0]);
            CodeTile { rows: rows.len(), inputs, weights, upcoming }.multiply(
                set,
                #[inline(always)]
                move |sums| finish(set, sums, scales, terms, gelu, out),
            );
        }
    }
}

/// Turns a tile's sums into its outputs.
#[inline(always)]
fn finish<S: Instructions>(
    set: S,
    sums: &[[Words<S>; 2]],
    scales: &[Scale],
    terms: &[f32],
    gelu: bool,
    out: Part,
) {
    let (floats, words) = (set.isa().f32(), set.isa().i32());
    let [origins_0, origins_1, steps_0, steps_1, totals_0, totals_1, bias_0, bias_1] =
        floats.load_many(terms);
    let halves = [[origins_0, steps_0, totals_0, bias_0], [origins_1, steps_1, totals_1, bias_1]];
    for (row, (sums, scale)) in sums.iter().zip(&scales[..sums.len()]).enumerate() {
        let mut values = [floats.zero(); 2];
        for (half, [origins, steps, totals, bias]) in halves.into_iter().enumerate() {
            let origins = words.add(origins.reinterpret_cast(), words.splat(scale.origin));
            let sum = words.to_float(words.sub(sums[half], origins));
            let shift = floats.mul_add(floats.splat(scale.offset), totals, bias);
            values[half] = floats.mul_add(sum, floats.mul(floats.splat(scale.step), steps), shift);
        }
        if gelu {
            values = [quick_gelu(set.isa(), values[0]), quick_gelu(set.isa(), values[1])];
        }
        out.store(set, row, values);
    }
}
