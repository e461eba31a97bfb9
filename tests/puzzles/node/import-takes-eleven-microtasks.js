// microtick: --host node
// import() needs no turn of the loop: the module runs and the promise settles within the microtasks.
let tick = 0;
(function count() { if (tick < 20) queueMicrotask(() => { tick++; count(); }); })();
setImmediate(() => console.log('immediate'));
import('node:path').then(() => console.log('built-in', tick));
import('./lib/absent.mjs').catch((e) => console.log(e.code, tick));
