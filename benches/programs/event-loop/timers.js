// Timers set and cleared by the hundred thousand.
let fired = 0;
for (let round = 0; round < 10; round++) {
  const ids = [];
  for (let i = 0; i < 100000; i++) ids.push(setTimeout(() => fired++, i % 3));
  ids.forEach((id, index) => { if (index % 10) clearTimeout(id); });
}
setTimeout(() => console.log(fired), 20);
