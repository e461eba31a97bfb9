// A small puzzle with no timer, so that every engine can run it.
console.log('script');
Promise.resolve().then(() => console.log('then'));
(async () => {
  await null;
  console.log('await');
})();
