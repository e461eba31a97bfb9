// Input for the libraries, the same on every engine, and a checksum of what they make of it.
let randomState = 20260101;
function random() {
  randomState = (Math.imul(randomState, 1664525) + 1013904223) >>> 0;
  return randomState / 2 ** 32;
}
const below = (bound) => Math.floor(random() * bound);
const pick = (items) => items[below(items.length)];
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const SYLLABLES = 'an be cor di el fu gra hi jo ka lum mi nor o pe qui ra sto tu ve'.split(' ');
const WORDS = times(1500, () => times(1 + below(4), () => pick(SYLLABLES)).join(''));
const words = (count) => times(count, () => pick(WORDS)).join(' ');
const person = (id) => ({
  id,
  name: words(2),
  age: 18 + below(60),
  score: below(100000) / 100,
  active: random() < 0.7,
  tags: times(below(5), () => pick(SYLLABLES)),
  address: { city: WORDS[below(40)], street: `${below(300)} ${words(2)}` },
});
function report(text) {
  let sum = 0;
  for (let index = 0; index < text.length; index += 7) sum = (sum * 31 + text.charCodeAt(index)) | 0;
  console.log(text.length, sum);
}
