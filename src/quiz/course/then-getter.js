const sly = {
  get then() {
    console.log('A');
    return (resolve) => {
      console.log('B');
      resolve();
    };
  },
};

queueMicrotask(() => console.log('C'));
Promise.resolve(sly).then(() => console.log('D'));
queueMicrotask(() => console.log('E'));
console.log('F');
