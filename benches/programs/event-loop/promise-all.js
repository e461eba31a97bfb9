// Trees of Promise.all, with some races and allSettled.
async function tree(depth) {
  if (depth === 0) return 1;
  const sizes = await Promise.all([tree(depth - 1), tree(depth - 1), tree(depth - 1), depth]);
  return sizes.reduce((sum, size) => sum + size);
}
async function main() {
  let total = 0;
  for (let round = 0; round < 150; round++) {
    total += await Promise.race([tree(8), tree(3)]);
    total += (await Promise.allSettled(Array.from({ length: 1000 }, () => tree(1)))).length;
  }
  console.log(total);
}
main();
