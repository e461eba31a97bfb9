setTimeout(() => {
  console.log('A');
  clearTimeout(second);
}, 0);
const second = setTimeout(() => console.log('B'), 0);
setTimeout(() => console.log('C'), 0);
