(async () => {
  for await (const letter of ['A', 'B']) console.log(letter);
})();
Promise.resolve()
  .then(() => console.log('C'))
  .then(() => console.log('D'))
  .then(() => console.log('E'))
  .then(() => console.log('F'));
