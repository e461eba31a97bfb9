// microtick: --host browser
// Race: a blob is read in another process, which takes longer than a short timer.
new Blob(['x']).text().then(() => console.log('blob'));
setTimeout(() => console.log('t0'));
setTimeout(() => console.log('t1'), 1);
