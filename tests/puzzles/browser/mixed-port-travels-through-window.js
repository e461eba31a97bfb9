// microtick: --host browser
// A transferred port brings along the messages that were waiting on it.
const { port1, port2 } = new MessageChannel();
port1.postMessage('sent before the transfer');
onmessage = ({ data, ports }) => {
  console.log(data, ports.length, ports[0] === port2);
  ports[0].onmessage = (event) => console.log(event.data);
};
postMessage('here is a port', '*', [port2]);
port1.postMessage('sent after the transfer');
