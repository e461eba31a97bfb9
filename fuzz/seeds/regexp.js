const pattern = new RegExp('(?<word>\\p{L}+)(?:\\s*(\\d)){0,2}', 'dgu');
console.log([...'één 1 2 twee'.matchAll(pattern)].map((match) => match.indices.groups));
console.log('a1b2'.replace(/(\d)/g, (text, digit) => ({ toString: () => digit.repeat(3) })), 'a,b'.split(/(,)/y));
