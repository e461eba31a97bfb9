const buffer = new ArrayBuffer(16);
const original = { pattern: /a+/g, date: new Date(0), map: new Map([[{}, new Set([1n])]]), view: new Uint8Array(buffer) };
original.self = original;
original.error = new RangeError('bad', { cause: [original] });
Object.defineProperty(original, 'getter', { enumerable: true, get: () => ({ list: [1, , new Blob(['x'])] }) });
console.log(structuredClone(original, { transfer: [buffer] }), buffer.detached);
