// microtick: --host browser
// A message aborts a delayed task, whose rejection is handled before the next message.
const controller = new AbortController();
scheduler.postTask(() => console.log('task'), { delay: 200, signal: controller.signal }).catch((reason) => console.log('rejected', reason));
const { port1, port2 } = new MessageChannel();
port1.onmessage = ({ data }) => {
  console.log('message', data);
  controller.abort(data);
};
port2.postMessage('first');
port2.postMessage('second');
