// microtick: --host browser
// A transferred buffer is empty at once, and a clone keeps its cycles and types.
const bytes = new Uint8Array([1, 2, 3]);
const parcel = { bytes, when: new Date(5), seen: new Map([[1, new Set('ab')]]), error: new RangeError('far') };
parcel.self = parcel;
const { port1, port2 } = new MessageChannel();
port2.onmessage = ({ data }) => {
  console.log(data.bytes.join(), +data.when, [...data.seen.get(1)].join(), data.self === data, String(data.error));
};
port1.postMessage(parcel, [bytes.buffer]);
queueMicrotask(() => console.log('left behind', bytes.length));
try {
  port1.postMessage(() => {});
} catch (error) {
  console.log(error.name);
}
