// The getter gives array iterators a `return` method, and makes the constructor close its iterator.
const entry = {
  get 0() {
    Object.getPrototypeOf([].values()).return = () => console.log('return');
    throw new Error('from the getter');
  },
};
try {
  new Map([entry]);
} catch (error) {
  console.log(error.message);
}
