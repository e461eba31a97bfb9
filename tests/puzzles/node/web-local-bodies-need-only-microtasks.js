// microtick: --host node
// Bytes that Node already has are read within a few microtasks, and not in a turn of the loop.
new Blob(['x']).text().then(() => console.log('blob text'));
new Blob(['x']).arrayBuffer().then(() => console.log('blob buffer'));
new Response('1').json().then(() => console.log('response'));
let chain = Promise.resolve();
for (let link = 1; link <= 4; link++) chain = chain.then(() => console.log('link', link));
