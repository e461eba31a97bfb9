#!/usr/bin/env node
// Checks `microtick explore` against real Node and Chromium, on generated programs.
//
//   node tests/differential/check.mjs [--programs N] [--runs N] [--first-seed N] [--recording FILE] MICROTICK
//
// Each host gets N programs. `--recording` keeps the engines' output in FILE, or reuses it.
// The exit status is 1 if an order is missing, or a varying program is called guaranteed.

import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempDisposableSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { startChromium, startNode, startServer } from './engines.mjs';
import { generateProgram } from './generator.mjs';
import { MAX_PAUSE_MS } from './runner.mjs';

const JITTER_MS = MAX_PAUSE_MS + 1;

const { values: options, positionals: [binary] } = parseArgs({
  allowPositionals: true,
  options: {
    programs: { type: 'string', default: '300' },
    runs: { type: 'string', default: '8' },
    'first-seed': { type: 'string', default: '0' },
    recording: { type: 'string' },
  },
});

async function recordEngines() {
  const [server, recording] = [await startServer(), []];
  for (const [host, startEngine] of [['node', startNode], ['browser', startChromium]]) {
    const engine = await startEngine(server.origin);
    const programs = [];
    for (let index = 0; index < Number(options.programs); index++) {
      const seed = Number(options['first-seed']) + index;
      const { plain, instrumented } = generateProgram(host, seed);
      programs.push({ seed, text: plain, runs: await engine.runProgram(instrumented, Number(options.runs)) });
    }
    recording.push({ engine: engine.version, programs });
    await engine.close();
  }
  server.close();
  return recording;
}

function explore(file, jitterMs) {
  const { stdout, stderr, error } = spawnSync(binary, ['explore', '--format', 'json', '--jitter', `${jitterMs}ms`, file],
    { encoding: 'utf8', maxBuffer: 2 ** 28 });
  if (!stdout) throw error ?? new Error(`${stderr}\n${readFileSync(file, 'utf8')}`);
  const result = JSON.parse(stdout);
  return { ...result, outputs: new Set(result.orders.map(({ lines }) => lines.join(', '))) };
}

/** Returns the program's contribution to each count, and prints its failures. */
function checkProgram(engine, { seed, text, runs }, file) {
  writeFileSync(file, text);
  const result = explore(file, JITTER_MS);
  const report = (message) => console.log(`${engine}, seed ${seed}: ${message}\n${text}\n`);
  const runsByOutput = Map.groupBy(runs, ({ lines }) => lines.join(', '));
  const unlistedOutputs = [...runsByOutput.keys()].filter((output) => !result.outputs.has(output));
  // The operating system adds pauses of its own, so an order is missing only if a jitter that
  // covers the delays measured in its run does not find it either.
  const missingOutputs = unlistedOutputs.filter((output) => {
    const jitterMs = Math.ceil(Math.min(...runsByOutput.get(output).map(({ delayMs }) => delayMs)));
    const isMissing = jitterMs <= JITTER_MS || !explore(file, jitterMs).outputs.has(output);
    if (isMissing) report(`missing order [${output}], with a measured delay of ${jitterMs} ms`);
    return isMissing;
  });
  const isFalseGuarantee = result.guaranteed && (runsByOutput.size > 1 || unlistedOutputs.length > 0);
  if (isFalseGuarantee) report('false guarantee');
  if (!result.complete) report(`incomplete search: ${result.caveats.join(' ')}`);
  return {
    programs: 1,
    runs: runs.length,
    varyingPrograms: runsByOutput.size > 1,
    guaranteedPrograms: result.guaranteed,
    listedOrders: result.outputs.size,
    observedOrders: runsByOutput.size,
    ordersNeedingMeasuredJitter: unlistedOutputs.length - missingOutputs.length,
    missingOrders: missingOutputs.length,
    falseGuarantees: isFalseGuarantee,
    incompleteSearches: !result.complete,
  };
}

if (!binary) throw new Error('expected the path of the microtick binary');
const isRecorded = options.recording && existsSync(options.recording);
const recording = isRecorded ? JSON.parse(readFileSync(options.recording, 'utf8')) : await recordEngines();
if (options.recording && !isRecorded) writeFileSync(options.recording, JSON.stringify(recording));

using directory = mkdtempDisposableSync(path.join(tmpdir(), 'microtick-differential-'));
for (const { engine, programs } of recording) {
  const totals = {};
  for (const program of programs) {
    const counts = checkProgram(engine, program, path.join(directory.path, 'program.js'));
    for (const [name, count] of Object.entries(counts)) totals[name] = (totals[name] ?? 0) + Number(count);
  }
  console.log(engine, totals);
  if (totals.missingOrders + totals.falseGuarantees > 0) process.exitCode = 1;
}
