// Generates seeded programs whose tasks race. Each has two texts: `plain` for microtick, and
// `instrumented`, which also calls the probe of `runner.mjs`.

const MAX_TASK_COUNT = 7;
const TIMER_DELAYS_MS = [0, 0, 1, 2, 4, 8, 16, 30];
/** `null` is a route with no declared delay. */
const LATENCY_RANGES_MS = [null, null, [0, 6], [5, 20]];
const FRAME_INTERVAL_MS = 17;
const TASK_KINDS = {
  node: ['timeout', 'timeout', 'interval', 'immediate', 'immediate', 'port', 'fetch', 'body', 'read', 'readPromise'],
  browser: ['timeout', 'timeout', 'interval', 'frame', 'frame', 'port', 'message', 'fetch', 'body'],
};
const MICROTASK_KINDS = { node: ['then', 'await', 'tick'], browser: ['then', 'await', 'microtask'] };

/** A linear congruential generator, with the constants of Numerical Recipes. */
function createRandom(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return (count) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor(state / 2 ** 32 * count);
  };
}

class ProgramBuilder {
  routes = [];
  timeoutIds = [];
  jobCount = 0;

  constructor(host, seed) {
    this.host = host;
    this.random = createRandom(seed);
    this.remainingTaskCount = 4 + this.random(MAX_TASK_COUNT - 3);
  }

  choose(items) {
    return items[this.random(items.length)];
  }

  /** The statements of a callback. A line that starts with `probe.` is instrumentation. */
  createBody(id, minChildCount = 0) {
    const variable = this.choose(['x', 'y']);
    const lines = ['probe.pause();'];
    lines.push(this.choose([
      `log('${id}');`, `log('${id}');`, `log('${id}');`, `log('${id}', ${variable});`, `log('${id}', ${variable}++);`,
      `${variable} = ${1 + this.random(2)};`,
      `${variable}++;`, `if (${variable} === 0) log('${id}');`, '',
    ]));
    if (this.timeoutIds.length > 0 && this.random(8) === 0) {
      const cancelledId = this.choose(this.timeoutIds);
      lines.push(`clearTimeout(timers.${cancelledId});`, `probe.cancel('${cancelledId}');`);
    }
    if (this.jobCount < 10 && this.random(4) === 0) lines.push(...this.createJob(this.choose(MICROTASK_KINDS[this.host])));
    const childCount = minChildCount + this.choose([0, 0, 0, 1, 1, 2]);
    for (let index = 0; index < childCount && this.remainingTaskCount > 0; index++) {
      this.remainingTaskCount--;
      const child = this.createJob(this.choose(TASK_KINDS[this.host]));
      lines.push(...(this.random(8) === 0 ? [`if (${variable} !== 1) {`, ...child, '}'] : child), 'probe.pause();');
    }
    return lines;
  }

  createJob(kind) {
    const id = `${kind}${++this.jobCount}`;
    // `dueMs` is how long the job may take to become ready without counting as late.
    const wrap = (dueMs, prefix, suffix, body = this.createBody(id)) => [
      `probe.schedule('${id}', ${dueMs});`, prefix, `probe.start('${id}');`, ...body, 'probe.end();', suffix,
    ];
    switch (kind) {
      case 'then': return wrap(Infinity, 'Promise.resolve().then(() => {', '});');
      case 'await': return wrap(Infinity, '(async () => { await null; await null;', '})();');
      case 'tick': return wrap(Infinity, 'process.nextTick(() => {', '});');
      case 'microtask': return wrap(Infinity, 'queueMicrotask(() => {', '});');
      case 'immediate': return wrap(0, 'setImmediate(() => {', '});');
      case 'frame': return wrap(FRAME_INTERVAL_MS, 'requestAnimationFrame(() => {', '});');
      case 'read': return wrap(0, 'fs.readFile(__filename, () => {', '});');
      case 'readPromise': return wrap(0, 'fs.promises.readFile(__filename).then(() => {', '});');
      case 'port':
        return wrap(0, '{ const { port1, port2 } = new MessageChannel(); port1.onmessage = () => { port1.close();',
          '}; port2.postMessage(0); }');
      case 'message':
        return wrap(0, `addEventListener('message', function listener({ data }) { if (data !== '${id}') return; ` +
          "removeEventListener('message', listener);", `}); postMessage('${id}');`);
      case 'timeout': {
        const delay = this.choose(TIMER_DELAYS_MS);
        const lines = wrap(delay, `timers.${id} = setTimeout(() => {`, `}, ${delay});`);
        this.timeoutIds.push(id);
        return lines;
      }
      case 'interval': {
        const delay = this.choose([1, 3, 8]);
        this.remainingTaskCount--;
        return wrap(delay, '{ let tickCount = 0; const interval = setInterval(() => {', `}, ${delay}); }`, [
          'if (++tickCount === 1) {', `probe.schedule('${id}', ${delay});`, 'probe.pause();', `log('${id} first');`,
          '} else {', 'clearInterval(interval);', ...this.createBody(id), '}',
        ]);
      }
      default: {
        const range = this.choose(LATENCY_RANGES_MS);
        const url = `/latency/${(range ?? [0, 20]).join('/')}/${id}`;
        this.routes.push(`${url} ${range ? `${range.join('-')}ms ` : ''}200 ok`);
        const readBody = kind === 'body' ? '.then((response) => response.text())' : '';
        return wrap(range?.[1] ?? Infinity, `fetch('${url}')${readBody}.then(() => {`, '});');
      }
    }
  }
}

export function generateProgram(host, seed) {
  const builder = new ProgramBuilder(host, seed);
  const lines = ['let x = 0, y = 0; const timers = {};', ...builder.createBody('script', 3)];
  const header = [
    `// microtick: --host ${host}`,
    ...builder.routes.map((route) => `// microtick: --fetch '${route}'`),
    'const { log } = console;',
    host === 'node' ? "const fs = require('node:fs');" : '',
  ];
  return {
    plain: [...header, ...lines].filter((line) => line && !line.startsWith('probe.')).join('\n'),
    instrumented: lines.join('\n'),
  };
}
