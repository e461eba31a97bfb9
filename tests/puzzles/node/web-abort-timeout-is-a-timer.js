// microtick: --host node
// AbortSignal.timeout waits in the timer lists, and does not keep the process alive.
setTimeout(() => console.log('timer before'), 5);
AbortSignal.timeout(5).onabort = () => console.log('abort');
setTimeout(() => console.log('timer after'), 5);
AbortSignal.timeout(5000).onabort = () => console.log('too late');
