requestAnimationFrame(() => {
  console.log('A');
  setTimeout(() => console.log('B'), 0);
  queueMicrotask(() => console.log('C'));
  cancelAnimationFrame(last);
});
requestAnimationFrame(() => console.log('D'));
const last = requestAnimationFrame(() => console.log('E'));
