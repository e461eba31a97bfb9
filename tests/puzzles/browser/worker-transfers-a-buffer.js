// microtick: --host browser
// A transferred buffer is detached at once, and a worker has its own name, timers and scheduler.
const spawn = (source, options) => new Worker(URL.createObjectURL(new Blob([source], { type: 'text/javascript' })), options);
const worker = spawn(`onmessage = async ({ data }) => {
  await new Promise((resume) => setTimeout(resume, 20));
  await scheduler.yield();
  postMessage({ name, sum: new Uint8Array(data).reduce((a, b) => a + b), window: typeof window });
}`, { name: 'adder', type: 'module' });
const { buffer } = Uint8Array.of(1, 2, 3);
worker.postMessage(buffer, [buffer]);
console.log('bytes left', buffer.byteLength);
worker.onmessage = ({ data }) => console.log(JSON.stringify(data));
