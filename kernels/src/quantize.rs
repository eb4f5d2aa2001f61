//! Rounds rows to 8 bits.
//!
//! A few channels of a transformer are far larger than the rest, and would use up the whole range.
//! Weights and inputs therefore both go through the same Hadamard rotation first. That spreads the
//! outliers over many channels, leaves their product unchanged, and needs no calibration data.

use rten_simd::ops::{BitOps, FloatOps, NarrowSaturate, NumOps};
use rten_simd::{Isa, Simd};

use crate::instructions::{Floats, Instructions};
use crate::memory::Aligned;

/// Mixing more channels gains nothing.
const MOST_MIXED: usize = 256;

/// The words that a row's codes take. Zeros fill it up to a whole vector of any instruction set.
pub(crate) fn code_words(width: usize) -> usize {
    width.next_multiple_of(64) / 4
}

/// The top bit of each of a word's codes.
pub(crate) const SIGN_BITS: i32 = 0x8080_8080_u32 as i32;

/// The signed code `c` stands for `c * step + offset`.
#[derive(Clone, Copy)]
pub(crate) struct Scale {
    pub step: f32,
    pub offset: f32,
    /// What the row's sum is with weights of zero.
    pub origin: i32,
}

pub(crate) struct Quantizer<S> {
    set: S,
    rotated: Aligned<f32>,
    padded: Vec<f32>,
}

impl<S: Instructions> Quantizer<S> {
    pub fn new(set: S, width: usize) -> Self {
        Self { set, rotated: Aligned::zeros(4 * code_words(width)), padded: Vec::new() }
    }

    /// Rotates a row of inputs and rounds it to the whole range of codes.
    pub fn inputs(&mut self, row: &[f32], codes: &mut [i32]) -> Scale {
        let negatives = if S::PAIRED { 64.0 } else { 128.0 };
        let [low, high] = self.rotate(row);
        let step = ((high - low) / (2.0 * negatives - 1.0)).max(f32::MIN_POSITIVE);
        let offset = low + negatives * step;
        self.round(step, offset, S::ZERO_INPUTS, codes);
        Scale { step, offset, origin: self.origin(codes) }
    }

    /// Rotates one output's weights and rounds them to signed codes. Returns their step, divided
    /// by what rotating both factors multiplies their product by.
    pub fn weights(&mut self, row: &[f32], codes: &mut [i32]) -> f32 {
        let [low, high] = self.rotate(row);
        let step = (high.max(-low) / S::WEIGHT_LEVELS).max(f32::MIN_POSITIVE);
        self.round(step, 0.0, 0, codes);
        step / self.mixed() as f32
    }

    /// The products of the first and second of every three words, if those are paired.
    pub fn origin(&self, inputs: &[i32]) -> i32 {
        if !S::PAIRED {
            return 0;
        }
        let (set, inputs) = (self.set, &inputs[..inputs.len() - inputs.len() % 3]);
        set.enable(
            #[inline(always)]
            || {
                let words = set.isa().i32();
                /// A mask of each first word, long enough for a vector that starts at any of three.
                static FIRSTS: [[i32; 3]; 6] = [[-1, 0, 0]; _];
                let mask = |vector: usize| &FIRSTS.as_flattened()[vector * S::LANES % 3..];
                let mut masks = [words.load(mask(0)), words.load(mask(1)), words.load(mask(2))];
                let mut sums = words.zero();
                for at in (0..inputs.len().div_ceil(S::LANES)).map(|vector| vector * S::LANES) {
                    let (first, second) = match inputs.get(at..at + S::LANES + 1) {
                        Some(whole) => (words.load(whole), words.load(&whole[1..])),
                        None => {
                            (words.load_pad(&inputs[at..]).0, words.load_pad(&inputs[at + 1..]).0)
                        }
                    };
                    let (first, second) =
                        (words.and(first, masks[0]), words.xor(second, words.splat(SIGN_BITS)));
                    sums = words.add(sums, set.dot(words.zero(), first, second));
                    masks = [masks[1], masks[2], masks[0]];
                }
                words.sum(sums)
            },
        )
    }

    /// How many channels each is mixed with.
    fn mixed(&self) -> usize {
        (1 << self.rotated.len().trailing_zeros()).min(MOST_MIXED)
    }

    /// Returns the least and the greatest rotated value.
    fn rotate(&mut self, row: &[f32]) -> [f32; 2] {
        let mut row = row;
        let (set, mixed, rotated) = (self.set, self.mixed(), &mut *self.rotated);
        if row.len() < rotated.len() {
            self.padded.resize(rotated.len(), 0.0);
            self.padded[..row.len()].copy_from_slice(row);
            row = &self.padded;
        }
        set.enable(
            #[inline(always)]
            || {
                let (count, mut range) = match mixed / S::LANES {
                    16.. => (16, mix_parts::<S, 16>(set, row, rotated)),
                    8 => (8, mix_parts::<S, 8>(set, row, rotated)),
                    _ => (4, mix_parts::<S, 4>(set, row, rotated)),
                };
                for pass in 0..(mixed / S::LANES / count).ilog2() {
                    range = mix_halves(set, rotated, (row.len() / count) >> pass);
                }
                range.bounds()
            },
        )
    }

    /// Sets each code to `(value - offset) / step`, rounded, plus a code of `zeros`.
    fn round(&self, step: f32, offset: f32, zeros: i32, codes: &mut [i32]) {
        let (isa, rotated) = (self.set.isa(), &*self.rotated);
        self.set.enable(
            #[inline(always)]
            || {
                let floats = isa.f32();
                let (gain, zero) =
                    (floats.splat(step.recip()), floats.splat(128.0 - offset / step));
                let flip = isa.i32().splat(zeros ^ SIGN_BITS);
                let vectors = codes.chunks_exact_mut(S::LANES);
                for (values, codes) in rotated.chunks_exact(4 * S::LANES).zip(vectors) {
                    let mut words = [isa.i32().zero(); 4];
                    for (word, values) in words.iter_mut().zip(values.chunks_exact(S::LANES)) {
                        *word =
                            floats.to_int_round(floats.mul_add(floats.load(values), gain, zero));
                    }
                    let low = isa.i32().narrow_saturate(words[0], words[1]);
                    let high = isa.i32().narrow_saturate(words[2], words[3]);
                    let bytes = isa.i16().narrow_saturate(low, high).reinterpret_cast();
                    isa.i32().store(isa.i32().xor(bytes, flip), codes);
                }
            },
        );
    }
}

/// A Hadamard transform within a vector.
#[inline(always)]
fn mix_vector<S: Instructions>(set: S, x: Floats<S>) -> Floats<S> {
    let x = butterfly::<S, 2>(set, butterfly::<S, 1>(set, x));
    butterfly::<S, 8>(set, butterfly::<S, 4>(set, x))
}

/// The sum and the difference of each two lanes that lie `DISTANCE` apart, if there are such.
#[inline(always)]
fn butterfly<S: Instructions, const DISTANCE: usize>(set: S, x: Floats<S>) -> Floats<S> {
    if DISTANCE >= S::LANES {
        return x;
    }
    let (floats, mut signs) = (set.isa().f32(), x.to_array());
    for lane in 0..S::LANES {
        signs[lane] = if lane & DISTANCE == 0 { 1.0 } else { -1.0 };
    }
    floats.mul_add(x, floats.load(signs.as_ref()), partners::<S, DISTANCE>(set, x))
}

/// Swaps each two lanes that lie `DISTANCE` apart, if there are such.
#[inline(always)]
fn partners<S: Instructions, const DISTANCE: usize>(set: S, x: Floats<S>) -> Floats<S> {
    let (lanes, mut swapped) = (x.to_array(), x.to_array());
    for lane in 0..S::LANES {
        swapped[lane] = lanes[(lane ^ DISTANCE) % S::LANES];
    }
    set.isa().f32().load(swapped.as_ref())
}

/// A Hadamard transform within each vector and across the row's `COUNT` equal parts.
#[inline(always)]
fn mix_parts<S: Instructions, const COUNT: usize>(
    set: S,
    row: &[f32],
    out: &mut [f32],
) -> Extremes<S> {
    let (floats, vectors) = (set.isa().f32(), row.len() / COUNT / S::LANES);
    assert!(out.len() == row.len());
    let mut range = Extremes::new(set);
    for vector in 0..vectors {
        let place = |part: usize| (part * vectors + vector) * S::LANES;
        let mut x = [floats.zero(); COUNT];
        for (part, x) in x.iter_mut().enumerate() {
            // SAFETY: each place has a whole vector of the row.
            *x = mix_vector(set, unsafe { floats.load_ptr(row.as_ptr().add(place(part))) });
        }
        for _ in 0..COUNT.ilog2() {
            let before = x;
            for pair in 0..COUNT / 2 {
                let (a, b) = (before[pair], before[pair + COUNT / 2]);
                (x[2 * pair], x[2 * pair + 1]) = (floats.add(a, b), floats.sub(a, b));
            }
        }
        for (part, &x) in x.iter().enumerate() {
            // SAFETY: as above, and `out` is as long.
            unsafe { floats.store_ptr(x, out.as_mut_ptr().add(place(part))) };
        }
        for pair in 0..COUNT / 2 {
            range.include(x[2 * pair], x[2 * pair + 1]);
        }
    }
    range
}

/// Replaces the halves of each `span` by their sum and their difference.
#[inline(always)]
fn mix_halves<S: Instructions>(set: S, values: &mut [f32], span: usize) -> Extremes<S> {
    let (floats, mut range) = (set.isa().f32(), Extremes::new(set));
    for values in values.chunks_exact_mut(span) {
        let (front, back) = values.split_at_mut(span / 2);
        for (front, back) in front.chunks_exact_mut(S::LANES).zip(back.chunks_exact_mut(S::LANES)) {
            let (a, b) = (floats.load(front), floats.load(back));
            let (sum, difference) = (floats.add(a, b), floats.sub(a, b));
            floats.store(sum, front);
            floats.store(difference, back);
            range.include(sum, difference);
        }
    }
    range
}

/// The least and the greatest value of each lane.
struct Extremes<S: Instructions> {
    set: S,
    low: Floats<S>,
    high: Floats<S>,
}

impl<S: Instructions> Extremes<S> {
    #[inline(always)]
    fn new(set: S) -> Self {
        Self { set, low: set.isa().f32().zero(), high: set.isa().f32().zero() }
    }

    #[inline(always)]
    fn include(&mut self, a: Floats<S>, b: Floats<S>) {
        let floats = self.set.isa().f32();
        self.low = floats.min(self.low, floats.min(a, b));
        self.high = floats.max(self.high, floats.max(a, b));
    }

    #[inline(always)]
    fn bounds(mut self) -> [f32; 2] {
        let set = self.set;
        self.include(partners::<S, 8>(set, self.low), partners::<S, 8>(set, self.high));
        self.include(partners::<S, 4>(set, self.low), partners::<S, 4>(set, self.high));
        self.include(partners::<S, 2>(set, self.low), partners::<S, 2>(set, self.high));
        self.include(partners::<S, 1>(set, self.low), partners::<S, 1>(set, self.high));
        [self.low.to_array()[0], self.high.to_array()[0]]
    }
}
