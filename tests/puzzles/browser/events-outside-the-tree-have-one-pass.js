const targets = { target: new EventTarget(), window, element: document.createElement('p') };
for (const [name, target] of Object.entries(targets)) {
  const calls = [];
  target.addEventListener('a', () => calls.push('bubble'));
  target.addEventListener('a', () => calls.push('capture'), true);
  target.dispatchEvent(new Event('a'));

  target.addEventListener('b', (event) => event.stopPropagation(), true);
  target.addEventListener('b', () => calls.push('after stop'));
  const stopped = new Event('b');
  target.dispatchEvent(stopped);

  target.addEventListener('c', (event) => {
    calls.push('at once');
    event.stopImmediatePropagation();
  });
  const twice = new Event('c');
  target.dispatchEvent(twice);
  target.dispatchEvent(twice);
  console.log(name, calls.join(), stopped.cancelBubble);
}
