// microtick: --host browser
// A worker keeps its own timers, and its messages fall between those of the page.
const start = (code) => new Worker(URL.createObjectURL(new Blob([code])));

const worker = start(`onmessage = () => {
  setTimeout(() => postMessage('worker 300'), 300);
  setTimeout(() => postMessage('worker 100'), 100);
};
postMessage('ready');`);
worker.onmessage = ({ data }) => {
  console.log(data);
  if (data !== 'ready') return;
  worker.postMessage('go');
  setTimeout(() => console.log('page 200'), 200);
  setTimeout(() => console.log('page 400'), 400);
};
