//! The element types, and values to and from their little-endian bytes:
//! <https://tc39.es/ecma262/#table-the-typedarray-constructors>

use num_bigint::BigInt;
use num_traits::Signed;

use crate::engine::builtins::math::float16;
use crate::engine::{Completion, Value, Vm, number_to_int32};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ElementKind {
    Int8,
    Uint8,
    Uint8Clamped,
    Int16,
    Uint16,
    Int32,
    Uint32,
    Float16,
    Float32,
    Float64,
    BigInt64,
    BigUint64,
}

use ElementKind::*;

impl ElementKind {
    /// In bytes.
    #[inline(always)]
    pub const fn size(self) -> usize {
        match self {
            Int8 | Uint8 | Uint8Clamped => 1,
            Int16 | Uint16 | Float16 => 2,
            Int32 | Uint32 | Float32 => 4,
            Float64 | BigInt64 | BigUint64 => 8,
        }
    }

    #[inline(always)]
    pub(super) fn is_bigint(self) -> bool {
        matches!(self, BigInt64 | BigUint64)
    }

    /// Converts `value` to the number or BigInt that [`ElementKind::write`] takes.
    #[inline]
    pub(super) fn coerce(self, vm: &mut Vm, value: Value) -> Completion<Value> {
        if self.is_bigint() {
            value.to_bigint(vm).map(Value::from)
        } else {
            value.to_number(vm).map(Value::from)
        }
    }

    /// `None` past the end. <https://tc39.es/ecma262/#sec-rawbytestonumeric>
    #[inline(always)]
    pub(super) fn read(self, vm: &Vm, bytes: &[u8], index: usize) -> Option<Value> {
        Some(match self {
            Int8 => Value::int(i8::from_le_bytes(load(bytes, index)?).into()),
            Uint8 | Uint8Clamped => Value::int(u8::from_le_bytes(load(bytes, index)?).into()),
            Int16 => Value::int(i16::from_le_bytes(load(bytes, index)?).into()),
            Uint16 => Value::int(u16::from_le_bytes(load(bytes, index)?).into()),
            Int32 => i32::from_le_bytes(load(bytes, index)?).into(),
            Uint32 => u32::from_le_bytes(load(bytes, index)?).into(),
            Float32 => f64::from(f32::from_le_bytes(load(bytes, index)?)).into(),
            Float64 => f64::from_le_bytes(load(bytes, index)?).into(),
            Float16 | BigInt64 | BigUint64 => self.read_slow(vm, bytes, index)?,
        })
    }

    #[inline(never)]
    fn read_slow(self, vm: &Vm, bytes: &[u8], index: usize) -> Option<Value> {
        Some(match self {
            BigInt64 => vm.new_bigint(i64::from_le_bytes(load(bytes, index)?)).into(),
            BigUint64 => vm.new_bigint(u64::from_le_bytes(load(bytes, index)?)).into(),
            _ => float16::from_bits(u16::from_le_bytes(load(bytes, index)?)).into(),
        })
    }

    /// `None` past the end, or if `value` has yet to be coerced.
    ///
    /// <https://tc39.es/ecma262/#sec-numerictorawbytes>
    #[inline(always)]
    pub(super) fn write(self, bytes: &mut [u8], index: usize, value: Value) -> Option<()> {
        let int = || value.as_int().or_else(|| value.as_number().map(number_to_int32));
        match self {
            Int8 | Uint8 => store(bytes, index, [int()? as u8]),
            Uint8Clamped => store(bytes, index, [value.as_number()?.round_ties_even() as u8]),
            Int16 | Uint16 => store(bytes, index, (int()? as u16).to_le_bytes()),
            Int32 | Uint32 => store(bytes, index, int()?.to_le_bytes()),
            Float16 => store(bytes, index, float16::to_bits(value.as_number()?).to_le_bytes()),
            Float32 => store(bytes, index, (value.as_number()? as f32).to_le_bytes()),
            Float64 => store(bytes, index, value.as_number()?.to_le_bytes()),
            BigInt64 | BigUint64 => {
                store(bytes, index, value.as_bigint()?.inspect(get_low_bits).to_le_bytes())
            }
        }
    }

    /// Sorts numerically, with -0 before 0 and NaN last.
    pub(super) fn sort(self, bytes: &mut [u8]) {
        fn by<const N: usize, K: Ord>(bytes: &mut [u8], key: impl Fn([u8; N]) -> K) {
            bytes.as_chunks_mut().0.sort_unstable_by_key(|&element| key(element));
        }
        let rank = |number: f64| match number.to_bits() as i64 {
            _ if number.is_nan() => i64::MAX,
            negative @ ..0 => negative ^ i64::MAX,
            positive => positive,
        };
        match self {
            Int8 => by(bytes, i8::from_le_bytes),
            Uint8 | Uint8Clamped => by(bytes, u8::from_le_bytes),
            Int16 => by(bytes, i16::from_le_bytes),
            Uint16 => by(bytes, u16::from_le_bytes),
            Int32 => by(bytes, i32::from_le_bytes),
            Uint32 => by(bytes, u32::from_le_bytes),
            Float16 => by(bytes, |element| rank(float16::from_bits(u16::from_le_bytes(element)))),
            Float32 => by(bytes, |element| rank(f32::from_le_bytes(element).into())),
            Float64 => by(bytes, |element| rank(f64::from_le_bytes(element))),
            BigInt64 => by(bytes, i64::from_le_bytes),
            BigUint64 => by(bytes, u64::from_le_bytes),
        }
    }
}

#[inline(always)]
fn load<const N: usize>(bytes: &[u8], index: usize) -> Option<[u8; N]> {
    bytes.as_chunks().0.get(index).copied()
}

#[inline(always)]
fn store<const N: usize>(bytes: &mut [u8], index: usize, element: [u8; N]) -> Option<()> {
    bytes.as_chunks_mut().0.get_mut(index).map(|slot| *slot = element)
}

fn get_low_bits(bigint: &BigInt) -> u64 {
    let low = bigint.iter_u64_digits().next().unwrap_or(0);
    if bigint.is_negative() { low.wrapping_neg() } else { low }
}
