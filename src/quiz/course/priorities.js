const post = (letter, priority) =>
  scheduler.postTask(() => console.log(letter), { priority });

post('A', 'background');
post('B', 'user-visible').then(() => console.log('C'));
post('D', 'user-blocking');
post('E', 'user-visible');
