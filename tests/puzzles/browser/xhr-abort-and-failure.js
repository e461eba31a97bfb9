// microtick: --host browser --fetch '/slow 100ms 200 late' --fetch '/down 10ms error'
// An abort fires its events inside the call, and a network failure in a later task.
function request(url) {
  const xhr = new XMLHttpRequest();
  xhr.open('GET', url);
  for (const type of ['readystatechange', 'abort', 'error', 'load', 'loadend']) {
    xhr.addEventListener(type, () => console.log(url, type, xhr.readyState, xhr.status));
  }
  xhr.send();
  return xhr;
}
request('/down');
const slow = request('/slow');
slow.abort();
console.log('aborted', slow.readyState);
