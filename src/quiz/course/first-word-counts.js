new Promise((resolve, reject) => {
  reject('A');
  resolve('B');
  console.log('C');
})
  .then((value) => console.log(value))
  .catch((reason) => console.log(reason))
  .then(() => console.log('D'));
