// An enum of bit flags has a few elements, however large their indices are.
const flags = {};
for (let bit = 0; bit < 31; bit++) flags[flags['bit' + bit] = 2 ** bit] = 'bit' + bit;
console.log(Object.keys(flags).length, flags[2 ** 30], flags[3], Object.keys(flags)[30]);

const strided = [];
for (let index = 0; index < 3000; index++) strided[index * 1000] = index;
for (let index = 0; index < 5000; index++) strided[index] ??= -1;
console.log(strided.length, Object.keys(strided).length, strided[4000], strided[4001], strided[5001]);
