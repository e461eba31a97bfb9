// microtick: --host browser
// A mutation observer that throws is reported before the next is called.
addEventListener('error', (event) => {
  event.preventDefault();
  console.log('error', event.error);
});
const text = document.createTextNode('');
for (const name of ['a', 'b']) {
  new MutationObserver(() => {
    queueMicrotask(() => console.log('microtask', name));
    throw name;
  }).observe(text, { characterData: true });
}
text.data = 'changed';
Promise.resolve().then(() => console.log('promise'));
