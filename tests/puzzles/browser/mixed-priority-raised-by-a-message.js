// microtick: --host browser
// A message raises a waiting background task above the timer behind it.
setTimeout(() => {
  const controller = new TaskController({ priority: 'background' });
  controller.signal.onprioritychange = (event) => console.log('was', event.previousPriority);
  scheduler.postTask(() => console.log('task'), { signal: controller.signal });
  onmessage = () => {
    controller.setPriority('user-blocking');
    console.log('message');
  };
  postMessage('', '*');
  setTimeout(() => console.log('timer'));
}, 50);
