Promise.all([1, 2]).then(() => console.log('A'));
Promise.all([]).then(() => console.log('B'));
Promise.resolve()
  .then(() => console.log('C'))
  .then(() => console.log('D'));
