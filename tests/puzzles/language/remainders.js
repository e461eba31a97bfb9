// The sign of a remainder is that of the left operand, even for zero.
const numbers = [0, -0, 6, -6, 7.5, 2 ** 40, -(2 ** 40), 2 ** 63, -(2 ** 63), 1e300, Infinity];
const show = (number) => (Object.is(number, -0) ? '-0' : String(number));
for (const left of numbers) console.log([3, -3, 0, 2 ** 33, 0.5].map((right) => show(left % right)).join(' '));
console.log([0 * -1, 1 / 0, 2 ** -1, 1 << 31, 5 - 5, -1 | 0, (-3) ** 2].map(show).join(' '));
