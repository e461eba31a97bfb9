// microtick: --html '<p><b></b></p>'
// Members of a dictionary argument change the result.
const paragraph = document.querySelector('p');
console.log([{}, { selfOnly: true }, true, false].map((deep) => document.importNode(paragraph, deep).childNodes.length).join());
const event = new PointerEvent('a', { movementX: 3, pressure: 0.5, tiltX: 10 });
console.log(event.movementX, event.movementY, event.pressure, event.tiltX);
const request = new Request('/a', { credentials: 'omit', keepalive: true }).clone();
console.log(request.credentials, request.keepalive, request.mode, request.redirect, request.cache);
console.log(new DOMException('message', { name: 'AbortError' }).name);
