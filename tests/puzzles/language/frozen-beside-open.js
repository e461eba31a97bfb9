// One piece of code meets open, sealed and frozen objects that have the same keys.
const make = () => ({ a: 1, b: 2 });
function change(object) {
  object.a = 5;
  object.c = 6;
  delete object.b;
  return JSON.stringify([object, Object.isSealed(object), Object.isFrozen(object)]);
}
for (const close of [Object, Object.seal, Object.freeze, Object, Object.freeze, Object.seal]) {
  console.log(change(close(make())), change(close({})));
}
const [sealed, other] = [Object.seal(make()), Object.seal(make())];
Object.defineProperty(sealed, 'a', { writable: false });
console.log(change(sealed), change(other), change(Object.freeze(other)));
console.log(change({ ...Object.freeze(make()) }), change(Object.create(Object.freeze(make()))));
