// microtick: --host browser
// The microtasks of DOMContentLoaded run before load, whose tasks follow by priority.
document.addEventListener('DOMContentLoaded', async () => {
  console.log('DOMContentLoaded');
  document.body.append('ready');
  await null;
  console.log('resumed', document.readyState);
});
new MutationObserver(() => console.log('mutation')).observe(document.body, { childList: true });
onload = () => {
  console.log('load');
  setTimeout(() => console.log('timer'));
  scheduler.postTask(() => console.log('urgent'), { priority: 'user-blocking' });
};
