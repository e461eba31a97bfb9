// microtick: --html '<button id="go">Go</button>' --click '#go 100ms'
const button = document.getElementById('go');
button.addEventListener('click', () => {
  queueMicrotask(() => console.log('A'));
  console.log('B');
});
button.addEventListener('click', () => console.log('C'));
