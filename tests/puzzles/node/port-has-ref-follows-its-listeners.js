// microtick: --host node
const { port1: port } = new MessageChannel();
const listener = () => {};
for (const change of [
  () => {},
  () => port.on('message', listener),
  () => port.unref(),
  () => port.ref(),
  () => port.off('message', listener),
]) {
  change();
  console.log(port.hasRef());
}
