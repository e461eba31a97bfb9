// The locales and options that are honoured, and the errors for invalid ones.
function show(compute) {
  try {
    console.log(compute());
  } catch (error) {
    console.log(String(error));
  }
}
const date = new Date(Date.UTC(2024, 2, 5, 4, 7, 9));
for (const locales of ['en', 'EN-us', ['en-GB', 'de'], 'default', [], 'en_US', '', null, [1]]) {
  show(() => (1234.5).toLocaleString(locales));
}
for (const options of [
  { style: 'currency', currency: 'chf' },
  { style: 'currency', currency: 'USD', notation: 'compact', compactDisplay: 'long' },
  { style: 'currency', currency: 'USD', notation: 'compact', maximumFractionDigits: 1 },
  { useGrouping: 'min2' },
  { useGrouping: 'false' },
  { useGrouping: 'never' },
  { currency: 'dollar' },
  { style: 'plain' },
  null,
]) {
  show(() => [1000, NaN, 2000n].toLocaleString('en-US', options));
}
for (const options of [{ dateStyle: 'long' }, { timeStyle: 'long' }, { dateStyle: 'long', year: 'numeric' }]) {
  show(() => date.toLocaleDateString('en-US', { timeZone: 'UTC', ...options }));
}
show(() => date.toLocaleTimeString('en', { timeZone: 'UTC', timeZoneName: 'long' }));
show(() => ['ia', 'йа', 'ия', 'Ёж', 'еда', 'it’s', 'its', 'β'].sort((a, b) => a.localeCompare(b, 'en-GB')).join());
show(() => ['未'.localeCompare('z'), 'a'.localeCompare('aか')]);
show(() => 'straße'.toLocaleUpperCase('de'));
// An array passes exactly two arguments to each element.
const element = { toLocaleString: (...parameters) => JSON.stringify(parameters) };
show(() => [element].toLocaleString() + [element].toLocaleString('en', 1, 2));
