// microtick: --host browser
// A transferred port takes its waiting messages with it, and the old object goes dead.
const { port1, port2 } = new MessageChannel();
port1.postMessage('before');
window.postMessage({ port: port2 }, '*', [port2]);
port2.onmessage = () => console.log('old port');
port1.postMessage('after');
window.onmessage = ({ data, ports }) => {
  console.log(data.port === ports[0], ports[0] === port2, Object.isFrozen(ports));
  ports[0].onmessage = (event) => console.log('new port', event.data);
};
