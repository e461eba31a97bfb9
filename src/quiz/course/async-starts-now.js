async function greet() {
  console.log('A');
  await null;
  console.log('B');
}

console.log('C');
greet();
console.log('D');
