// A search box with a bug: it shows whichever response comes last, which may not be the newest.
// `microtick explore` finds that order. Its routes have no delay, so each can take any time.
//
// microtick: --html '<input id="query"> <p id="results"></p>'
// microtick: --fetch '/search?q=ca 200 cabbage, camel, cat' --fetch '/search?q=cat 200 cat'
const query = document.getElementById('query');
const results = document.getElementById('results');
let shown = '';

query.addEventListener('input', async () => {
  const asked = query.value;
  const response = await fetch(`/search?q=${asked}`);
  results.textContent = await response.text();
  console.log(`results for "${asked}": ${results.textContent}`);
  console.assert(asked.length > shown.length, `"${asked}" has replaced "${shown}"`);
  shown = asked;
});

function type(text) {
  query.value = text;
  query.dispatchEvent(new Event('input'));
}

type('ca');
setTimeout(() => type('cat'), 200);
