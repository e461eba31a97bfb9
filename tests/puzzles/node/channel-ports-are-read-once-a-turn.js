// microtick: --host node
// The poll phase looks at each port once, oldest first, so a rally takes a turn for each return.
const { port1, port2 } = new MessageChannel();
for (const port of [port1, port2]) {
  port.on('message', (stroke) => {
    console.log('stroke', stroke);
    if (stroke < 5) port.postMessage(stroke + 1);
    else port.close();
  });
}
port2.postMessage(1);
setImmediate(() => {
  console.log('turn 1');
  setImmediate(() => console.log('turn 2'));
});
