let total = 0;
async function add(amount) {
  total += await amount;
  console.log(total);
}

add(1);
add(2);
total = 10;
console.log(total);
