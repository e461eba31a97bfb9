const signal = AbortSignal.any([AbortSignal.timeout(5), new AbortController().signal]);
const request = new Request('/a?b=c', { method: 'POST', body: new URLSearchParams({ d: 'e' }), headers: { f: 'g' }, signal });
fetch(request.clone()).then((response) => Promise.all([response.clone().blob(), response.text()])).then(console.log, console.log);
Response.json({ list: [1] }).json().then(console.log);
const legacyRequest = new XMLHttpRequest();
legacyRequest.open('GET', 'data:text/plain,hello');
legacyRequest.onloadend = () => console.log(legacyRequest.responseText);
legacyRequest.send();
