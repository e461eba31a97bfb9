// The error of a failed assertion, for a run without a test262 checkout.
var Test262Error = class Test262Error extends Error {};

function $DONOTEVALUATE() {
  throw new Test262Error('this test should not have run');
}
