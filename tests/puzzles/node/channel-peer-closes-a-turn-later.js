// microtick: --host node
// A port hears of its peer's close a turn later, and only if the process is still alive.
const heard = new MessageChannel();
heard.port1.on('close', () => console.log('own close'));
heard.port2.on('message', (text) => console.log(text));
heard.port2.on('close', () => {
  console.log('peer close');
  const unheard = new MessageChannel();
  unheard.port2.on('close', () => console.log('too late'));
  unheard.port1.close();
});
heard.port1.postMessage('last message');
heard.port1.close();
setImmediate(() => {
  console.log('turn 1');
  setImmediate(() => console.log('turn 2'));
});
