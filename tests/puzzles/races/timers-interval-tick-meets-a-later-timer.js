// microtick: --host browser
// Race: ticks that fall due together with timers that were set just after their interval.
let ticks = 0;
const fast = setInterval(() => {
  console.log('fast', ++ticks);
  if (ticks === 4) clearInterval(fast);
}, 100);
const slow = setInterval(() => {
  console.log('slow');
  clearInterval(slow);
}, 300);
setTimeout(() => console.log('timeout'), 200);
