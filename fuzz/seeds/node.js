const { EventEmitter, once } = require('node:events');
const emitter = new EventEmitter();
once(emitter, 'data').then(([chunk]) => console.log(Buffer.concat([chunk, chunk]).toString('hex')));
setImmediate(() => process.nextTick(() => emitter.emit('data', Buffer.from('abc'))));
require('node:timers/promises').setTimeout(2, { key: [] }).then((value) => require('node:assert').deepStrictEqual(value, { key: [] }));
process.on('exit', (code) => console.log(require('node:util').inspect({ code }, { sorted: true })));
