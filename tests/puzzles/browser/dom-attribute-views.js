// microtick: --host browser --html '<form id="form"><input id="box" type="checkbox"><button id="go" data-user-id="7" style="color: red">Go</button></form>'
// classList, dataset and style are views of attributes, and observers see each change.
const go = document.getElementById('go');
const box = document.getElementById('box');
new MutationObserver((records) => {
  for (const { type, attributeName, oldValue, addedNodes, removedNodes } of records) {
    console.log(type, attributeName, oldValue, addedNodes.length, removedNodes.length);
  }
}).observe(go, { attributeOldValue: true, characterDataOldValue: true, childList: true, subtree: true });

go.classList.add('a', 'b', 'a');
console.log(go.classList.toggle('a'), go.classList.toggle('b', true), go.classList.replace('b', 'c'), [...go.classList].join());
go.dataset.lastSeen = 5;
delete go.dataset.userId;
console.log(JSON.stringify({ ...go.dataset }), 'lastSeen' in go.dataset, go.dataset.missing);
go.style.color = 'red';
go.style.fontSize = '12px';
go.style.setProperty('--gap', '1');
go.style.color = '';
console.log(go.style.cssText, '|', go.style.width, '|', go.getAttributeNames().join());
go.firstChild.data = 'Stop';
go.textContent = 'Again';

for (const type of ['click', 'input', 'change', 'submit']) {
  document.addEventListener(type, (event) => {
    console.log(type, event.target.id, box.checked, event.isTrusted, event.composedPath().length);
    if (type === 'submit') event.preventDefault();
  });
}
box.click();
box.onclick = () => false;
box.click();
console.log(box.checked);
go.click();
go.focus();
console.log(document.activeElement.id);
