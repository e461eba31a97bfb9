async function plain() { return 'plain'; }
async function wrapped() { return Promise.resolve('wrapped'); }
async function awaited() { return await Promise.resolve('awaited'); }
wrapped().then(console.log);
awaited().then(console.log);
plain().then(console.log);
