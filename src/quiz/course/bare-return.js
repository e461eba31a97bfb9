async function* explicit() {
  return undefined;
}
async function* bare() {
  return;
}

explicit().next().then(() => console.log('A'));
bare().next().then(() => console.log('B'));
Promise.resolve()
  .then(() => console.log('C'))
  .then(() => console.log('D'));
