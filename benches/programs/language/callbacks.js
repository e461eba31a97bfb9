// Natives that call back into JavaScript.
const numbers = Array.from({ length: 1000 }, (_, index) => index);
let total = 0;
for (let round = 0; round < 4000; round++) {
  total += numbers.map((n) => n * 2).map((n) => n + round).length;
}
console.log(total);
