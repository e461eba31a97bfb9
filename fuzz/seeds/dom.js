document.body.innerHTML = '<ul id="list"><li class="a">one</li><li>two</li></ul>';
const list = document.querySelector('#list');
new MutationObserver((records) => console.log(records.map((record) => record.addedNodes.length))).observe(list, { childList: true, subtree: true, attributes: true });
const controller = new AbortController();
list.addEventListener('click', (event) => { event.target.remove(); console.log(event.composedPath().length); }, { signal: controller.signal });
list.append(list.firstChild.cloneNode(true), 'text');
list.querySelectorAll('li').forEach((item) => item.click());
requestAnimationFrame(() => { controller.abort(); console.log(list.outerHTML); });
