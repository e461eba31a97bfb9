// microtick: --host node
// The edges of path, and the encodings of Buffer.
const path = require('path');
for (const p of ['', '/', 'a/../..', '/a//b/', '.rc', 'a/b.tar.gz', '/..', './a/.', 'a.']) {
  console.log(path.normalize(p), path.dirname(p), path.basename(p), path.extname(p), path.format(path.parse(p)));
}
console.log(path.join('a', '', '../b'), path.resolve('/a', '/b', 'c'), path.relative('/a/b', '/a/c/d'), path.basename('x.js', '.js'));
const bytes = Buffer.from('héllo');
console.log(bytes, bytes.toString('base64'), bytes.slice(1, 3).toString(), JSON.stringify(bytes), bytes.indexOf('llo'));
console.log(Buffer.concat([Buffer.from('6869', 'hex'), Buffer.from('IQ', 'base64'), Buffer.alloc(2, 'z')]) + '', Buffer.byteLength('é'));
