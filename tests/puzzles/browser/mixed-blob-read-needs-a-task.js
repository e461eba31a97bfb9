// microtick: --host browser
// Reading a blob outlasts any chain of microtasks, and its result can be posted on.
let text;
new Blob(['ink']).text().then((read) => postMessage((text = read), '*'));
onmessage = ({ data, source, origin }) => console.log('message', data, source === window, origin === location.origin);
(async () => {
  for (let turn = 0; turn < 50; turn++) await null;
  console.log('after microtasks', text);
})();
