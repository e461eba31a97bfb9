const target = new EventTarget();
target.addEventListener('ping', () => {
  console.log('A');
  queueMicrotask(() => console.log('B'));
});
target.addEventListener('ping', () => console.log('C'));
target.dispatchEvent(new Event('ping'));
console.log('D');
