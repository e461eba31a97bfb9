for (var i = 0; i < 2; i++) {
  setTimeout(() => console.log(i), 0);
}
for (let j = 0; j < 2; j++) {
  setTimeout(() => console.log(j), 0);
}
