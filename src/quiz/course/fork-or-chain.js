const promise = Promise.resolve();
promise.then(() => console.log('A')).then(() => console.log('B'));
promise.then(() => console.log('C'));
promise.then(() => console.log('D'));
