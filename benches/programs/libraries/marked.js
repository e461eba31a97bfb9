// Markdown to HTML, which is mostly regular expressions.
// include: parts/data.js
// include: npm:marked/lib/marked.umd.js as marked
const inline = () => times(6, () => pick([
  words(6), `**${words(2)}**`, `*${words(3)}*`, `\`${words(1)}\``, `[${words(2)}](/${words(1)})`,
])).join(' ');
const block = () => pick([
  () => `## ${words(4)}`,
  () => `${inline()}\n${inline()}.`,
  () => times(4, () => `- ${inline()}`).join('\n'),
  () => `> ${inline()}`,
  () => `\`\`\`js\nif (a < b) ${words(5)}\n\`\`\``,
  () => `| a | b |\n|---|--:|\n${times(3, () => `| ${words(2)} | ${below(999)} |`).join('\n')}`,
])();
for (let round = 0; round < 12; round++) report(marked.parse(times(200, block).join('\n\n')));
