// Recursive calls.
function fibonacci(n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}
function ackermann(m, n) {
  if (m === 0) return n + 1;
  if (n === 0) return ackermann(m - 1, 1);
  return ackermann(m - 1, ackermann(m, n - 1));
}
let total = fibonacci(34);
for (let round = 0; round < 30; round++) total += ackermann(2, 300);
console.log(total);
