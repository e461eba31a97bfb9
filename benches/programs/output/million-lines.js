// A million lines to a pipe.
for (let line = 0; line < 1000000; line++) console.log('line ' + line);
