const inner = Promise.resolve();
new Promise((resolve) => resolve(inner)).then(() => console.log('A'));
Promise.resolve(inner).then(() => console.log('B'));
inner
  .then(() => console.log('C'))
  .then(() => console.log('D'))
  .then(() => console.log('E'));
