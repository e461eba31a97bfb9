// include: parts/octane.js
// include: npm:benchmark-octane/lib/octane/crypto.js
runSuite(0.05);
