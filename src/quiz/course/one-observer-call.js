const box = document.createElement('div');
new MutationObserver((records) => console.log(records.length))
  .observe(box, { attributes: true });

queueMicrotask(() => console.log('A'));
box.id = 'first';
queueMicrotask(() => console.log('B'));
box.id = 'second';
console.log('C');
