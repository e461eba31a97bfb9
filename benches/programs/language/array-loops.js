// A sieve, prefix sums and a dot product over plain arrays.
function sieve(size) {
  const composite = new Array(size).fill(false);
  const primes = [];
  for (let n = 2; n < size; n++) {
    if (composite[n]) continue;
    primes.push(n);
    for (let multiple = n * 2; multiple < size; multiple += n) composite[multiple] = true;
  }
  return primes;
}
function prefixSums(values) {
  const sums = [0];
  for (let i = 0; i < values.length; i++) sums[i + 1] = (sums[i] + values[i]) % 1000003;
  return sums;
}
function dot(left, right) {
  let sum = 0;
  for (let i = 0; i < left.length; i++) sum += left[i] * right[i];
  return sum;
}
let total = 0;
for (let round = 0; round < 40; round++) {
  const primes = sieve(200000);
  for (let pass = 0; pass < 5; pass++) total += dot(primes, prefixSums(primes)) % 1000;
}
console.log(total);
