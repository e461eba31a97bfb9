// In what order does this print?
console.log('script starts');

setTimeout(() => console.log('timeout'), 0);

async function first() {
  console.log('first starts');
  await second();
  console.log('first ends');
}

async function second() {
  console.log('second runs');
}

first();

new Promise((resolve) => {
  console.log('executor');
  resolve();
})
  .then(() => console.log('then 1'))
  .then(() => console.log('then 2'));

queueMicrotask(() => console.log('microtask'));

console.log('script ends');
