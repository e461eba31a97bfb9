// microtick: --host browser --fetch '/page 30ms 200 [1,2]'
// An async generator that waits on a fetch and on frames is closed by a break.
async function* items() {
  try {
    for (const item of await (await fetch('/page')).json()) {
      await new Promise(requestAnimationFrame);
      requestAnimationFrame(() => console.log('frame after', item));
      yield item;
    }
  } finally {
    console.log('closed');
  }
}
(async () => {
  for await (const item of items()) {
    console.log('item', item);
    if (item === 2) break;
  }
  console.log('loop over');
})();
