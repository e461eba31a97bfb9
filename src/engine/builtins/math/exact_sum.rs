//! The sum of doubles with a single rounding, kept in a fixed-point integer that spans their range.

use num_bigint::{BigInt, Sign};
use num_traits::{ToPrimitive, Zero};

/// Every finite double is a multiple of `2^-1074`, and the largest has a 53-bit mantissa 2,045 bits up.
const LIMBS: usize = 2045 / LIMB_BITS + 1;
/// An `i128` limb takes a mantissa shifted by less than this, 2^53 times over, without a carry.
const LIMB_BITS: usize = 16;

pub(super) struct ExactSum {
    limbs: [i128; LIMBS],
    /// The ordinary sum of the zeros, infinities and NaNs, and of +0 for every other term.
    special: f64,
}

impl ExactSum {
    pub fn new() -> ExactSum {
        ExactSum { limbs: [0; LIMBS], special: -0.0 }
    }

    pub fn add(&mut self, term: f64) {
        if term == 0.0 || !term.is_finite() {
            self.special += term;
            return;
        }
        self.special += 0.0;
        let exponent = (term.to_bits() >> 52 & 0x7ff) as usize;
        let mantissa =
            i128::from(term.to_bits() & ((1 << 52) - 1)) | i128::from(exponent > 0) << 52;
        let position = exponent.saturating_sub(1);
        let shifted = mantissa << (position % LIMB_BITS);
        self.limbs[position / LIMB_BITS] += if term < 0.0 { -shifted } else { shifted };
    }

    pub fn total(&self) -> f64 {
        let sum =
            self.limbs.iter().rev().fold(BigInt::zero(), |sum, &limb| (sum << LIMB_BITS) + limb);
        if self.special != 0.0 || sum.is_zero() {
            return self.special;
        }
        // Keep 64 bits, the last of them sticky, so that the conversion rounds as the whole would.
        let dropped = sum.bits().saturating_sub(64);
        let is_inexact = sum.trailing_zeros() < Some(dropped);
        let top = (sum.magnitude() >> dropped).to_u64().expect("64 bits") | u64::from(is_inexact);
        // In two steps, because 2^-1074 cannot be had as a reciprocal.
        let magnitude = top as f64
            * 2f64.powi(-74)
            * 2f64.powi(dropped as i32 / 2 - 500)
            * 2f64.powi((dropped as i32 + 1) / 2 - 500);
        if sum.sign() == Sign::Minus { -magnitude } else { magnitude }
    }
}
