Promise.resolve('value')
  .finally(() => console.log('finally'))
  .then(console.log);
