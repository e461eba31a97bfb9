async function* letters() {
  console.log('A');
  yield 'B';
  console.log('C');
}

const iterator = letters();
console.log('D');
iterator.next().then(({ value }) => console.log(value));
console.log('E');
