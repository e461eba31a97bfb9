// microtick: --host browser
// A frame callback that throws is reported, and the frame goes on.
onerror = (message, file, line, column, error) => {
  console.log('error', error.message);
  return true;
};
requestAnimationFrame(() => {
  queueMicrotask(() => console.log('microtask'));
  throw new Error('first');
});
requestAnimationFrame(() => console.log('second'));
