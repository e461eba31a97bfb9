// microtick: --html '<button id="go">Go</button>'
go.onclick = () => console.log('clicked', window.go.textContent);
go.click();
go.id = 'gone';
console.log(typeof go, typeof gone, Object.hasOwn(window, 'gone'));
gone = 1;
console.log(gone, top === window, parent === self);

const user = { name: 'Ada', greet() { console.log(`[${this.name}]`); } };
setTimeout(user.greet);
