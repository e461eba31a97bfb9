//! A growable list that the collector can see. It is an array that no script has been given.

use std::marker::PhantomData;

use crate::engine::{Completion, JsString, Object, PropertyKey, Value, Vm, trace_fields};

/// More arguments than this would not fit the frame stack.
const MAX_ARRAY_LIKE_LENGTH: u64 = 1 << 20;

pub struct List<T = Value> {
    array: Object,
    item: PhantomData<fn() -> T>,
}

/// What a list can hold.
pub trait Item: Copy {
    fn pack(self) -> Value;
    fn unpack(value: Value) -> Option<Self>;
}

macro_rules! items {
    ($($item:ty: $pack:expr, $unpack:expr;)*) => {$(
        impl Item for $item {
            #[inline(always)]
            fn pack(self) -> Value {
                $pack(self)
            }

            #[inline(always)]
            fn unpack(value: Value) -> Option<Self> {
                $unpack(value)
            }
        }
    )*};
}

items! {
    Value: Value::from, Some;
    Object: Value::from, Value::as_object;
    JsString: Value::from, Value::as_string;
    PropertyKey: PropertyKey::packed, |value| Some(PropertyKey::unpacked(value));
}

impl<T: Item> List<T> {
    #[inline]
    pub fn new(vm: &Vm) -> Self {
        Self::with_capacity(vm, 4)
    }

    #[inline]
    pub fn with_capacity(vm: &Vm, capacity: usize) -> Self {
        Self::over(vm.new_array(capacity))
    }

    /// A view of the dense elements of an array that has no holes.
    #[inline(always)]
    pub fn over(array: Object) -> Self {
        Self { array, item: PhantomData }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.array.dense_len()
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Option<T> {
        self.array.element(index).and_then(T::unpack)
    }

    /// Does nothing past the end.
    #[inline(always)]
    pub fn set(self, index: usize, item: T) {
        self.array.replace_element(index, item.pack());
    }

    #[inline(always)]
    pub fn push(self, vm: &Vm, item: T) {
        self.array.push_element(vm, item.pack());
    }

    pub fn pop(self) -> Option<T> {
        let last = self.len().checked_sub(1)?;
        let item = self.get(last);
        self.array.set_array_length(last as u32);
        item
    }

    /// The array that holds the items, for a list of values to be handed to a script as it is.
    #[inline(always)]
    pub fn into_array(self) -> Object {
        self.array
    }
}

impl List {
    /// <https://tc39.es/ecma262/#sec-createlistfromarraylike>
    pub fn from_array_like(vm: &mut Vm, value: Value) -> Completion<Self> {
        let object = value
            .as_object()
            .ok_or_else(|| vm.type_error("CreateListFromArrayLike called on non-object"))?;
        let length = object.length_of_array_like(vm)?;
        if length > MAX_ARRAY_LIKE_LENGTH {
            return Err(vm.throw_stack_overflow());
        }
        let dense = object.elements(vm).get(..length as usize);
        if let Some(items) = dense.filter(|items| items.iter().all(|item| !item.get().is_hole())) {
            return Ok(Self::over(vm.array_from_elements(items)));
        }
        let list = Self::with_capacity(vm, length as usize);
        for index in 0..length {
            let item = object.get(vm, index)?;
            list.push(vm, item);
        }
        Ok(list)
    }
}

/// Sees items that are pushed while it runs.
pub struct Items<T> {
    list: List<T>,
    next: usize,
}

impl<T: Item> IntoIterator for List<T> {
    type Item = T;
    type IntoIter = Items<T>;

    fn into_iter(self) -> Items<T> {
        Items { list: self, next: 0 }
    }
}

impl<T: Item> Iterator for Items<T> {
    type Item = T;

    #[inline(always)]
    fn next(&mut self) -> Option<T> {
        self.next += 1;
        self.list.get(self.next - 1)
    }
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<T> {}

trace_fields!([T] List<T> { array, item });
