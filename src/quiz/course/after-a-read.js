// microtick: --host node
require('fs').readFile(__filename, () => {
  setTimeout(() => console.log('A'), 0);
  setImmediate(() => console.log('B'));
  process.nextTick(() => console.log('C'));
});
