// include: parts/octane.js
// include: npm:benchmark-octane/lib/octane/richards.js
runSuite(0.04);
