setTimeout(() => console.log('A'), 10);
const end = Date.now() + 50;
while (Date.now() < end) {}
Promise.resolve().then(() => console.log('B'));
console.log('C');
