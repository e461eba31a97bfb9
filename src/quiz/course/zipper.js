Promise.resolve()
  .then(() => console.log('A'))
  .then(() => console.log('B'))
  .then(() => console.log('C'));
Promise.resolve()
  .then(() => console.log('D'))
  .then(() => console.log('E'));
