// microtick: --host browser
// A loop that yields lets a user-blocking task in, but not a timer.
scheduler.postTask(async () => {
  for (const step of [1, 2, 3]) {
    console.log('step', step);
    if (step === 1) setTimeout(() => console.log('timer'));
    if (step === 2) scheduler.postTask(() => console.log('urgent'), { priority: 'user-blocking' });
    await scheduler.yield();
  }
  console.log('finished');
});
