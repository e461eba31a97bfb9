// microtick: --host node
Promise.resolve().then(() => {
  process.nextTick(() => console.log('A'));
  queueMicrotask(() => console.log('B'));
});
process.nextTick(() => {
  queueMicrotask(() => console.log('C'));
  process.nextTick(() => console.log('D'));
});
