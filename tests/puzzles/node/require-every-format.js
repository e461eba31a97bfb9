// microtick: --host node
// require loads JSON, CommonJS and ES modules, each once, and a file may return early.
console.log(require('./lib/settings'), require('./lib/first.mjs').rank, require('./lib/tools.cjs').twice(2));
console.log(require('./lib/tools.cjs') === require('./lib/tools.cjs'), require.main === module, this === exports);
try { require('./lib/absent'); } catch (e) { console.log(e.code); }
return;
