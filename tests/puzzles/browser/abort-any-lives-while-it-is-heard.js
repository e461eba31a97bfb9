const controller = new TaskController();
AbortSignal.any([controller.signal]).onabort = () => console.log('abort');
TaskSignal.any([], { priority: controller.signal }).onprioritychange = () => console.log('priority');
scheduler
  .postTask(() => {}, { signal: AbortSignal.any([controller.signal]), delay: 1000 })
  .catch((reason) => console.log('task', reason));
setTimeout(() => {
  controller.setPriority('background');
  controller.abort('aborted');
});
