// microtick: --host browser
// Receivers get a broadcast in their order of creation, each in a task.
const [sender, ...receivers] = ['news', 'news', 'sport', 'news'].map((name) => new BroadcastChannel(name));
receivers.forEach((receiver, index) => {
  receiver.onmessage = async ({ data }) => {
    console.log(index, data);
    await null;
    console.log(index, 'resumed');
  };
});
sender.postMessage('one');
sender.postMessage('two');
