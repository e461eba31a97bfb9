async function outer() {
  console.log('A');
  await inner();
  console.log('B');
}
async function inner() {
  console.log('C');
}

setTimeout(() => console.log('D'), 0);
outer();
Promise.resolve().then(() => console.log('E'));
console.log('F');
