const log = [];
async function load(name) {
  const response = await fetch('/api/' + name);
  log.push(name);
  await null;
  return response.status;
}
console.log('start');
setTimeout(() => console.log('timer'), 0);
Promise.resolve()
  .then(() => console.log('then 1'))
  .then(() => console.log('then 2'));
const names = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i'];
Promise.all(names.map(load)).then((statuses) => {
  console.log('loaded', statuses.length);
});
queueMicrotask(() => {
  console.log('microtask');
});
console.log('end');
