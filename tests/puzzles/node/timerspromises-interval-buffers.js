// microtick: --host node
// The interval iterator keeps the ticks that nobody was waiting for, and stops with the loop.
const { setInterval: every, setTimeout: sleep, scheduler } = require('timers/promises');
(async () => {
  let n = 0;
  for await (const word of every(40, 'tick')) {
    console.log(word, ++n);
    if (n === 1) await sleep(100).then(() => setImmediate(() => console.log('immediate')));
    if (n === 4) break;
  }
  await scheduler.yield();
  console.log('done');
})();
