/*---
description: An iterator keeps its place while a large Map is emptied, compacted and refilled.
---*/
const map = new Map(Array.from({ length: 100 }, (_, i) => [i, i]));
const keys = map.keys();
assert.sameValue(keys.next().value, 0);
for (let i = 0; i < 90; i++) map.delete(i);
assert.sameValue(keys.next().value, 90);
map.clear();
map.set('late', 1);
assert.sameValue([...keys].join(), 'late');

const queue = new Set();
for (let i = 0; i < 1000; i++) {
  queue.add(i);
  if (queue.size > 20) queue.delete(queue.values().next().value);
}
assert.sameValue([...queue].join(), Array.from({ length: 20 }, (_, i) => 980 + i).join());

const half = 0.5;
assert.sameValue(new Set([1, half + half, -0, 0, NaN, 0 / 0, 1n, 1n, 'ab', 'a' + 'b']).size, 5);
