// How an async test ends, for a run without a test262 checkout.
function $DONE(error) {
  print(error ? `Test262:AsyncTestFailure:${error}` : 'Test262:AsyncTestComplete');
}
