/*---
description: The errors that people search for are in V8's words.
---*/
function messageOf(action) {
  try { action(); } catch (error) { return error.message; }
}
assert.sameValue(messageOf(() => JSON.parse('')), 'Unexpected end of JSON input');
assert.sameValue(messageOf(() => JSON.parse({})), '"[object Object]" is not valid JSON');
assert.sameValue(
  messageOf(() => JSON.parse('<!DOCTYPE html><html></html>')),
  `Unexpected token '<', "<!DOCTYPE "... is not valid JSON`);
assert.sameValue(
  messageOf(() => JSON.parse("{\n'a':1}")),
  "Expected property name or '}' in JSON at position 2 (line 2 column 1)");

const parent = { children: [] };
parent.children.push(parent);
assert.sameValue(messageOf(() => JSON.stringify(parent)), `Converting circular structure to JSON
    --> starting at object with constructor 'Object'
    |     property 'children' -> object with constructor 'Array'
    --- index 0 closes the circle`);

assert.sameValue(messageOf(() => Map()), "Constructor Map requires 'new'");
assert.sameValue(
  messageOf(() => Map.prototype.get.call({})),
  'Method Map.prototype.get called on incompatible receiver #<Object>');

class Custom extends Error {
  constructor() {
    super('broke');
    Error.captureStackTrace(this, Custom);
    this.name = 'Custom';
  }
}
assert.sameValue(new Custom().stack.split('\n')[0], 'Custom: broke');
