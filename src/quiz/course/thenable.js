const thenable = {
  then(resolve) {
    console.log('A');
    resolve();
    console.log('B');
  },
};

(async () => {
  await thenable;
  console.log('C');
})();
Promise.resolve()
  .then(() => console.log('D'))
  .then(() => console.log('E'));
console.log('F');
