// microtick: --host browser
// structuredClone keeps cycles, shared parts and built-in kinds, and refuses the rest.
const bytes = new Uint16Array([1, 2, 3]);
const original = { map: new Map([[1n, new Set(['é\ud800'])]]), holes: [1, , 3], date: new Date(5), pattern: /a/gi, bytes,
  view: new DataView(bytes.buffer, 2), boxed: Object('s'), error: new RangeError('far', { cause: 7 }),
  exception: new DOMException('no', 'AbortError'), instance: new (class Pet { name = 'Rex' })(), zero: -0 };
original.self = original;
const copy = structuredClone(original);
console.log(copy.self === copy, copy.view.buffer === copy.bytes.buffer, copy.bytes.buffer === bytes.buffer);
console.log(copy.map.get(1n).has('é\ud800'), 1 in copy.holes, copy.holes.length, +copy.date, String(copy.pattern), copy.view.byteLength);
console.log(typeof copy.boxed, copy.error instanceof RangeError, copy.error.message, copy.error.cause, copy.exception.name, copy.exception.code);
console.log(copy.instance.constructor.name, copy.instance.name, copy.zero);
for (const value of [() => {}, Symbol(), new WeakMap(), Promise.resolve(), new Proxy({}, {}), new MessageChannel().port1, document.body, window]) {
  try {
    structuredClone([value]);
    console.log('cloned');
  } catch (error) {
    console.log(error.name);
  }
}
