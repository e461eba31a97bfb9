import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['target', 'benches/**/*.js', 'examples', 'fuzz', 'src/quiz/course', 'test262-subset', 'tests/**/*.js', 'tests/puzzles'] },
  js.configs.recommended,
  // The viewer's files are joined into one classic script.
  { files: ['src/explain/page/*.js'], languageOptions: { sourceType: 'script', globals: globals.browser },
    rules: { 'no-redeclare': ['error', { builtinGlobals: false }] } },
  { files: ['tests/**/*.mjs', 'benches/**/*.mjs'], languageOptions: { globals: { ...globals.node, ...globals.browser } },
    rules: { 'no-unused-vars': ['error', { ignoreRestSiblings: true }] } },
];
