// microtick: --host browser
// A data: URL needs no other process, so its response takes its place among the zero timers.
setTimeout(() => console.log('timer before'), 0);
fetch('data:,ink').then(() => console.log('response'));
setTimeout(() => console.log('timer after'), 0);
