// include: parts/octane.js
// include: npm:benchmark-octane/lib/octane/splay.js
runSuite(0.25);
