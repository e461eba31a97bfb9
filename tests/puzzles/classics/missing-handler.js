Promise.reject('oops')
  .then(() => console.log('skipped'))
  .catch(console.log);
Promise.resolve().then(() => console.log('other'));
