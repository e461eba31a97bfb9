// Deflating and inflating, in typed arrays.
// include: parts/data.js
// include: npm:pako/dist/pako.js as pako
const bytes = Uint8Array.from(JSON.stringify(times(2000, person)), (letter) => letter.charCodeAt(0));
for (const level of [1, 4, 6]) {
  const packed = pako.deflate(bytes, { level });
  report(packed.join() + pako.inflate(packed).length);
}
