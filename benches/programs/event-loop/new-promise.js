// Executors that resolve at once, resolve later, or reject.
async function main() {
  let total = 0;
  for (let i = 0; i < 1000000; i++) {
    total += await new Promise((resolve) => resolve(i & 7));
    total += await new Promise((resolve) => Promise.resolve(1).then(resolve));
    if (i % 10 === 0) total += await new Promise((_, reject) => reject(2)).catch((n) => n);
  }
  console.log(total);
}
main();
