class Deferred extends Promise {}

async function wait(promise, letter) {
  await promise;
  console.log(letter);
}

wait(Deferred.resolve(), 'A');
wait(Promise.resolve(), 'B');
Promise.resolve()
  .then(() => console.log('C'))
  .then(() => console.log('D'))
  .then(() => console.log('E'));
