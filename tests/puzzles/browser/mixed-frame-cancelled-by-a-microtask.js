// microtick: --host browser
// A microtask of one frame callback can cancel the next in the same frame.
let second;
requestAnimationFrame(async (time) => {
  console.log('first');
  await null;
  cancelAnimationFrame(second);
  requestAnimationFrame((later) => console.log('next frame', later > time));
});
second = requestAnimationFrame(() => console.log('second'));
requestAnimationFrame(() => console.log('third'));
