/*---
description: Built-ins that recurse end in a RangeError, and those that meet a cycle end.
---*/
const cycle = [1];
cycle.push(cycle);
assert.sameValue(cycle.join(), '1,');
assert.throws(RangeError, () => cycle.flat(Infinity));

const endless = { toJSON: () => [endless] };
assert.throws(RangeError, () => JSON.stringify(endless));

let proxy = {};
for (let depth = 0; depth < 300000; depth++) proxy = new Proxy(proxy, {});
assert.throws(RangeError, () => Object.keys(proxy));
