// microtick: --host browser --fetch '/user 10ms 200 {"name":"Ada"}'
// URLs, headers, bodies, text and storage convert their arguments as their standards say.
const fails = (action) => { try { action(); } catch (error) { console.log(error.name + ':', error.message); } };
const url = new URL('../b?x=1&y=a+b#top', 'https://example.com:443/a/c/');
url.searchParams.append('x', 'é&');
url.searchParams.sort();
console.log(url.href, url.origin, url.searchParams.getAll('x').join());
url.search = 'q=2';
console.log([...url.searchParams].join(), URL.canParse('nope'), String(new URLSearchParams({ a: 1, b: [2, 3] })));
fails(() => new URL('nope'));

const headers = new Headers([['B', '1'], ['a', ' 2 ']]);
headers.append('b', '3');
console.log([...headers].join(' '), headers.has('A'), headers.get('c'));
fails(() => headers.set('bad name', ''));
fails(() => new Response('', { status: 99 }));

const decoder = new TextDecoder();
const euro = new TextEncoder().encode('€');
console.log(euro.join(), decoder.decode(euro.subarray(0, 1), { stream: true }) + decoder.decode(euro.subarray(1)));
console.log(btoa('hé'), atob(' aOk '));
fails(() => btoa('€'));

localStorage.colour = 'red';
localStorage.setItem('getItem', 1);
console.log(localStorage.getItem('colour'), typeof localStorage.getItem, localStorage.length, localStorage.size);
localStorage.clear();

const error = new DOMException('late', 'TimeoutError');
console.log(String(error), error.code, error instanceof Error, Object.keys(error).length);
fails(() => new Event());
fails(() => Event('x'));
fails(() => new AbortSignal());
fails(() => Event.prototype.type);
fails(() => new EventTarget().dispatchEvent({}));
const event = new MessageEvent('m', { data: 1, bubbles: true });
console.log(event.data, event.ports === event.ports, event.source, Object.keys(event).join(), new CustomEvent('c').detail);

(async () => {
  const request = new Request('/user', { method: 'post', body: new URLSearchParams('a=1') });
  console.log(request.method, request.headers.get('content-type'), await request.clone().text());
  const response = await fetch(request);
  console.log(request.bodyUsed, response.headers.get('content-type'), (await response.json()).name);
  const blob = new Blob(['ab', euro, new Blob(['c'])], { type: 'Text/X' });
  console.log(blob.size, blob.type, await blob.slice(-4).text());
  console.log(await (await fetch(URL.createObjectURL(blob))).text(), await (await fetch('data:,a%20b')).text());
  console.log(await Response.json({ ok: 1 }).text(), (await fetch('/other')).status);
})();
