// microtick: --host browser
// The microtasks of an idle callback run before the next, and a new request waits longest.
setTimeout(() => {
  requestIdleCallback(() => {
    console.log('idle 1');
    queueMicrotask(() => console.log('microtask'));
    requestIdleCallback(() => console.log('idle 3'));
  });
  const cancelled = requestIdleCallback(() => console.log('never'));
  requestIdleCallback(() => console.log('idle 2'));
  setTimeout(() => cancelIdleCallback(cancelled));
}, 100);
