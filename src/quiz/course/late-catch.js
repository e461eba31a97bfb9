// microtick: --host node
process.on('unhandledRejection', (reason) => console.log(reason));

const saved = Promise.reject('A');
Promise.reject('B');
Promise.resolve().then(() => {
  process.nextTick(() => saved.catch(() => console.log('C')));
});
setImmediate(() => console.log('D'));
