//! Adds the one operation that rten-simd does not export: the dot product of groups of four bytes.

#[cfg(target_arch = "aarch64")]
use std::arch::aarch64::*;
#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;
use std::sync::LazyLock;

use rten_simd::ops::BitOps;
use rten_simd::{Isa, Simd, isa};

use crate::quantize::SIGN_BITS;

pub(crate) type Floats<S> = <<S as Instructions>::Isa as Isa>::F32;
pub(crate) type Words<S> = <<S as Instructions>::Isa as Isa>::I32;

/// A value of such a type proves that the processor has its instructions.
pub(crate) trait Instructions: Copy + Send + Sync {
    type Isa: Isa;

    /// The 32-bit lanes of a vector.
    const LANES: usize = size_of::<Words<Self>>() / 4;
    const TILE_WIDTH: usize = 2 * Self::LANES;
    /// How high a tile can be, with its sums in registers.
    const TILE_ROWS: usize;
    /// Whether to use Winograd's inner product, which gets `x₀w₀ + x₁w₁` from the one product
    /// `(x₀ + w₁)(x₁ + w₀)`, for two of every three words. Those sums must fit in a byte, so the
    /// codes have 7 bits. It is faster where bytes are added by units that do not multiply.
    const PAIRED: bool = false;
    /// The largest weight that [`Self::dot`] takes.
    const WEIGHT_LEVELS: f32;
    /// Four inputs of zero. x86 reads inputs as unsigned bytes, so they have 128 added.
    const ZERO_INPUTS: i32 = if cfg!(target_arch = "x86_64") { SIGN_BITS } else { 0 };

    fn isa(self) -> Self::Isa;

    /// Adds to each lane of `sums` the products of that lane's four bytes.
    fn dot(self, sums: Words<Self>, inputs: Words<Self>, weights: Words<Self>) -> Words<Self>;

    /// Runs `body`, which is compiled for these instructions if it is `#[inline(always)]`.
    fn enable<T>(self, body: impl FnOnce() -> T) -> T;
}

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! instructions {
    ($name:ident on $isa:ident if $detected:ident($($feature:tt),*), rows: $rows:literal,
     levels: $levels:literal, $(paired: $paired:literal,)? |$sums:ident, $inputs:ident, $weights:ident| $dot:expr) => {
        #[derive(Clone, Copy)]
        pub struct $name(isa::$isa);

        impl $name {
            fn detect() -> Option<InstructionSet> {
                let isa = isa::$isa::new().filter(|_| $(std::arch::$detected!($feature))&&*)?;
                Some(InstructionSet::$name(Self(isa)))
            }
        }

        impl Instructions for $name {
            type Isa = isa::$isa;

            const TILE_ROWS: usize = $rows;
            $(const PAIRED: bool = $paired;)?
            const WEIGHT_LEVELS: f32 = $levels;

            #[inline(always)]
            fn isa(self) -> Self::Isa {
                self.0
            }

            #[inline(always)]
            fn dot(self, $sums: Words<Self>, $inputs: Words<Self>, $weights: Words<Self>) -> Words<Self> {
                // SAFETY: `detect` found the features.
                unsafe { $dot }
            }

            // On a function that has target features, the compiler may ignore this.
            #[inline(never)]
            fn enable<T>(self, body: impl FnOnce() -> T) -> T {
                $(#[target_feature(enable = $feature)])*
                fn enabled<T>(body: impl FnOnce() -> T) -> T {
                    body()
                }
                // SAFETY: as above.
                unsafe { enabled(body) }
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
instructions!(
    Avx512Vnni on Avx512Isa
    if is_x86_feature_detected("avx512vl", "avx512bw", "avx512dq", "avx512vnni"),
    rows: 8, levels: 127.0,
    |sums, inputs, weights| _mm512_dpbusd_epi32(sums.0, inputs.0, weights.0).into()
);

// Pairing needs four 512-bit adders beside two multipliers, as Zen 5 has. The last two features
// tell it from other processors: SSE4a is AMD's alone, and Zen 4 lacks VP2INTERSECT.
#[cfg(target_arch = "x86_64")]
instructions!(
    Avx512Paired on Avx512Isa
    if is_x86_feature_detected(
        "avx512vl", "avx512bw", "avx512dq", "avx512vnni", "sse4a", "avx512vp2intersect"
    ),
    rows: 8, levels: 64.0, paired: true,
    |sums, inputs, weights| _mm512_dpbusd_epi32(sums.0, inputs.0, weights.0).into()
);

#[cfg(target_arch = "x86_64")]
instructions!(
    AvxVnni on Avx2Isa if is_x86_feature_detected("avx2", "fma", "avxvnni"),
    rows: 6, levels: 127.0,
    |sums, inputs, weights| _mm256_dpbusd_avx_epi32(sums.0, inputs.0, weights.0).into()
);

// Without VNNI, x86 sums pairs of products in 16 bits, which 7-bit weights cannot overflow.
#[cfg(target_arch = "x86_64")]
instructions!(
    Avx512 on Avx512Isa if is_x86_feature_detected("avx512vl", "avx512bw", "avx512dq"),
    rows: 8, levels: 64.0,
    |sums, inputs, weights| {
        let pairs = _mm512_maddubs_epi16(inputs.0, weights.0);
        _mm512_add_epi32(sums.0, _mm512_madd_epi16(pairs, _mm512_set1_epi16(1))).into()
    }
);

#[cfg(target_arch = "x86_64")]
instructions!(
    Avx2 on Avx2Isa if is_x86_feature_detected("avx2", "fma"),
    rows: 5, levels: 64.0,
    |sums, inputs, weights| {
        let pairs = _mm256_maddubs_epi16(inputs.0, weights.0);
        _mm256_add_epi32(sums.0, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1))).into()
    }
);

#[cfg(target_arch = "aarch64")]
instructions!(
    NeonDot on ArmNeonIsa if is_aarch64_feature_detected("dotprod"),
    rows: 8, levels: 127.0,
    |sums, inputs, weights| signed_dot(sums, inputs, weights)
);

#[cfg(target_arch = "aarch64")]
instructions!(
    Neon on ArmNeonIsa if is_aarch64_feature_detected("neon"),
    rows: 8, levels: 127.0,
    |sums, inputs, weights| {
        let (inputs, weights) = (vreinterpretq_s8_s32(inputs), vreinterpretq_s8_s32(weights));
        let (low, high) = (vmull_s8(vget_low_s8(inputs), vget_low_s8(weights)), vmull_high_s8(inputs, weights));
        // Weights stop at 127, so two products fit in 16 bits.
        vpadalq_s16(sums, vpaddq_s16(low, high))
    }
);

/// The intrinsic `vdotq_s32`, which is not stable.
#[cfg(target_arch = "aarch64")]
#[target_feature(enable = "dotprod")]
#[inline]
fn signed_dot(mut sums: Words<NeonDot>, a: Words<NeonDot>, b: Words<NeonDot>) -> Words<NeonDot> {
    // SAFETY: it touches only these registers.
    unsafe {
        std::arch::asm!(
            "sdot {0:v}.4s, {1:v}.16b, {2:v}.16b",
            inout(vreg) sums, in(vreg) a, in(vreg) b,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    sums
}

#[derive(Clone, Copy)]
pub struct Portable;

impl Instructions for Portable {
    type Isa = isa::GenericIsa;

    const TILE_ROWS: usize = 4;
    const WEIGHT_LEVELS: f32 = 127.0;
    const ZERO_INPUTS: i32 = 0;

    #[inline(always)]
    fn isa(self) -> Self::Isa {
        isa::GenericIsa::new()
    }

    #[inline(always)]
    fn dot(self, sums: Words<Self>, inputs: Words<Self>, weights: Words<Self>) -> Words<Self> {
        let [inputs, weights]: [[i8; 16]; 2] =
            bytemuck::cast([inputs.to_array(), weights.to_array()]);
        let mut sums = sums.to_array();
        for byte in 0..16 {
            sums[byte / 4] += i32::from(inputs[byte]) * i32::from(weights[byte]);
        }
        self.isa().i32().load(&sums)
    }

    #[inline(never)]
    fn enable<T>(self, body: impl FnOnce() -> T) -> T {
        body()
    }
}

/// Starts to fetch a line into the second-level cache. Any address will do.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has the instruction, and it cannot fault.
    unsafe {
        _mm_prefetch::<_MM_HINT_T1>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Vector instructions that this processor has.
#[derive(Clone, Copy)]
pub enum InstructionSet {
    #[cfg(target_arch = "x86_64")]
    Avx512Vnni(Avx512Vnni),
    #[cfg(target_arch = "x86_64")]
    Avx512Paired(Avx512Paired),
    #[cfg(target_arch = "x86_64")]
    AvxVnni(AvxVnni),
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    #[cfg(target_arch = "aarch64")]
    NeonDot(NeonDot),
    #[cfg(target_arch = "aarch64")]
    Neon(Neon),
    Portable(Portable),
}

/// Evaluates `$body` with `$set` as the [`Instructions`] that it holds.
macro_rules! specialize {
    ($($any:ident).+ as $set:ident => $body:expr) => {
        match $($any).+ {
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512Paired($set) => $body,
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512Vnni($set) => $body,
            #[cfg(target_arch = "x86_64")]
            InstructionSet::AvxVnni($set) => $body,
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512($set) => $body,
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2($set) => $body,
            #[cfg(target_arch = "aarch64")]
            InstructionSet::NeonDot($set) => $body,
            #[cfg(target_arch = "aarch64")]
            InstructionSet::Neon($set) => $body,
            InstructionSet::Portable($set) => $body,
        }
    };
}
pub(crate) use specialize;

impl InstructionSet {
    /// The fastest comes first.
    pub fn available() -> impl Iterator<Item = Self> {
        let found = [
            #[cfg(target_arch = "x86_64")]
            Avx512Paired::detect(),
            #[cfg(target_arch = "x86_64")]
            Avx512Vnni::detect(),
            #[cfg(target_arch = "x86_64")]
            AvxVnni::detect(),
            #[cfg(target_arch = "x86_64")]
            Avx512::detect(),
            #[cfg(target_arch = "x86_64")]
            Avx2::detect(),
            #[cfg(target_arch = "aarch64")]
            NeonDot::detect(),
            #[cfg(target_arch = "aarch64")]
            Neon::detect(),
            Some(Self::Portable(Portable)),
        ];
        found.into_iter().flatten()
    }

    pub fn name(self) -> &'static str {
        let path = specialize!(self as set => std::any::type_name_of_val(&set));
        path.rsplit("::").next().unwrap_or(path)
    }

    /// The same instructions, without giving up a bit of each code for speed.
    pub fn unpaired(self) -> Self {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512Paired(Avx512Paired(isa)) => Self::Avx512Vnni(Avx512Vnni(isa)),
            other => other,
        }
    }

    pub fn fastest() -> Self {
        // Asking the processor is slow in a virtual machine, so it is done once.
        static FASTEST: LazyLock<InstructionSet> = LazyLock::new(|| {
            InstructionSet::available().next().expect("the portable set is always there")
        });
        *FASTEST
    }
}
