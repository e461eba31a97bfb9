(async () => {
  for await (const word of ['only']) console.log(word);
})();
