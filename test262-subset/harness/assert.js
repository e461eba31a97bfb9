// The assertions that regressions/ uses, for a run without a test262 checkout.
function assert(condition, message = 'expected true') {
  if (condition !== true) throw new Test262Error(message);
}

assert.sameValue = function (actual, expected, message = '') {
  assert(Object.is(actual, expected), `${message} expected ${String(expected)}, got ${String(actual)}`);
};

assert.throws = function (type, action, message = '') {
  try {
    action();
  } catch (error) {
    return assert.sameValue(error.constructor, type, message);
  }
  throw new Test262Error(`${message} expected a ${type.name}`);
};
