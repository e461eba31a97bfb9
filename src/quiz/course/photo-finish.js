const broken = Promise.reject('no');
const later = Promise.resolve().then(() => 'yes');

Promise.allSettled([broken, later]).then(() => console.log('A'));
Promise.any([broken, later]).then(() => console.log('B'));
Promise.all([later, broken]).catch(() => console.log('C'));
Promise.race([later, broken]).catch(() => console.log('D'));
