const button = document.createElement('button');
button.addEventListener('click', () => {
  queueMicrotask(() => console.log('A'));
  console.log('B');
});
button.addEventListener('click', () => console.log('C'));
button.click();
console.log('D');
