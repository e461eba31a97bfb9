/*---
description: A token's reading depends on what the parser can accept there.
flags: [noStrict]
---*/
var a = 8, g = 2, of = [1], async = (n) => n, let = 3, using;
assert.sameValue(eval('a\n/2/g'), 2);
assert.sameValue(eval('if (a) /2/g.source'), '2');
assert.sameValue(eval('{}/2/g.source'), '2');
assert.sameValue(eval('({ valueOf: () => 8 }/2/g)'), 2);
assert.sameValue(eval('`${{ a: `}` }.a}`'), '}');
assert.sameValue(eval('a?.5:1'), 0.5);
assert.sameValue(eval('do a++; while (false) a'), 9);
assert.sameValue(eval('a\n++\ng'), 3);
assert.sameValue(eval('for (using of of) using'), 1);
assert.sameValue(eval('async\n(4)'), 4);
assert.sameValue(eval('if (a) let\nlet + 1'), 4);
assert.sameValue(eval('for (var b = a ? 0 in of : 0; ; ) break; b'), true);
assert.sameValue(eval('a-->0\n--> a comment'), true);
assert.throws(SyntaxError, () => eval('(a)\n=> 1'));
assert.throws(SyntaxError, () => eval('for (a + 1 in of; ; );'));
