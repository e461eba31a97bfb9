// microtick: --host browser --fetch '/flaky 10ms 503 busy'
// A retry loop alternates responses and timers until its signal times out.
const signal = AbortSignal.timeout(500);
const pause = (ms) => new Promise((resolve, reject) => {
  const timer = setTimeout(resolve, ms);
  signal.addEventListener('abort', () => {
    clearTimeout(timer);
    reject(signal.reason);
  });
});
(async () => {
  for (let wait = 50; ; wait *= 4) {
    console.log('status', (await fetch('/flaky', { signal })).status);
    await pause(wait);
  }
})().catch((error) => console.log('gave up:', error.name));
