console.log('tools loaded');
exports.twice = (n) => n * 2;
Object.assign(exports, { half: (n) => n / 2 });
