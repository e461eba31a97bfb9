const thenable = { then(resolve) { console.log('asked'); resolve('answer'); } };
Promise.resolve(thenable).then(console.log);
queueMicrotask(() => console.log('microtask'));
