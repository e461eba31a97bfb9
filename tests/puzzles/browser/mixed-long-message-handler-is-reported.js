// microtick: --host browser
// A slow message handler is a long task, and holds up the timer that falls due meanwhile.
new PerformanceObserver((list) => {
  setTimeout(() => console.log('long tasks', list.getEntries().length), 100);
}).observe({ type: 'longtask' });
const { port1, port2 } = new MessageChannel();
port1.onmessage = () => {
  setTimeout(() => console.log('timer'), 10);
  for (const end = performance.now() + 90; performance.now() < end; );
  console.log('handler over');
};
setTimeout(() => port2.postMessage(0), 150);
