/*---
description: A closure sees its binding change, however the change is made.
flags: [noStrict]
---*/
function throughArguments(a) { const read = () => a; arguments[0] = 2; return read(); }
assert.sameValue(throughArguments(1), 2);

function throughEval(a) { const read = () => a; eval('a = 2'); return read(); }
assert.sameValue(throughEval(1), 2);

function throughVar() { const read = () => a; var a = 2; return read(); }
assert.sameValue(throughVar(), 2);

function throughForIn() { var key; const read = () => key; for (var key in { last: 1 }); return read(); }
assert.sameValue(throughForIn(), 'last');

function throughBlockFunction() { const read = () => typeof late; { function late() {} } return read(); }
assert.sameValue(throughBlockFunction(), 'function');

function betweenHoistedFunctions() { return first(); function first() { return second(); } function second() { return 2; } }
assert.sameValue(betweenHoistedFunctions(), 2);

function fromAParameter(a, read = () => a) { var a; const before = a; a = 3; return before + read(); }
assert.sameValue(fromAParameter(1), 2);

class Base {}
class Derived extends Base { constructor() { const self = () => this; super(); assert.sameValue(self(), this); } }
new Derived();
