// microtick: --host browser --html '<div id="outer"><button id="go">Go</button></div>' --click '#go 120ms'
// An observer runs between the listeners of a real click, and once after a scripted one.
const [outer, go] = ['outer', 'go'].map((id) => document.getElementById(id));
new MutationObserver((records) => console.log('records', records.length)).observe(outer, { attributes: true });
function listener({ currentTarget, isTrusted }) {
  console.log(currentTarget.id, isTrusted);
  Promise.resolve().then(() => console.log('promise'));
  outer.dataset.last = currentTarget.id;
}
go.addEventListener('click', listener);
outer.addEventListener('click', listener);
go.click();
