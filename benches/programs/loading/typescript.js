// Parsing and starting a script of 9 MB.
// include: npm:typescript/lib/typescript.js as ts
console.log(ts.version);
