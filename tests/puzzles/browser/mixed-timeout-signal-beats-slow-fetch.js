// microtick: --host browser --fetch '/slow 300ms 200 late' --fetch '/quick 10ms 200 soon'
// One timeout signal lets the quick request finish and rejects the slow one.
const signal = AbortSignal.timeout(150);
signal.onabort = () => console.log('abort', signal.reason.name);
Promise.allSettled(['/slow', '/quick'].map(async (url) => {
  try {
    console.log(await (await fetch(url, { signal })).text());
  } finally {
    console.log('finally', url);
  }
})).then((results) => console.log(results.map(({ status }) => status).join()));
