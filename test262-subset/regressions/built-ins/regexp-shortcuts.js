/*---
description: A pattern gives the same answers once it is hot, and on slices of a long text.
---*/
for (let round = 0; round < 100; round++) {
  assert.sameValue('  a b  '.replace(/^\s+|\s+$/g, ''), 'a b');
  assert.sameValue('a  b '.replace(/\s+$/, '!'), 'a  b!');
  assert.sameValue('xaxb'.search(/(?:a|)b/), 3);
  assert.sameValue('1é2😀3'.split(/\D/u).join(), '1,2,3');
  const sticky = /\b|x/y;
  sticky.lastIndex = 1;
  assert.sameValue(sticky.test('ab c'), false);
  assert.sameValue(/\1|a/y.exec('b'), null);
  assert.sameValue('Ask_Me, Sir!'.replace(/[\W_]/gi, ''), 'AskMeSir');
  assert.sameValue('Ask_Me'.match(/[^\W_]+/giu).join(), 'Ask,Me');
  assert.sameValue(/^\uFEFF?a/.test('a'), true);
}

let rest = 'word é '.repeat(100), words = 0;
for (let found; (found = /^\S+ /.exec(rest)); rest = rest.slice(found[0].length)) words++;
assert.sameValue(words, 200);

assert.sameValue(/(?<=(?<a>.)(?<b>.))c/.exec('abc').groups.a, 'a');
/(\d+)-(\d+)/.test('on 12-34');
assert.sameValue([RegExp.$1, RegExp.$2, RegExp.$3, RegExp.leftContext].join(), '12,34,,on ');

RegExp.prototype.exec = () => null;
assert.sameValue('a'.replace(/a/, 'b'), 'a');
