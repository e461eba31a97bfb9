// Without the u flag, \uD83D\uDE00 is two code units.
console.log(/\uD83D\uDE00/.test('😀'), /[\uD83D\uDE00]/.test('😀'), /\uD83D[\uDE00-\uDE4F]/.test('😀'));
console.log('a😀b'.replace(/\uD83D\uDE00/g, ':)'));
