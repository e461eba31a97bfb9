// microtick: --host browser --fetch '/a 10ms 200 hello'
// Race: a body may trail its headers by more than a task or two.
fetch('/a').then((r) => { r.text().then(() => console.log('body')); setTimeout(() => { console.log('t0'); setTimeout(() => console.log('t00')); }); setTimeout(() => console.log('t1'), 1); });
