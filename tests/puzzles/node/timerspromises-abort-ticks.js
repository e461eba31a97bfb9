// microtick: --host node
// A wait with a signal rejects some microtasks after the abort, and fulfils later than one without.
const { setTimeout: sleep, setImmediate: turn } = require('timers/promises');
let tick = 0;
const count = () => { tick = 0; (function next() { if (tick < 12) queueMicrotask(() => { tick++; next(); }); })(); };
const stop = new AbortController();
sleep(5000, 1, { signal: stop.signal }).catch((e) => console.log(e.name, e.code, e.cause, tick));
sleep(1, 1, { signal: AbortSignal.abort('early') }).catch((e) => console.log(e.cause, tick));
count();
stop.abort('why');
turn(0, { signal: new AbortController().signal }).then(() => {
  console.log('turned');
  return sleep('soon');
}).catch((e) => console.log(e.code));
