Promise.resolve()
  .then(() => Promise.resolve())
  .then(() => console.log('A'));
Promise.resolve()
  .then(() => console.log('B'))
  .then(() => console.log('C'))
  .then(() => console.log('D'))
  .then(() => console.log('E'));
