// microtick: --host browser
// A worker that is given a port answers on it, after its own microtasks.
const start = (code) => new Worker(URL.createObjectURL(new Blob([code])));

const worker = start(`onmessage = ({ ports: [port] }) => {
  port.onmessage = ({ data }) => {
    queueMicrotask(() => port.postMessage('microtask ' + data));
    port.postMessage('reply ' + data);
  };
};`);
const { port1, port2 } = new MessageChannel();
port1.onmessage = ({ data }) => console.log(data);
worker.postMessage(null, [port2]);
port1.postMessage(1);
port1.postMessage(2);
setTimeout(() => worker.terminate(), 500);
