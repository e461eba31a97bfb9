async function* letters() {
  yield 'A';
  console.log('B');
  yield 'C';
}

const iterator = letters();
iterator.next().then(({ value }) => console.log(value));
iterator.next().then(({ value }) => console.log(value));
Promise.resolve()
  .then(() => console.log('D'))
  .then(() => console.log('E'))
  .then(() => console.log('F'));
