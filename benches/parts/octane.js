// include: npm:benchmark-octane/lib/octane/base.js
// Runs a fixed share of each benchmark's own iteration count. They check their own results.
function runSuite(share) {
  BenchmarkSuite.ResetRNG();
  for (const benchmark of BenchmarkSuite.suites[0].benchmarks) {
    const count = Math.ceil(benchmark.deterministicIterations * share);
    benchmark.Setup();
    for (let turn = 0; turn < count; turn++) benchmark.run();
    benchmark.TearDown();
    console.log(benchmark.name, count);
  }
}
