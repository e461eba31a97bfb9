// microtick: --host browser
// An inserted script that throws is reported inside the insertion, before the observer runs.
onerror = (message) => (console.log('error', message), true);
new MutationObserver((records) => console.log('records', records.length)).observe(document.body, { childList: true });
const script = document.createElement('script');
script.text = 'document.body.append("text"); throw new TypeError("inner");';
document.body.append(script);
console.log('after the insertion');
