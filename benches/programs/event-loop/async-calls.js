// Async functions that call and await each other.
async function leaf(n) { return n & 3; }
async function middle(n) { return (await leaf(n)) + (await leaf(n + 1)); }
async function top(n) { return 1 + (await middle(n)); }
async function main() {
  let total = 0;
  for (let i = 0; i < 1000000; i++) total += await top(i);
  console.log(total);
}
main();
