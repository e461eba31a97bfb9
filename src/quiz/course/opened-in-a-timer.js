let open;
const gate = new Promise((resolve) => (open = resolve));

(async () => {
  await gate;
  console.log('A');
})();
setTimeout(() => {
  queueMicrotask(() => console.log('B'));
  open();
  console.log('C');
}, 0);
setTimeout(() => console.log('D'), 0);
