Promise.resolve('A')
  .then(console.log('B'))
  .then((value) => console.log(value));
console.log('C');
