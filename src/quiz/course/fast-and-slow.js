const after = (ms, letter) =>
  new Promise((resolve) => setTimeout(() => resolve(letter), ms));

const inputs = [after(200, 'A'), after(0, 'B')];
Promise.all(inputs).then(([first]) => console.log(first));
Promise.race(inputs).then((winner) => console.log(winner));
setTimeout(() => console.log('C'), 100);
