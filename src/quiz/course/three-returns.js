async function promise() {
  return Promise.resolve();
}
async function awaited() {
  return await Promise.resolve();
}
async function plain() {
  return 1;
}

promise().then(() => console.log('A'));
awaited().then(() => console.log('B'));
plain().then(() => console.log('C'));
