// microtick: --host node
// What assert accepts, and what it says otherwise.
const assert = require('assert');
const attempt = (f) => { try { f(); console.log('ok'); } catch (e) { console.log(e.name, e.code, e.operator, e.message); } };
attempt(() => assert.strictEqual(1, 2));
attempt(() => assert.strictEqual('a long string here', 'another long string'));
attempt(() => assert.deepStrictEqual({ a: 1, b: [1] }, { a: 2, b: [1] }));
attempt(() => assert.deepEqual({ a: 1, m: new Map([[1, { x: 2 }]]) }, { a: '1', m: new Map([[1, { x: '2' }]]) }));
attempt(() => assert.strict.equal(1, '1', 'mine'));
attempt(() => assert.equal(1, 2));
attempt(() => assert.throws(() => {}, TypeError));
attempt(() => assert.throws(() => null.x, { name: 'TypeError', message: /null/ }));
attempt(() => assert.match('a', /b/));
attempt(() => assert.ifError(new Error('x')));
attempt(() => { const a = { n: NaN }; a.a = a; const b = { n: NaN }; b.a = b; assert.deepStrictEqual(a, b); });
assert.rejects(Promise.resolve()).catch((e) => console.log(e.message));
