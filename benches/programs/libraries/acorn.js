// Parsing JavaScript.
// include: parts/data.js
// include: npm:acorn/dist/acorn.js as acorn
const name = () => `${pick(WORDS)}_`;
const declaration = (index) => `
  // ${words(8)}
  class Box${index} extends ${name()} {
    async ${name()}({ from = ${below(99)}, ...rest }, [first, second]) {
      for (const item of this.${name()}) if (item.size > from && !/^a+/.test(item)) await rest.visit?.(item);
      const record = ${JSON.stringify(person(index))};
      return \`\${first}: \${[...second].map((item) => (item ?? 0) * ${random()})}\`;
    }
  }`;
const source = times(200, declaration).join('');
let tree;
for (let round = 0; round < 6; round++) tree = acorn.parse(source, { ecmaVersion: 2022, locations: true });
report(JSON.stringify(tree));
