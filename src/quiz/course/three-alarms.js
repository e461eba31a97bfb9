setTimeout(() => console.log('A'), 200);
setTimeout(() => console.log('B'), 100);
setTimeout(() => console.log('C'), 0);
console.log('D');
