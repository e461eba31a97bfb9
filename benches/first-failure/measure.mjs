#!/usr/bin/env node
// Times three ways of finding each race in `races.mjs`, and prints a Markdown table of medians.
//
//   node benches/first-failure/measure.mjs [--rounds N] MICROTICK

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempDisposableSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import * as races from './races.mjs';

const MAX_RANDOM_DELAY_MS = 5;

const { values: options, positionals: [binary] } = parseArgs({
  allowPositionals: true,
  options: { rounds: { type: 'string', default: '11' } },
});

/** The Node programs stop at their first failure, and print the time that they spent searching. */
const createPrograms = (race) => ({
  'microtick.js': `${race}
    ${race.name}((ms) => new Promise((resolve) => setTimeout(resolve, ms))).then((isValid) => console.assert(isValid));`,
  'fast-check.mjs': `import * as fc from '${import.meta.resolve('fast-check')}';
    ${race}
    const start = performance.now();
    const property = fc.property(fc.scheduler(), (scheduler) =>
      scheduler.waitFor(${race.name}(() => scheduler.schedule(Promise.resolve()))));
    const error = await fc.assert(property, { numRuns: 1e6, endOnFailure: true }).catch((error) => error);
    if (!error?.cause?.message.includes('returning false')) throw error;
    console.log(performance.now() - start);`,
  'random-delays.mjs': `${race}
    const start = performance.now();
    while (await ${race.name}(() => new Promise((resolve) => setTimeout(resolve, Math.random() * ${MAX_RANDOM_DELAY_MS}))));
    console.log(performance.now() - start);`,
});

function timeProcess(command, commandArguments) {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(command, commandArguments, { encoding: 'utf8', timeout: 60_000 });
  const totalMs = performance.now() - start;
  assert.ok(status !== null && stdout, stderr);
  return { totalMs, output: JSON.parse(stdout) };
}

function timeExplore(file, ...flags) {
  const { totalMs, output: { orders } } = timeProcess(binary, ['explore', '--timers-as-io', '--format', 'json', ...flags, file]);
  assert.ok(!orders.find(({ usual }) => usual).failed, 'the usual order must pass');
  return { totalMs, hasFailure: orders.some(({ failed }) => failed) };
}

function measureRace(race, directory) {
  const [microtickFile, ...peerFiles] = Object.entries(createPrograms(race)).map(([name, text]) => {
    writeFileSync(path.join(directory, name), text);
    return path.join(directory, name);
  });
  const rounds = Array.from({ length: Number(options.rounds) }, () => {
    const [fastCheck, random] = peerFiles.map((file) => timeProcess(process.execPath, [file]));
    const firstFailure = timeExplore(microtickFile, '--fail-fast');
    assert.ok(firstFailure.hasFailure, `explore must find the failure in ${race.name}`);
    return { fastCheck, random, firstFailure, wholeSearch: timeExplore(microtickFile) };
  });
  const getMedian = (name, field = 'totalMs') =>
    rounds.map((round) => round[name][field]).sort((a, b) => a - b)[rounds.length >> 1];
  const bestPeerMs = Math.min(getMedian('fastCheck'), getMedian('random'));
  const ratios = ['firstFailure', 'wholeSearch'].map((name) => bestPeerMs / getMedian(name));
  const cells = [
    race.name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`),
    ...['fastCheck', 'random'].map((name) => `${getMedian(name).toFixed(0)} ms (${getMedian(name, 'output').toFixed(0)})`),
    ...['firstFailure', 'wholeSearch'].map((name, index) => `${getMedian(name).toFixed(1)} ms, ${ratios[index].toPrecision(2)}x`),
  ];
  console.log(`| ${cells.join(' | ')} |`);
  return ratios;
}

if (!binary) throw new Error('expected the path of the microtick binary');
using directory = mkdtempDisposableSync(path.join(tmpdir(), 'microtick-races-'));
console.log('| Race | fast-check | Random delays | microtick, --fail-fast | microtick, whole search |');
console.log('|---|--:|--:|--:|--:|');
const ratios = Object.values(races).map((race) => measureRace(race, directory.path));
const means = [0, 1].map((column) => ratios.reduce((product, row) => product * row[column], 1) ** (1 / ratios.length));
console.log(`| Geometric mean | | | ${means.map((mean) => `**${mean.toFixed(1)}x**`).join(' | ')} |`);
