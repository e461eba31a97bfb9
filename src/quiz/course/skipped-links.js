Promise.reject(new Error('no'))
  .then(() => console.log('A'))
  .then(() => console.log('B'))
  .catch(() => console.log('C'));
Promise.resolve()
  .then(() => console.log('D'))
  .then(() => console.log('E'))
  .then(() => console.log('F'));
