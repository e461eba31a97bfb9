// Ten programs with a race. Each resolves to whether its invariant held, which it does when every
// operation takes its usual time. `request(usualMs)` stands for one I/O operation.

export async function staleSearchResponse(request) {
  let shownQuery;
  const search = async (query) => {
    await request(30);
    shownQuery = query;
  };
  const searches = [];
  for (const query of ['c', 'ca', 'cat']) {
    searches.push(search(query));
    await request(50); // The next keystroke.
  }
  await Promise.all(searches);
  return shownQuery === 'cat';
}

export async function doubleSubmit(request) {
  let isSubmitted = false, orderCount = 0;
  const submit = async () => {
    if (isSubmitted) return;
    await request(10); // Validation.
    isSubmitted = true;
    await request(40);
    orderCount++;
  };
  await Promise.all([submit(), request(200).then(submit)]);
  return orderCount === 1;
}

export async function lostUpdate(request) {
  let balance = 0;
  const deposit = async (amount) => {
    await request(10);
    const oldBalance = balance;
    await request(10);
    balance = oldBalance + amount;
  };
  await Promise.all([1, 2, 3].map((amount) => request(50 * amount).then(() => deposit(amount))));
  return balance === 6;
}

export async function checkThenAct(request) {
  const users = [];
  const register = async (name) => {
    await request(10);
    if (users.includes(name)) return;
    await request(20); // Hashing the password.
    await request(10);
    users.push(name);
  };
  await Promise.all([register('ada'), register('bob'), request(100).then(() => register('ada'))]);
  return new Set(users).size === users.length;
}

export async function staleCacheFill(request) {
  let stored = 'old', cached;
  const read = async () => {
    if (cached) return cached;
    await request(5);
    const value = stored;
    await request(5);
    return (cached = value);
  };
  const write = async (value) => {
    await request(20); // Authorisation.
    await request(20);
    stored = value;
    await request(5);
    cached = undefined;
  };
  await Promise.all([read(), write('new')]);
  return (await read()) === 'new';
}

export async function repeatedTokenRefresh(request) {
  let validToken = 1, token = 0, pendingRefresh, refreshCount = 0;
  const refresh = () => pendingRefresh ??= request(50).then(() => {
    refreshCount++;
    token = ++validToken;
    pendingRefresh = undefined;
  });
  const callApi = async () => {
    const sentToken = token;
    await request(20);
    if (sentToken === validToken) return;
    await refresh();
    await request(20);
  };
  await Promise.all([callApi(), callApi(), callApi()]);
  return refreshCount === 1;
}

export async function subscriptionAfterUnmount(request) {
  const subscriptions = new Set();
  const mount = async () => {
    await request(10); // The settings.
    await request(10); // The connection.
    subscriptions.add('messages');
  };
  const navigateAway = async () => {
    for (let pageCount = 0; pageCount < 4; pageCount++) await request(100);
    subscriptions.delete('messages');
  };
  await Promise.all([mount(), navigateAway()]);
  return subscriptions.size === 0;
}

export async function rollbackOverNewerEdit(request) {
  let title = 'original';
  const rename = async (newTitle, isAccepted) => {
    const oldTitle = title;
    title = newTitle;
    await request(20);
    if (!isAccepted) title = oldTitle;
  };
  const renameLater = async () => {
    await request(100); // Opening the dialog.
    await request(100); // Typing.
    await rename('accepted', true);
  };
  await Promise.all([rename('rejected', false), renameLater()]);
  return title === 'accepted';
}

export async function commitBeforeAllChunks(request) {
  const chunkCount = 5;
  let storedCount = 0, committedCount;
  const uploadChunk = async (index) => {
    await request(20 + index);
    storedCount++;
    if (index < chunkCount - 1) return;
    await request(20);
    committedCount = storedCount;
  };
  await Promise.all(Array.from({ length: chunkCount }, (_, index) => uploadChunk(index)));
  return committedCount === chunkCount;
}

export async function expiredLockRelease(request) {
  let owner, writerCount = 0, maxWriterCount = 0;
  const runJob = async (name, startMs) => {
    await request(startMs);
    if (owner) return;
    owner = name;
    const expiry = request(80).then(() => {
      if (owner === name) owner = undefined;
    });
    await request(10);
    if (owner === name) {
      maxWriterCount = Math.max(maxWriterCount, ++writerCount);
      await request(10);
      writerCount--;
      owner = undefined;
    }
    await expiry;
  };
  await Promise.all([runJob('first', 10), runJob('second', 150)]);
  return maxWriterCount <= 1;
}
