/*---
description: Direct eval reaches its caller's context through any number of evals and arrows.
flags: [noStrict]
---*/
function Nested(a) { this.seen = eval('(() => eval("[a, arguments[1], new.target.name]"))()').join(); }
assert.sameValue(new Nested(1, 2).seen, '1,2,Nested');

function declaresOutwards() { eval('eval("var made = 1")'); return made; }
assert.sameValue(declaresOutwards(), 1);
assert.sameValue(typeof made, 'undefined');

assert.throws(SyntaxError, () => { let a; { eval('eval("var a")'); } });
assert.sameValue(new (class { #a = 1; read() { return eval('eval("this.#a")'); } })().read(), 1);
