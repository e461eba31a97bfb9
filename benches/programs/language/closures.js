// Making closures, and calling them through captured variables.
function counter(step) {
  let count = 0;
  return () => (count += step);
}
const compose = (f, g) => (x) => f(g(x));
function main() {
  let total = 0;
  for (let i = 0; i < 1000000; i++) {
    const next = counter(i & 7);
    const shift = compose((x) => x + i, (x) => x ^ 5);
    next();
    next();
    total = (total + shift(next())) | 0;
  }
  return total;
}
console.log(main());
