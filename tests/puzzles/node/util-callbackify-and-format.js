// microtick: --host node
// callbackify hands the outcome over in a tick, after the promise's own microtask.
const util = require('util');
util.callbackify(async (n) => n + 1)(1, (e, v) => console.log('value', e, v));
util.callbackify(async () => { throw null; })((e) => console.log(e.code, e.reason));
Promise.resolve().then(() => console.log('t1')).then(() => console.log('t2'));
console.log(util.format('%s is %d', 'a', 4, { b: 1 }), util.inspect({ a: { b: { c: { d: 1 } } } }, { depth: 0 }));
console.log(util.isDeepStrictEqual(new Set([[1], [2]]), new Set([[2], [1]])), util.types.isPromise(1));
