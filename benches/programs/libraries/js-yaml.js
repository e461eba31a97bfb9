// Writing and reading YAML.
// include: parts/data.js
// include: npm:js-yaml/dist/js-yaml.js as yaml
for (let round = 0; round < 12; round++) {
  const text = yaml.dump(times(400, (id) => ({ ...person(id), notes: words(30) })));
  report(text + JSON.stringify(yaml.load(text)));
}
