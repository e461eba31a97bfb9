// microtick: --host browser --html '<ul id="list"><li class="a b">one</li><li>two<!--note--></li></ul>'
// Insertion, removal and markup keep live lists, ids and siblings in step.
const list = document.getElementById('list');
const { children, childNodes } = list;
const byClass = document.getElementsByClassName('a');
const item = (text) => Object.assign(document.createElement('li'), { textContent: text });
const show = (label) => console.log(label, list.innerHTML, children.length, childNodes.length, byClass.length);
const fails = (action) => { try { action(); } catch (error) { console.log(error.name, error.code); } };

list.append('tail', item('<three>'));
list.prepend(list.lastChild);
show('moved');
children[1].after(children[0], children[1].cloneNode(true));
show('after');
list.replaceChild(item('new'), list.firstElementChild);
children[1].replaceWith('x', children[1], 'y');
show('replaced');
list.insertAdjacentHTML('afterbegin', '<li id=first class=a>a &amp; b<br></li>');
console.log(document.getElementById('first').nextElementSibling.textContent, [...children].map((li) => li.tagName).join());
console.log(document.querySelectorAll('ul > li:not(.a):nth-child(odd)').length, list.querySelector(':scope > [id^=f]').id);
console.log(document.querySelector('br').closest('ul') === list, list.matches('#list:has(br)'));
document.getElementById('first').outerHTML = '<li>bare</li>text';
console.log(document.getElementById('first'), list.textContent);
fails(() => list.firstChild.appendChild(list));
fails(() => list.removeChild(document.body));
fails(() => list.insertBefore(item(''), document.body));
fails(() => list.querySelector('li['));
fails(() => list.appendChild('text'));

const box = document.createElement('div');
box.innerHTML = '<table>stray<tr><td>cell</table><b><i>mis</b>nested</i><template><p>inert</p></template><script>console.log("ran")<\/script>';
document.body.append(box);
console.log(box.innerHTML, box.querySelector('p'), box.querySelector('template').content.firstChild.nodeName);
console.log(box instanceof HTMLDivElement, box instanceof EventTarget, String(box), box.isConnected);
