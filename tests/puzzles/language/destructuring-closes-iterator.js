// The pattern comes first, so that it uses frame slots that nothing has written.
const [first] = {
  [Symbol.iterator]: () => ({ next: () => ({ value: 1 }), return: () => (console.log('return'), {}) }),
};
console.log(first);
