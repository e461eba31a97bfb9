// microtick: --host browser --html '<button id="go">Go</button>' --click '#go 120ms'
// After a real click come its microtasks, the frame, and then tasks by priority.
document.getElementById('go').onclick = () => {
  scheduler.postTask(() => console.log('background'), { priority: 'background' });
  setTimeout(() => console.log('timer'));
  scheduler.postTask(() => console.log('user-blocking'), { priority: 'user-blocking' });
  requestAnimationFrame(() => console.log('frame'));
  queueMicrotask(() => console.log('microtask'));
};
