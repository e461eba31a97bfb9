async function* words() {
  yield 'only';
}
(async () => {
  for await (const word of words()) console.log(word);
  console.log('done');
})();
