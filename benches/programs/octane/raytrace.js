// include: parts/octane.js
// include: npm:benchmark-octane/lib/octane/raytrace.js
runSuite(0.05);
