// include: parts/octane.js
// include: npm:benchmark-octane/lib/octane/regexp.js
runSuite(0.06);
