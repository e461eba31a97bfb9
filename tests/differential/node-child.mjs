// Runs the programs that `engines.mjs` sends, in a process whose loop has no other work.

import fs from 'node:fs';
import { runProgram } from './runner.mjs';

const origin = process.argv[2];
const bindings = { fs, __filename: import.meta.filename, fetch: (path) => fetch(origin + path) };
// After the check phase come timers, poll and check, as they do after the main script.
const queueTask = (callback) => setTimeout(() => setImmediate(callback), 1);

process.on('message', async ({ text, runCount }) => process.send(await runProgram(text, runCount, queueTask, bindings)));
process.send('ready');
