// Each arguments object is its own, whichever kinds came before it.
function mapped(a) { a = 'changed'; return arguments; }
function bare() { return arguments; }
function strict(a) { 'use strict'; a = 'changed'; return arguments; }
for (const make of [bare, strict, mapped, bare, strict, mapped]) {
  const object = make(1, 2);
  const callee = Object.getOwnPropertyDescriptor(object, 'callee');
  console.log([...object].join(), Array.of.apply(null, object).join(), callee.value?.name, typeof callee.get);
  object.length = 3;
  Reflect.defineProperty(object, 'callee', { value: 0 });
  delete object[Symbol.iterator];
}
