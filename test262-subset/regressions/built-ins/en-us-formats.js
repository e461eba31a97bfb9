/*---
description: The locale methods give what V8 gives for en-US.
---*/
const number = (value, options) => value.toLocaleString('en-US', options);
assert.sameValue(number(-1234.5678), '-1,234.568');
assert.sameValue(number(1.005, { style: 'currency', currency: 'USD' }), '$1.01');
assert.sameValue(number(0.256, { style: 'percent' }), '26%');
assert.sameValue(number(999999, { notation: 'compact' }), '1M');
assert.sameValue(number(12345678901234567890n), '12,345,678,901,234,567,890');

const date = new Date(Date.UTC(2021, 0, 5, 15, 4, 9));
const show = (options) => date.toLocaleString('en-US', { timeZone: 'UTC', ...options });
assert.sameValue(show(), '1/5/2021, 3:04:09 PM');
assert.sameValue(show({ dateStyle: 'full', timeStyle: 'long' }), 'Tuesday, January 5, 2021 at 3:04:09 PM UTC');
assert.sameValue(show({ hour: '2-digit', minute: '2-digit', hour12: false }), '15:04');

const sorted = (words, options) => words.sort((a, b) => a.localeCompare(b, 'en-US', options)).join();
assert.sameValue(sorted(['Z', 'b', 'é', 'A', 'a', 'f', '_', '1']), '_,1,a,A,b,é,f,Z');
assert.sameValue(sorted(['v10', 'v2'], { numeric: true }), 'v2,v10');
assert.sameValue('É'.localeCompare('e', 'en-US', { sensitivity: 'base' }), 0);
