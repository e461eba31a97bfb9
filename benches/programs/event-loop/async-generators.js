// A pipeline of async generators.
async function* count(limit) { for (let n = 0; n < limit; n++) yield n; }
async function* map(source, change) { for await (const item of source) yield change(item); }
async function* filter(source, keep) { for await (const item of source) if (keep(item)) yield item; }
async function* forward(source) { yield* source; }
async function main() {
  let total = 0;
  for await (const n of forward(filter(map(count(600000), (n) => n * 3), (n) => n & 1))) total += n;
  console.log(total);
}
main();
