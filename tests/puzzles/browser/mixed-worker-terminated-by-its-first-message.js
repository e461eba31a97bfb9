// microtick: --host browser
// Terminating a worker drops its messages that are still waiting.
const start = (code) => new Worker(URL.createObjectURL(new Blob([code])));

const worker = start(`for (const number of [1, 2, 3]) postMessage(number); setTimeout(() => postMessage('late'), 50);`);
worker.onmessage = ({ data }) => {
  console.log('message', data);
  worker.terminate();
  queueMicrotask(() => console.log('microtask'));
};
setTimeout(() => console.log('done'), 500);
