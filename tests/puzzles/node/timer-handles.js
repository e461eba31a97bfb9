// microtick: --host node
// A timer converts to an id, is its callback's this, and checks its callback.
const a = setTimeout(() => console.log('cleared by id'), 1);
clearTimeout(+a);
const b = setTimeout(function (x, y) { console.log(this === b, x, y, this.hasRef()); }, 1, 'x', 'y');
{ using c = setInterval(() => console.log('disposed'), 1); }
try { setTimeout('code'); } catch (e) { console.log(e.code, e.message); }
console.log(typeof b, b.constructor.name, setImmediate(() => {}).constructor.name);
