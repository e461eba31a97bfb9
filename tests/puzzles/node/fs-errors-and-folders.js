// microtick: --host node
// A failed read is reported in the poll phase, with Node's code and message.
const fs = require('fs');
fs.readFile('absent.txt', (e, data) => console.log(e.code, e.message, e.syscall, data));
try { fs.readFileSync(__dirname); } catch (e) { console.log(e.message); }
console.log(fs.existsSync(__filename), fs.existsSync('absent.txt'), fs.statSync(__dirname).isDirectory());
console.log(fs.readdirSync(__dirname + '/lib').includes('settings.json'));
process.nextTick(() => console.log('tick'));
