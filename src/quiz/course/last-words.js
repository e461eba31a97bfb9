// microtick: --host node
process.once('beforeExit', () => {
  console.log('A');
  setImmediate(() => console.log('B'));
});
process.on('exit', () => {
  process.nextTick(() => console.log('C'));
  Promise.resolve().then(() => console.log('D'));
  console.log('E');
});
setTimeout(() => console.log('F'), 1000).unref();
