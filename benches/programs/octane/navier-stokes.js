// include: parts/octane.js
// include: npm:benchmark-octane/lib/octane/navier-stokes.js
runSuite(0.15);
