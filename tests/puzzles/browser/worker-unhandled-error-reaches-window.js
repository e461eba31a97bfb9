// microtick: --host browser
// An error that a Worker's listener does not cancel is reported again on the window.
const spawn = (source, options) => new Worker(URL.createObjectURL(new Blob([source], { type: 'text/javascript' })), options);
window.onerror = (message, file, line, column, error) => console.log('window', message, line, error);
spawn('\nthrow new RangeError("far")').onerror = (event) => console.log('worker', event.message, event.lineno);
