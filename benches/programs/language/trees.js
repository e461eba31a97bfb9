// Short-lived binary trees, beside one that lives throughout.
function build(depth) {
  return depth === 0 ? { left: null, right: null } : { left: build(depth - 1), right: build(depth - 1) };
}
function count(tree) {
  return tree.left === null ? 1 : 1 + count(tree.left) + count(tree.right);
}
const lasting = build(16);
let total = 0;
for (let round = 0; round < 150; round++) total += count(build(14));
console.log(total + count(lasting));
