['A', 'B'].forEach(async (letter) => {
  console.log(letter);
  await null;
  console.log(letter + letter);
});
console.log('C');
