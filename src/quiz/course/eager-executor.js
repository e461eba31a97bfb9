const promise = new Promise((resolve) => {
  console.log('A');
  resolve();
  console.log('B');
});
promise.then(() => console.log('C'));
console.log('D');
