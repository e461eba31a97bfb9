// microtick: --host node
// The optional arguments of Buffer, util, assert, process and DOMException.
const assert = require('assert');
const util = require('util');

const text = Buffer.from('abcabc');
console.log(text.indexOf('62', 'hex'), text.indexOf('62', 2, 'hex'), text.includes('Yw==', 'base64'));
console.log(text.lastIndexOf('bc'), text.lastIndexOf('bc', 3), text.lastIndexOf('a', -4), text.lastIndexOf('a', -9));
console.log(Buffer.alloc(3, Buffer.from([1, 2])), Buffer.alloc(3, '0a0b', 'hex'), Buffer.alloc(2, 7));
console.log(Buffer.alloc(4).fill('ab', 1), Buffer.alloc(4).fill('ff', 1, 3, 'hex'));

console.log(util.inspect({ b: 1, a: new Set(['y', 'x']), c: [2, 1] }, { sorted: true }));
console.log(util.inspect({ a: { b: { c: [1, 2, 3, 4, 5, 6, 7] } } }, { compact: true, depth: null }));

for (const check of [
  () => assert.equal(1, 2, 'a %s', 'b'),
  () => assert.equal(1, 2, (actual, expected) => `${actual} is not ${expected}`),
  () => assert.ok(0, '%d left', 3),
  () => assert.throws(() => assert.fail('a'), /b/, 'own message'),
  () => require('url').fileURLToPath('http://example.test/a'),
]) {
  try {
    check();
  } catch (error) {
    console.log(error.message);
  }
}

const exception = new DOMException('message', { name: 'AbortError', cause: 1 });
console.log(exception.name, exception.cause);
const request = new Request(new Request('http://example.test/', { redirect: 'manual' }), { cache: 'reload' });
console.log(request.redirect, request.cache, request.mode, request.credentials, request.keepalive);
process.stdout.write('68690a', 'hex');

process.on('warning', ({ name, code, detail }) => console.log(name, code, detail));
process.emitWarning('first', { code: 'A', detail: 'more' });
process.emitWarning('second', 'Custom', 'B');
util.deprecate(Object, 'third', 'C')();
util.deprecate(Object, 'fourth', 'C')();
