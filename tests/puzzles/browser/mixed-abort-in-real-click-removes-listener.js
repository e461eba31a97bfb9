// microtick: --host browser --html '<button id="go">Go</button>' --click '#go 120ms' --click '#go 300ms'
// A microtask of a real click can remove the next listener of the same click.
const go = document.getElementById('go');
const controller = new AbortController();
go.addEventListener('click', () => {
  console.log('first');
  queueMicrotask(() => controller.abort());
});
go.addEventListener('click', () => console.log('second'), { signal: controller.signal });
controller.signal.onabort = () => console.log('aborted during', event.type);
