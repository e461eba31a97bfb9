// Awaiting plain values and settled promises.
async function main() {
  const settled = Promise.resolve(2);
  let total = 0;
  for (let i = 0; i < 3000000; i++) {
    total += await (i & 1);
    total += await settled;
  }
  console.log(total);
}
main();
