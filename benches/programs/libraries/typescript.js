// Compiling TypeScript to older JavaScript.
// include: parts/data.js
// include: npm:typescript/lib/typescript.js as ts
const declaration = (index) => `
  export interface Shape${index}<T> { ${pick(WORDS)}_: T[]; size?: number }
  export class Box${index}<T> implements Shape${index}<T> {
    constructor(private readonly items: T[], public label = '${words(2)}') {}
    async total({ from = 0, ...rest }: Options): Promise<string> {
      for (const [at, item] of this.items.entries()) if (at > from) await rest.visit?.(item);
      return \`\${this.label}: \${[...this.items, ${below(100)}].map((item) => item ?? 0)}\`;
    }
  }`;
for (let round = 0; round < 2; round++) {
  const compilerOptions = { target: 'es2015', module: 'commonjs' };
  report(ts.transpileModule(times(100, declaration).join(''), { compilerOptions }).outputText);
}
