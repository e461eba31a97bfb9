// Writing and reading CSV, with quoting and typed fields.
// include: parts/data.js
// include: npm:papaparse/papaparse.js as Papa
const rows = times(6000, (id) => {
  const { address, tags, ...rest } = person(id);
  return { ...rest, ...address, tags: tags.join(', '), quote: `"${words(3)}"` };
});
for (let round = 0; round < 4; round++) {
  const text = Papa.unparse(rows);
  report(text + JSON.stringify(Papa.parse(text, { header: true, dynamicTyping: true }).data));
}
