// microtick: --host node
// With no unhandledRejection listener, a rejection goes to uncaughtException as an error.
process.on('uncaughtException', (e, origin) => console.log(e.name, e.code, origin));
Promise.reject(5);
Promise.reject(new RangeError('real'));
setTimeout(() => process.exit(), 5);
process.on('exit', (code) => console.log('exit', code));
