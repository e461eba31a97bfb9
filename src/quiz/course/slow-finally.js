Promise.resolve()
  .finally(() => console.log('A'))
  .then(() => console.log('B'));
Promise.resolve()
  .then(() => console.log('C'))
  .then(() => console.log('D'))
  .then(() => console.log('E'))
  .then(() => console.log('F'));
