// Compiling templates to functions, and rendering them.
// include: parts/data.js
// include: npm:handlebars/dist/handlebars.js as Handlebars
Handlebars.registerHelper('upper', (text) => text.toUpperCase());
Handlebars.registerPartial('address', '<i>{{street}}, {{upper city}}</i>');
const people = times(120, person);
for (let round = 0; round < 40; round++) {
  const row = () => `<td>${words(2)} {{name}} {{#if active}}{{score}}{{else}}<{{age}}>{{/if}}
    {{#each tags}}{{@index}}:{{this}} {{../id}}{{/each}}{{> address address}}</td>`;
  const render = Handlebars.compile(`{{#each people}}<tr>${times(3, row).join('')}</tr>{{/each}}`);
  report(render({ people }));
}
