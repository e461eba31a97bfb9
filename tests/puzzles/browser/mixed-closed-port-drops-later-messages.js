// microtick: --host browser
// Messages that were posted before a close still arrive, and later ones do not.
const { port1, port2 } = new MessageChannel();
port2.onmessage = ({ data }) => console.log('message', data);
port1.postMessage(1);
port1.postMessage(2);
port1.close();
port1.postMessage(3);
setTimeout(() => console.log('timer'), 100);
