const outcome = (code) => {
  try {
    return String(code());
  } catch (error) {
    return error.name;
  }
};
const { port1 } = new MessageChannel();
for (const code of [
  () => postMessage(1, '*', null),
  () => postMessage(1, '*', { transfer: [] }),
  () => postMessage(() => {}, 'no origin'),
  () => new MessageEvent('a', { ports: [port1] }).ports.length,
  () => new MessageEvent('a', { ports: [window] }),
  () => new TaskPriorityChangeEvent('a', { previousPriority: 'urgent' }),
  () => typeof structuredClone(Object.assign(new Error(), { message: 5 })).message,
  () => document.createEvent('KeyboardEvent').charCode,
  () => new WheelEvent('a', { deltaY: 2 }).deltaY,
]) console.log(outcome(code));

for (const target of [window, document, document.body, document.head, new EventTarget()]) {
  target.addEventListener('wheel', (event) => event.preventDefault(), { once: true });
  console.log(target.dispatchEvent(new Event('wheel', { cancelable: true })));
}

addEventListener('error', (event) => {
  event.preventDefault();
  console.log(event.message);
});
['text', { a: 1 }, new RangeError('far')].forEach((thrown) => reportError(thrown));
