// microtick: --host browser
// A worker that never yields does not hold up the page, which can still terminate it.
const spawn = (source, options) => new Worker(URL.createObjectURL(new Blob([source], { type: 'text/javascript' })), options);
const worker = spawn("postMessage('spinning'); while (Date.now());");
worker.onmessage = ({ data }) => {
  console.log(data);
  setTimeout(() => {
    worker.terminate();
    console.log('terminated');
  }, 30);
};
