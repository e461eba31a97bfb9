// include: parts/octane.js
// include: npm:benchmark-octane/lib/octane/deltablue.js
runSuite(0.05);
