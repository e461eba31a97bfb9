// Chains of then, catch and finally, each started from an executor.
let total = 0;
function chain(round) {
  let promise = new Promise((resolve) => resolve(round));
  for (let link = 0; link < 20; link++) promise = promise.then((n) => n + 1);
  return promise
    .catch(() => 0)
    .finally(() => total++)
    .then((n) => {
      total += n & 1;
      if (round < 200000) chain(round + 1);
      else console.log(total);
    });
}
chain(0);
