// include: parts/octane.js
// include: npm:benchmark-octane/lib/octane/earley-boyer.js
runSuite(0.04);
