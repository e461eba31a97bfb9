// microtick: --host browser
// Race: two idle periods in a row, against timers.
requestIdleCallback(() => { console.log('i1'); requestIdleCallback(() => console.log('i2')); });
setTimeout(() => console.log('t0'));
setTimeout(() => console.log('t30'), 30);
