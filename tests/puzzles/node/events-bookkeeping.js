// microtick: --host node
// newListener comes before a listener is added, and removeListener after it has gone.
const EventEmitter = require('events');
function Old() { EventEmitter.call(this); }
require('util').inherits(Old, EventEmitter);
const e = new Old(), f = () => console.log('f');
e.on('removeListener', (name, g) => console.log('removed', name, g === f, e.listenerCount(name)));
e.on('newListener', (name) => console.log('adding', name, e.listenerCount(name)));
e.once('x', f).on('x', () => e.on('x', () => console.log('too late')));
console.log(e.listeners('x')[0] === f, e.rawListeners('x')[0] === f, e.eventNames());
e.emit('x');
e.removeAllListeners();
console.log(e.eventNames(), e.getMaxListeners());
