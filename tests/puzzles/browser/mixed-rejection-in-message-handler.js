// microtick: --host browser
// A rejection in a message handler is reported in a later task.
addEventListener('unhandledrejection', (event) => {
  event.preventDefault();
  console.log('unhandled', event.reason);
  queueMicrotask(() => console.log('microtask of the report'));
});
onmessage = ({ data }) => {
  Promise.reject(data);
  queueMicrotask(() => console.log('microtask of the message'));
};
postMessage('broken', '*');
