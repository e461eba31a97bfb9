// microtick: --host browser --fetch '/a 200ms 200 a' --fetch '/b 20ms 200 b' --fetch '/c 300ms error'
// Responses of both kinds come in the order of their delays, among the timers.
const xhr = new XMLHttpRequest();
xhr.open('GET', '/a');
xhr.onload = () => console.log('xhr', xhr.responseText);
xhr.send();
fetch('/c').catch((error) => console.log('fetch', error.name));
fetch('/b').then((response) => response.text()).then((text) => console.log('fetch', text));
setTimeout(() => console.log('timer 120'), 120);
setTimeout(() => console.log('timer 420'), 420);
