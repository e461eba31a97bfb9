// Surrogates in patterns and group names, case folding, and sticky matches that may be empty.
console.log(/(?<𝒜>a)\k<𝒜>/.exec('aa').groups.𝒜, /(?<\uD835\uDC9C>a)/.exec('a').groups.𝒜);
console.log(/^\uD83D\uDE00{2}$/.test('😀\uDE00'), /^\uD83D\uDE00{2}$/u.test('😀😀'), /\\uD83D/.test('\\uD83D'));
console.log(/\u017F/i.test('s'), /[\W_]/i.test('k'), /\u212A/iu.test('k'), /[^\u212A]/i.test('k'));
console.log(/\uFEFF?a/.test('a'), /(?:(?<n>a)|(?<n>b))\k<n>/.exec('ba bb')[0]);
for (const pattern of [/(a|b)*/y, /(a|b)+/y, /(x)?\2|c/y, /(?=(c))|b+?/y, /\w+/y]) {
  for (const index of [0, 2, 3]) {
    pattern.lastIndex = index;
    console.log(String(pattern), index, JSON.stringify(pattern.exec('abc')), pattern.lastIndex);
  }
}
// A lookaround with a loop, on a subject that is long enough to be metered.
const text = 'ab '.repeat(11000) + 'c1';
console.log(/(?=\w*\d)(\w)+/.exec(text).index, /(?<=b\s*)c/.exec(text).index);
