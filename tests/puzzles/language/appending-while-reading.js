// Strings that share a beginning stay apart, however they are extended and whenever they are read.
const read = (text) => (text.charCodeAt(0), text);
let text = read('abcdefghijklmnopqrstuvwxyz' + 0);
const versions = [];
for (let turn = 0; turn < 40; turn++) {
  const [first, second] = [text + '<', text + (turn === 30 ? '€' : '>')];
  versions.push(read(turn % 3 ? second : first), text.slice(5) + '!', first, second);
  text = read((turn % 2 ? first : second) + turn + (turn === 35 ? '€' : ''));
  if (turn % 16 === 15) text = read(text + text);
}
console.log(text);
let sum = 0;
for (const version of versions) for (const letter of version) sum = (sum * 31 + letter.charCodeAt(0)) | 0;
console.log(sum, /€\d*$/.test(text), new Set(versions).size);
