const ready = Promise.resolve('ready');
Promise.all([ready, 'plain']).then((all) => console.log(all.join()));
Promise.race([ready]).then(console.log);
