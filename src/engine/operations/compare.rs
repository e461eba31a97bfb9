//! Equality, order and `instanceof`: <https://tc39.es/ecma262/#sec-testing-and-comparison-operations>

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_traits::FromPrimitive;

use super::{Hint, Numeric, string_to_bigint};
use crate::engine::recording;
use crate::engine::{Completion, Object, Unpacked, Value, Vm, WellKnown, builtins};

impl Value {
    /// `===`
    #[inline(always)]
    pub fn strictly_equals(self, other: Self) -> bool {
        if self.as_ints(other).is_some() || other.has_identity() {
            self == other
        } else {
            self.has_equal_contents(other)
        }
    }

    #[inline]
    fn has_equal_contents(self, other: Self) -> bool {
        if let (Some(left), Some(right)) = (self.as_string(), other.as_string()) {
            left == right
        } else if let (Some(left), Some(right)) = (self.as_number(), other.as_number()) {
            left == right
        } else {
            matches!((self.as_bigint(), other.as_bigint()), (Some(left), Some(right)) if *left == *right)
        }
    }

    #[inline]
    pub fn same_value_zero(self, other: Self) -> bool {
        self.strictly_equals(other)
            || [self, other].iter().all(|value| value.as_number().is_some_and(f64::is_nan))
    }

    pub fn same_value(self, other: Self) -> bool {
        match (self.as_number(), other.as_number()) {
            (Some(left), Some(right)) if !left.is_nan() => left.to_bits() == right.to_bits(),
            _ => self.same_value_zero(other),
        }
    }

    /// `==`
    pub fn loosely_equals(self, vm: &mut Vm, other: Self) -> Completion<bool> {
        use Unpacked::{Object, String, Symbol};
        match (self.unpack(), other.unpack()) {
            _ if self.is_nullish() || other.is_nullish() => {
                Ok(self.is_nullish() == other.is_nullish())
            }
            (Object(_), Object(_)) | (String(_), String(_)) => Ok(self.strictly_equals(other)),
            (Object(_), _) => {
                let primitive = self.to_primitive(vm, Hint::Default)?;
                recording::record(move |recorder| recorder.record_decision(primitive));
                primitive.loosely_equals(vm, other)
            }
            (_, Object(_)) => other.loosely_equals(vm, self),
            (Symbol(_), _) | (_, Symbol(_)) => Ok(self == other),
            _ => Ok(self.compare(vm, other)? == Some(Ordering::Equal)),
        }
    }

    /// The order that `<` and its kin test; `None` if either side is not a number.
    /// <https://tc39.es/ecma262/#sec-islessthan>
    pub fn compare(self, vm: &mut Vm, other: Self) -> Completion<Option<Ordering>> {
        let left = self.to_primitive(vm, Hint::Number)?;
        let right = other.to_primitive(vm, Hint::Number)?;
        recording::record(move |recorder| {
            [left, right].into_iter().for_each(|it| recorder.record_decision(it))
        });
        Ok(match (left.unpack(), right.unpack()) {
            (Unpacked::String(left), Unpacked::String(right)) => {
                vm.count_work(left.len().min(right.len()) / 16)?;
                Some(left.units().cmp(&right.units()))
            }
            (Unpacked::BigInt(left), Unpacked::String(right)) => {
                string_to_bigint(vm, right.units())?.map(|right| left.borrow(vm).cmp(&right))
            }
            (Unpacked::String(left), Unpacked::BigInt(right)) => {
                string_to_bigint(vm, left.units())?.map(|left| left.cmp(right.borrow(vm)))
            }
            _ => match (left.to_numeric(vm)?, right.to_numeric(vm)?) {
                (Numeric::Number(left), Numeric::Number(right)) => left.partial_cmp(&right),
                (Numeric::BigInt(left), Numeric::BigInt(right)) => Some((*left).cmp(&right)),
                (Numeric::BigInt(left), Numeric::Number(right)) => {
                    left.inspect(|left| compare_with_number(left, right))
                }
                (Numeric::Number(left), Numeric::BigInt(right)) => {
                    right.inspect(|right| compare_with_number(right, left)).map(Ordering::reverse)
                }
            },
        })
    }

    /// <https://tc39.es/ecma262/#sec-instanceofoperator>
    pub fn instance_of(self, vm: &mut Vm, target: Self) -> Completion<bool> {
        let Some(constructor) = target.as_object() else {
            return Err(vm.type_error("Right-hand side of 'instanceof' is not an object"));
        };
        match target.get_method(vm, WellKnown::HasInstance)? {
            Some(method) if method == vm.intrinsic(&builtins::HAS_INSTANCE) => {
                constructor.ordinary_has_instance(vm, self)
            }
            Some(method) => Ok(vm.call(method, target, &[self])?.to_boolean()),
            None if constructor.is_callable() => constructor.ordinary_has_instance(vm, self),
            None => Err(vm.type_error("Right-hand side of 'instanceof' is not callable")),
        }
    }
}

impl Object {
    /// <https://tc39.es/ecma262/#sec-ordinaryhasinstance>
    pub fn ordinary_has_instance(self, vm: &mut Vm, value: Value) -> Completion<bool> {
        if let Some(target) = builtins::get_bound_target(self) {
            vm.check_stack()?;
            return value.instance_of(vm, target.into());
        }
        let Some(object) = value.as_object().filter(|_| self.is_callable()) else {
            return Ok(false);
        };
        let prototype = self.get(vm, vm.names.prototype)?;
        match prototype.as_object() {
            Some(prototype) => object.inherits_from(vm, prototype),
            None => Err(vm.type_error(format_args!(
                "Function has non-object prototype '{}' in instanceof check",
                prototype.to_display_string(vm)
            ))),
        }
    }

    #[inline]
    pub fn inherits_from(mut self, vm: &mut Vm, prototype: Object) -> Completion<bool> {
        while let Some(next) = self.get_prototype_of(vm)? {
            if next == prototype {
                return Ok(true);
            }
            // A proxy can make the chain infinite.
            if next.exotic().is_some() {
                vm.count_step()?;
            }
            self = next;
        }
        Ok(false)
    }
}

fn compare_with_number(bigint: &BigInt, number: f64) -> Option<Ordering> {
    match BigInt::from_f64(number.trunc()) {
        Some(whole) => Some(bigint.cmp(&whole).then(0.0.partial_cmp(&number.fract())?)),
        None => 0.0.partial_cmp(&number),
    }
}
