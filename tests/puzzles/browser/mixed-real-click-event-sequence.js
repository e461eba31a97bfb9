// microtick: --host browser --html '<button id="go">Go</button>' --click '#go 120ms'
// Each event of a real click has its microtasks before the next.
for (const type of ['click', 'mouseup', 'pointerup', 'mousedown', 'pointerdown']) {
  document.addEventListener(type, ({ isTrusted }) => {
    console.log(type, isTrusted);
    queueMicrotask(() => console.log('  microtask'));
  });
}
