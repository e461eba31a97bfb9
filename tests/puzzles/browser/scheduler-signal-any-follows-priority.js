// microtick: --host browser
// A signal from TaskSignal.any follows its leader's priority, and a delayed task takes the latest one.
const controller = new TaskController({ priority: 'background' });
const follower = TaskSignal.any([], { priority: controller.signal });
controller.signal.onprioritychange = () => {
  try {
    controller.setPriority('background');
  } catch (error) {
    console.log('leader', error.name, follower.priority);
  }
};
follower.onprioritychange = (event) => console.log('follower', event.previousPriority, follower.priority);
scheduler.postTask(() => console.log('plain'));
scheduler.postTask(() => console.log('following'), { signal: follower });
controller.setPriority('user-blocking');
scheduler.postTask(() => queueMicrotask(async () => {
  scheduler.postTask(() => console.log('rival'));
  await scheduler.yield();
  console.log('continuation');
}), { priority: 'background', delay: 20 });
scheduler.postTask(() => {}, { priority: 'soon' }).catch((error) => console.log(error.name));
