// microtick: --host node
// A CommonJS module is evaluated in its place among the imports, and its exports have names.
import { rank } from './lib/first.mjs';
import tools, { twice } from './lib/tools.cjs';
import settings from './lib/settings.json' with { type: 'json' };
import { createRequire } from 'node:module';
const require = createRequire(import.meta.url);
console.log(rank, twice(4), tools.half(4), settings, require('./lib/tools.cjs') === tools);
