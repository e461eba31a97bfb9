/*---
description: A use that stands after its declaration in the text can still run before it.
---*/
assert.throws(ReferenceError, () => { switch (1) { case 0: let a = 1; case 1: a; } }, 'a skipped case');
assert.throws(ReferenceError, () => { switch (1) { case 0: let a = 1; case a: } }, 'a later test');
assert.throws(ReferenceError, () => { read(); let a = 1; function read() { return a; } }, 'a hoisted function');
assert.throws(ReferenceError, () => { for (let a of [a]); }, 'the subject of a loop');
assert.throws(ReferenceError, () => { const [a = a] = []; }, 'its own default');
assert.throws(ReferenceError, () => { try { throw []; } catch ([a = b, b]) {} }, 'a catch pattern');
assert.throws(ReferenceError, () => { (class A { [A]() {} }); }, 'a computed key');
assert.throws(ReferenceError, () => {
  for (let turn = 0; turn < 2; turn++) { if (turn) a; let a = 1; }
}, 'the next turn of a loop');
assert.throws(ReferenceError, () => {
  new (class extends Object { constructor(call) { if (call) super(); this.a; } })(false);
}, 'a conditional super call');
