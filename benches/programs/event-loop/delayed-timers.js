// Half a million timers with different delays, all pending at once.
let left = 500000;
let total = 0;
for (let i = 0; i < 500000; i++) {
  setTimeout(() => {
    total += i & 3;
    if (--left === 0) console.log(total);
  }, (i * 7919) % 50);
}
