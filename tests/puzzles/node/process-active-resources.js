// microtick: --host node
// Only referenced timers and immediates count. A timer counts until its callback returns.
const seen = [];
const record = (label) => seen.push(`${label}: ${process.getActiveResourcesInfo()}`);
record('start');
setTimeout(Object, 1e6).unref();
setTimeout(() => {
  record('timer');
  process.nextTick(record, 'tick');
  setImmediate(record, 'first immediate');
  setImmediate(() => console.log(seen.join('\n')));
});
clearImmediate(setImmediate(Object));
record('end');
