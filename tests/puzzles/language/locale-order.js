// Where two strings first differ, or one ends, under each option that changes what counts.
const words = ['a', 'A', 'a1', 'a10', 'a01', 'a2', 'a-b', 'a b', 'ab', 'aB', 'a_', 'a+', 'á', 'a9z', ''];
for (const options of [undefined, { numeric: true }, { ignorePunctuation: true }, { sensitivity: 'base' }]) {
  for (const left of words) console.log(words.map((right) => '<=>'[left.localeCompare(right, 'en', options) + 1]).join(''));
}
