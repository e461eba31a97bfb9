async function careless() {
  try {
    return Promise.reject('A');
  } catch {
    console.log('B');
  }
}
async function careful() {
  try {
    return await Promise.reject('C');
  } catch {
    console.log('D');
  }
}

careless().catch((reason) => console.log(reason));
careful().catch((reason) => console.log(reason));
