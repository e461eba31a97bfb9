//! Type conversion: <https://tc39.es/ecma262/#sec-type-conversion>

use num_traits::Zero;

use super::{format_bigint, string_to_bigint, string_to_number};
use crate::engine::recording;
use crate::engine::{
    Completion, IntoKey, JsBigInt, JsString, Object, PropertyKey, Unpacked, Value, Vm, WellKnown,
};

pub const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hint {
    Default,
    Number,
    String,
}

#[derive(Clone, Copy)]
pub enum Numeric {
    Number(f64),
    BigInt(JsBigInt),
}

/// <https://tc39.es/ecma262/#sec-toint32>
#[inline(always)]
pub fn number_to_int32(number: f64) -> i32 {
    const EXACT_IN_I64: f64 = (1u64 << 63) as f64;
    if number.abs() < EXACT_IN_I64 {
        number as i64 as i32
    } else {
        float_remainder(number, 4_294_967_296.0) as i64 as i32
    }
}

/// The compiler takes `%` for one instruction, and would run it ahead of the test that avoids it.
#[cold]
#[inline(never)]
pub(super) fn float_remainder(left: f64, right: f64) -> f64 {
    std::hint::black_box(left) % right
}

impl Vm {
    /// <https://tc39.es/ecma262/#sec-numeric-types-number-tostring>, in radix 10.
    pub fn number_to_string(&self, number: f64) -> JsString {
        match Value::from(number).as_int() {
            Some(int) => self.new_string(itoa::Buffer::new().format(int)),
            None => self.new_string(ryu_js::Buffer::new().format(number)),
        }
    }
}

impl Value {
    #[inline(always)]
    pub fn to_boolean(self) -> bool {
        if let Some(boolean) = self.as_boolean() {
            boolean
        } else if self.is_object() {
            true
        } else if let Some(int) = self.as_int() {
            int != 0
        } else {
            !self.is_nullish() && self.is_truthy_primitive()
        }
    }

    #[inline(never)]
    fn is_truthy_primitive(self) -> bool {
        match self.unpack() {
            Unpacked::String(string) => !string.is_empty(),
            Unpacked::Number(number) => number != 0.0 && !number.is_nan(),
            Unpacked::BigInt(bigint) => !bigint.inspect(|it| it.is_zero()),
            _ => true,
        }
    }

    #[inline]
    pub fn to_primitive(self, vm: &mut Vm, hint: Hint) -> Completion<Value> {
        self.as_object().map_or(Ok(self), |object| object.to_primitive(vm, hint))
    }

    #[inline(always)]
    pub fn to_number(self, vm: &mut Vm) -> Completion<f64> {
        self.as_number().map_or_else(|| self.convert_to_number(vm), Ok)
    }

    fn convert_to_number(self, vm: &mut Vm) -> Completion<f64> {
        match self.unpack() {
            Unpacked::Number(number) => Ok(number),
            Unpacked::Undefined => Ok(f64::NAN),
            Unpacked::Null => Ok(0.0),
            Unpacked::Boolean(boolean) => Ok(boolean.into()),
            Unpacked::String(string) => {
                vm.count_work(4 * string.len()).map(|()| string_to_number(string.units()))
            }
            Unpacked::Symbol(_) => Err(vm.type_error("Cannot convert a Symbol value to a number")),
            Unpacked::BigInt(_) => Err(vm.type_error("Cannot convert a BigInt value to a number")),
            Unpacked::Object(object) => object.to_primitive(vm, Hint::Number)?.to_number(vm),
        }
    }

    pub fn to_numeric(self, vm: &mut Vm) -> Completion<Numeric> {
        let primitive = self.to_primitive(vm, Hint::Number)?;
        match primitive.as_bigint() {
            Some(bigint) => Ok(Numeric::BigInt(bigint)),
            None => primitive.to_number(vm).map(Numeric::Number),
        }
    }

    #[inline]
    pub fn to_integer_or_infinity(self, vm: &mut Vm) -> Completion<f64> {
        if let Some(int) = self.as_int() {
            return Ok(int.into());
        }
        let number = self.to_number(vm)?;
        // Adding zero turns -0 into 0.
        Ok(if number.is_nan() { 0.0 } else { number.trunc() + 0.0 })
    }

    #[inline(always)]
    pub fn to_int32(self, vm: &mut Vm) -> Completion<i32> {
        self.as_int().map_or_else(|| self.to_number(vm).map(number_to_int32), Ok)
    }

    #[inline(always)]
    pub fn to_uint32(self, vm: &mut Vm) -> Completion<u32> {
        self.to_int32(vm).map(|int| int as u32)
    }

    #[inline]
    pub fn to_length(self, vm: &mut Vm) -> Completion<u64> {
        Ok((self.to_integer_or_infinity(vm)? as u64).min(MAX_SAFE_INTEGER))
    }

    /// <https://tc39.es/ecma262/#sec-toindex>; `None` where that throws a `RangeError`.
    pub fn to_index(self, vm: &mut Vm) -> Completion<Option<u64>> {
        let integer = self.to_integer_or_infinity(vm)?;
        Ok((0.0..=MAX_SAFE_INTEGER as f64).contains(&integer).then_some(integer as u64))
    }

    pub fn to_bigint(self, vm: &mut Vm) -> Completion<JsBigInt> {
        let primitive = self.to_primitive(vm, Hint::Number)?;
        match primitive.unpack() {
            Unpacked::BigInt(bigint) => Ok(bigint),
            Unpacked::Boolean(boolean) => Ok(vm.new_bigint(u8::from(boolean))),
            Unpacked::String(string) => match string_to_bigint(vm, string.units())? {
                Some(bigint) => Ok(vm.new_bigint(bigint)),
                None => Err(vm.syntax_error(format_args!("Cannot convert {string} to a BigInt"))),
            },
            _ => Err(vm.type_error(format_args!(
                "Cannot convert {} to a BigInt",
                primitive.to_display_string(vm)
            ))),
        }
    }

    #[inline(always)]
    pub fn to_string(self, vm: &mut Vm) -> Completion<JsString> {
        self.as_string().map_or_else(|| self.convert_to_string(vm), Ok)
    }

    fn convert_to_string(self, vm: &mut Vm) -> Completion<JsString> {
        match self.unpack() {
            Unpacked::Number(number) => Ok(vm.number_to_string(number)),
            Unpacked::Symbol(_) => Err(vm.type_error("Cannot convert a Symbol value to a string")),
            Unpacked::Object(object) => object.to_primitive(vm, Hint::String)?.to_string(vm),
            Unpacked::BigInt(bigint) => {
                Ok(vm.new_string(&format_bigint(vm, bigint.borrow(vm), 10)?))
            }
            _ => Ok(vm.new_string(&self.to_display_string(vm))),
        }
    }

    #[inline(always)]
    pub fn to_object(self, vm: &Vm) -> Completion<Object> {
        self.as_object().map_or_else(|| self.wrap(vm), Ok)
    }

    fn wrap(self, vm: &Vm) -> Completion<Object> {
        match self.get_primitive_prototype(vm) {
            Some(prototype) => Ok(vm.wrap_primitive(prototype, self)),
            None => Err(vm.type_error("Cannot convert undefined or null to object")),
        }
    }

    #[inline]
    pub fn to_property_key(self, vm: &mut Vm) -> Completion<PropertyKey> {
        recording::record(move |recorder| recorder.record_decision(self));
        match (self.as_string(), self.as_int()) {
            (Some(string), _) => Ok(string.into_key(vm)),
            (_, Some(index)) => Ok(index.into_key(vm)),
            _ => self.convert_to_property_key(vm),
        }
    }

    fn convert_to_property_key(self, vm: &mut Vm) -> Completion<PropertyKey> {
        let primitive = self.to_primitive(vm, Hint::String)?;
        recording::record(move |recorder| recorder.record_decision(primitive));
        match primitive.unpack() {
            Unpacked::Symbol(symbol) => Ok(symbol.into()),
            Unpacked::Number(number) if f64::from(number as u32) == number => {
                Ok((number as u32).into_key(vm))
            }
            _ => Ok(primitive.to_string(vm)?.into_key(vm)),
        }
    }
}

impl Object {
    fn to_primitive(self, vm: &mut Vm, hint: Hint) -> Completion<Value> {
        let Some(method) = Value::from(self).get_method(vm, WellKnown::ToPrimitive)? else {
            return self.ordinary_to_primitive(vm, hint);
        };
        let hint = match hint {
            Hint::Default => vm.names.default,
            Hint::Number => vm.names.number,
            Hint::String => vm.names.string,
        };
        let result = vm.call(method, self, &[hint.packed()])?;
        if result.is_object() { Err(vm.type_error(NO_PRIMITIVE)) } else { Ok(result) }
    }

    pub fn ordinary_to_primitive(self, vm: &mut Vm, hint: Hint) -> Completion<Value> {
        let (to_string, value_of) = (vm.names.to_string, vm.names.value_of);
        for name in if hint == Hint::String { [to_string, value_of] } else { [value_of, to_string] }
        {
            if let Some(method) = self.get(vm, name)?.as_callable() {
                let result = vm.call(method, self, &[])?;
                if !result.is_object() {
                    return Ok(result);
                }
            }
        }
        Err(vm.type_error(NO_PRIMITIVE))
    }
}

const NO_PRIMITIVE: &str = "Cannot convert object to primitive value";

impl From<Numeric> for Value {
    fn from(numeric: Numeric) -> Self {
        match numeric {
            Numeric::Number(number) => number.into(),
            Numeric::BigInt(bigint) => bigint.into(),
        }
    }
}
