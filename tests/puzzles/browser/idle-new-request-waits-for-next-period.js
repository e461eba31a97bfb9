// microtick: --host browser
// A callback requested during an idle period runs after those of that period, and a cancelled one never.
requestIdleCallback(() => {
  console.log('first');
  requestIdleCallback(() => console.log('next period'));
  cancelIdleCallback(third);
  setTimeout(() => console.log('timer'), 0);
});
requestIdleCallback(() => console.log('second'));
const third = requestIdleCallback(() => console.log('third'));
