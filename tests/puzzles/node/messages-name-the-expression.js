// V8's messages for a value that cannot be iterated, destructured or called.
const prelude = 'const x = {}, n = null, five = 5, f = () => 1, o = { x, f }, bad = { [Symbol.asyncIterator]: 1 };';
const forms = [
  'for await (const a of E);',
  'for (const a of E);',
  '[...E]',
  'f(...E)',
  'f(1, ...E, 2)',
  'const [a] = E',
  'let a; [a] = E',
  '(function* () { yield* E })().next()',
];
const cases = [
  ...forms.flatMap((form) => ['x', 'n', 'five', 'o.x', 'f()', 'o.f()'].map((code) => form.replace('E', code))),
  'for await (const a of bad);',
  'await (async function* () { yield* o.x })().next()',
  'await Array.fromAsync(bad)',
  'for (const [a] of [1]);',
  'for (const { a } of [null]);',
  'const { a: { b } } = x',
  '(({ a }) => a)()',
  ...['-five', 'typeof x', 'x, x', 'five + 1 + 2', 'o.y = 1', 'o.z++', '0x10'].map((code) => `(${code})()`),
];
(async () => {
  for (const code of cases) {
    await new Function(`return (async () => { ${prelude} ${code} })()`)().catch((error) => {
      console.log(code, '=>', error.message);
    });
  }
})();
