// Array iterators get a `return` method while one is open.
const prototype = Object.getPrototypeOf([].values());
function addReturn() {
  prototype.return = function () {
    console.log('return, and then', this.next().value);
    return {};
  };
}
const [first = addReturn()] = [undefined, 2, 3];
console.log(first);
