// microtick: --host browser
// A broadcast reaches a worker, which replies by the same channel.
const start = (code) => new Worker(URL.createObjectURL(new Blob([code])));

const channel = new BroadcastChannel('room');
channel.onmessage = ({ data }) => console.log('page hears', data);
const worker = start(`const channel = new BroadcastChannel('room');
channel.onmessage = ({ data }) => channel.postMessage(data + ' back');
postMessage('ready');`);
worker.onmessage = () => setTimeout(() => channel.postMessage('hello'), 100);
setTimeout(() => console.log('done'), 600);
